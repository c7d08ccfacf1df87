#include "export/restructuring.hpp"

#include <fmt/format.h>

#include "export/edited_file.hpp"
#include "export/fields.hpp"
#include "export/literals.hpp"
#include "import/toml/sections.hpp"
#include "scene/staging.hpp"

namespace rayscope {

using exporting::TomlValue;

namespace {

/// Rounds to three digits, which are easier to read and to edit.
float rounded(float value) {
    return exporting::shortest_number(value, [&](float other) { return std::abs(other - value) <= 0.005f * value; });
}

bool is_inside(const Box& box, const Camera& camera) {
    return !box.empty() && glm::clamp(camera.position, box.min, box.max) == camera.position;
}

/// Only a key whose value is not the default stays in the table.
void set_flag(TomlValue& table, std::string_view key, bool value, bool default_value) {
    value == default_value ? table.erase(key) : table.set(key, fmt::format("{}", value));
}

void write_hidden_parts(const import::LoadedModel& model, const Scene& scene, const std::set<uint32_t>& parts,
                        TomlValue& table) {
    const std::vector<std::string> names = import::node_names_of(model, scene);
    std::vector<std::string> literals(parts.size());
    std::ranges::transform(parts, literals.begin(),
                           [&](uint32_t part) { return exporting::choice_literal(names, part); });
    parts.empty() ? table.erase("hide") : table.set("hide", fmt::format("[{}]", fmt::join(literals, ", ")));
}

}  // namespace

Restructuring::Restructuring(const SceneSource& source, const Scene& edited) : edited_(edited) {
    std::filesystem::path path = source.text ? source.text->path : absolute(source.file.value_or("scene"));
    file_ = std::make_unique<exporting::EditedFile>(source, edited, path.replace_extension(".toml"));
    before_ = file_->text();
}

Restructuring::~Restructuring() = default;

/// Returns the translation for something that has the bounds `added`.
vec3 Restructuring::spot_for(const Box& added, const Camera& camera) const {
    Box others = framing_bounds(edited_);
    if (is_inside(others, camera)) return camera.target - added.center();
    const vec3 aside = axes_of(camera).right;
    if (others.empty()) others = {vec3(0), vec3(0)};
    const vec3 along =
        std::abs(aside.x) > std::abs(aside.z) ? vec3(glm::sign(aside.x), 0, 0) : vec3(0, 0, aside.z < 0 ? -1 : 1);
    vec3 spot = others.center() - added.center() + along * (0.5f * others.size() + 0.6f * added.size());
    spot.y = ground_height(edited_).value_or(others.min.y) - added.min.y;
    return spot;
}

/// Returns the literal that names the new material.
std::string Restructuring::add_material(std::string_view name, const Material& material) {
    TomlValue& materials = file_->root.table("material");
    std::string unused(name);
    for (int number = 2; materials.find(unused); ++number) unused = fmt::format("{}_{}", name, number);
    write_fields(exporting::fields_of(Material()), exporting::fields_of(material), materials.table(unused));
    return exporting::text_literal(unused);
}

void Restructuring::add_shape(std::string_view shape, const Camera& camera) {
    const Box others = framing_bounds(edited_);
    const float scale =
        is_inside(others, camera) ? 0.4f * glm::distance(camera.position, camera.target) : max_component(others.size());
    const float size = others.empty() ? 1 : rounded(std::max(0.3f * scale, 1e-6f));
    const std::string material = add_material(shape, {});
    TomlValue& table = file_->root.append_table("object");
    table.set("shape", exporting::text_literal(shape));
    const auto set = [&](std::string_view key, float share) {
        table.set(key, exporting::number_literal(rounded(share * size)));
    };
    vec3 half_size(size / 2);
    if (shape == "box") {
        set("size", 1);
        set("bevel", 0.02f);
    } else if (shape == "torus") {
        set("radius", 0.4f);
        half_size.y = rounded(0.4f * size) / 4;
    } else {
        set("radius", 0.5f);
        shape == "cylinder" ? set("height", 1) : void(half_size = vec3(rounded(size / 2)));
    }
    table.set("translate", exporting::point_literal(spot_for({-half_size, half_size}, camera), edited_.world_offset));
    table.set("material", material);
}

void Restructuring::add_model(const std::filesystem::path& file, const Camera& camera) {
    const Scene model = import::load_model(file, {}, std::make_shared<import::FileFinder>());
    const Box bounds = framing_bounds(model);
    if (bounds.empty()) throw Error("{}: the model has no surface to show", file.string());
    TomlValue& table = file_->root.append_table("object");
    table.set("model", exporting::path_literal(file, file_->path));
    table.set("translate",
              exporting::point_literal(spot_for(bounds, camera), edited_.world_offset - model.world_offset));
    set_flag(table, "cameras", model.cameras.empty(), true);
}

void Restructuring::add_floor() {
    const Ground ground = ground_for(edited_);
    const std::string material = add_material("floor", ground.material);
    TomlValue& table = file_->root.append_table("object");
    table.set("name", exporting::text_literal("floor"));
    table.set("shape", exporting::text_literal("quad"));
    table.set("size", exporting::number_literal(rounded(ground.size)));
    table.set("translate", exporting::point_literal(ground.center, edited_.world_offset));
    table.set("material", material);
}

void Restructuring::add_area_light(const AreaLight& light) {
    write_fields({}, exporting::fields_of(light, edited_.world_offset), file_->root.append_table("area_light"));
}

void Restructuring::duplicate(uint32_t object, const std::set<uint32_t>& parts) {
    TomlValue& copy = file_->root.append_table("object");
    copy.items = file_->root.tables("object")[object].items;
    const auto& model = file_->opened.objects[object].model;
    if (!model) return;
    if (!model->prototype.cameras.empty()) copy.set("cameras", "false");
    if (parts.empty()) return;
    if (!model->prototype.lights.empty()) copy.set("lights", "false");
    std::set<uint32_t> others;
    for (uint32_t part = 0; part < model->prototype.instances.size(); ++part) {
        if (!parts.contains(part)) others.insert(part);
    }
    write_hidden_parts(*model, file_->opened.scene, others, copy);
}

void Restructuring::set_hidden(uint32_t object, bool is_hidden) {
    set_flag(file_->root.tables("object")[object], "hidden", is_hidden, false);
}

void Restructuring::set_parts_hidden(uint32_t object, const std::set<uint32_t>& parts, bool are_hidden) {
    const auto& model = file_->opened.objects[object].model;
    if (!model) return set_hidden(object, are_hidden);
    std::set<uint32_t> hidden = are_hidden ? parts : std::set<uint32_t>();
    for (const auto& [part, name] : file_->opened.scene.objects[object].hidden_parts) {
        if (!parts.contains(part)) hidden.insert(part);
    }
    write_hidden_parts(*model, file_->opened.scene, hidden, file_->root.tables("object")[object]);
}

void Restructuring::set_visible_to_camera(uint32_t object, bool is_visible) {
    set_flag(file_->root.tables("object")[object], "visible_to_camera", is_visible, true);
}

void Restructuring::set_variant(uint32_t object, const std::optional<std::string>& variant) {
    TomlValue& table = file_->root.tables("object")[object];
    variant ? table.set("variant", exporting::text_literal(*variant)) : table.erase("variant");
    // These name materials that the variant may lack.
    table.erase("replace_materials");
    drop_unused_overrides(object);
}

/// An override of a model that no object uses would not load.
void Restructuring::drop_unused_overrides(uint32_t object) {
    left_.insert(object);
    const std::vector<import::PlacedObject>& objects = file_->opened.objects;
    const import::LoadedModel* model = objects[object].model.get();
    for (uint32_t other = 0; other < objects.size(); ++other) {
        if (!model || (objects[other].model.get() == model && !left_.contains(other))) return;
    }
    for (size_t i = file_->root.tables("override").size(); i-- > 0;) {
        TomlValue choice;
        for (const char* key : {"model", "scene", "animation", "variant"}) {
            if (const TomlValue* value = file_->root.tables("override")[i].find(key)) choice.set(key, value->text);
        }
        const toml::table parsed = import::parse_toml(format_document(choice));
        import::Value(parsed, "override").read_table([&](import::Table& table) {
            if (import::read_model_choice(table, {file_->path}).key() == model->key())
                file_->root.erase_table("override", i);
        });
    }
}

void Restructuring::set_texture(uint32_t material, TextureSlot slot, const std::optional<std::filesystem::path>& file) {
    TomlValue& table = file_->material_table(edited_, material);
    const std::string_view name = texture_slot_names[static_cast<size_t>(slot)];
    table.table("textures").set(name, file ? exporting::path_literal(*file, file_->path) : "false");
    Material values = edited_.materials[material];
    if (!file) return write_fields({}, exporting::fields_of(values), table);
    values.textures = {};
    values.texture(slot).emplace();
    default_to_textures(values);
    write_fields(exporting::fields_of(edited_.materials[material]), exporting::fields_of(values), table);
}

void Restructuring::replace_material(uint32_t material, const Material& values) {
    TomlValue& table = file_->material_table(edited_, material);
    write_fields({}, exporting::fields_of(values), table);
    for (size_t slot = 0; slot < texture_slot_count; ++slot) {
        if (edited_.materials[material].textures[slot] && !values.textures[slot])
            table.table("textures").set(texture_slot_names[slot], "false");
    }
}

void Restructuring::remove(uint32_t object) {
    TomlValue& root = file_->root;
    drop_unused_overrides(object);
    root.erase_table("object", object);
    // `follow` names an object by its index, and only a parsed table has its keys.
    root = exporting::parse_document(format_document(root));
    for (const char* list : {"light", "camera"}) {
        for (size_t i = root.tables(list).size(); i-- > 0;) {
            TomlValue* follow = root.tables(list)[i].find("follow");
            const int64_t followed =
                follow ? import::parse_toml("object = " + follow->table("object").text)["object"].value_or(-1) : -1;
            if (followed > object) follow->set("object", std::to_string(followed - 1));
            if (followed == object) root.erase_table(list, i);
        }
    }
}

void Restructuring::remove_area_light(size_t index) {
    file_->root.erase_table("area_light", index);
}

SceneText Restructuring::text() const {
    return file_->text();
}

Scene Restructuring::load() const {
    Scene scene = import::load_scene_file({file_->path, text().bytes}, edited_.world_offset);
    if (scene.cameras.empty()) scene.cameras.emplace_back(edited_.cameras.at(0)).mount.reset();
    return scene;
}

}  // namespace rayscope
