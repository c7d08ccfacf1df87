#include "import/image_table.hpp"
#include "import/reader.hpp"
#include "import/toml/sections.hpp"
#include "import/transforms.hpp"
#include "scene/material.hpp"

namespace rayscope::import {
namespace {

void read_lookup(Table& table, TextureSlot slot, Texture& texture) {
    static constexpr std::string_view channels[] = {"r", "g", "b", "a"}, wraps[] = {"repeat", "clamp", "mirror"};
    if (const auto set = table.find("uv_set")) texture.uv_set = set->integer({0, 1});
    if (holds_number(slot)) table.read_name("channel", texture.channel, channels);
    if (const auto wrap = table.find("wrap")) {
        const std::vector<Value> both = wrap->is_list() ? wrap->list(2, 2) : std::vector(2, *wrap);
        texture.wrap_u = static_cast<Wrap>(both[0].choice(wraps));
        texture.wrap_v = static_cast<Wrap>(both[1].choice(wraps));
    }
    table.read("nearest", texture.nearest);
    table.read("mipmaps", texture.mipmaps);
    const auto offset = table.find("offset"), scale = table.find("scale");
    texture.transform =
        uv_transform(offset ? offset->vector<vec2>() : vec2(0), glm::radians(table.number("rotation", 0)),
                     scale ? scale->vector_or_number<vec2>() : vec2(1));
}

void read_textures(Table& table, const Source& source, ImageTable& images, Material& material) {
    for (size_t index = 0; index < texture_slot_count; ++index) {
        const auto value = table.find(texture_slot_names[index]);
        if (!value || (value->is_flag() && !value->flag())) continue;
        const auto slot = static_cast<TextureSlot>(index);
        Texture& texture = material.texture(slot).emplace(Texture{.channel = slot == TextureSlot::opacity ? 3 : 0});
        const auto use_file = [&](const Value& name) { texture.image = images.add_file(name.file(source)); };
        if (value->is_text()) {
            use_file(*value);
            continue;
        }
        value->read_table([&](Table& options) {
            use_file(options.require("file"));
            read_lookup(options, slot, texture);
        });
    }
}

}  // namespace

void read_material_fields(Table& table, Material& material) {
    for (const auto& [name, member, min, max] : material_numbers) table.read(name, material.*member, {min, max});
    for (const auto& [name, member, min, max] : material_colors) {
        if (const auto color = table.find(name)) material.*member = color->color({min, max});
    }
    if (const auto strength = table.find("emission_strength")) {
        if (!table.find("emission") && material.emission == vec3(0)) material.emission = vec3(1);
        material.emission *= strength->number(not_negative);
    }
    if (const auto angle = table.find("anisotropy_rotation"))
        material.anisotropy_rotation = glm::radians(angle->number());
    for (const auto& [name, member] : material_flags) table.read(name, material.*member);
    if (material.ior > 0 && material.ior < material.min_ior()) {
        (table.find("ior") ? table.require("ior") : table.require("relative_ior"))
            .fail(fmt::format("must be 0, or at least {}", material.min_ior()));
    }
    if (material.opacity < 1 && material.alpha_mode == AlphaMode::opaque) material.alpha_mode = AlphaMode::blend;
    table.read_name("alpha_mode", material.alpha_mode);
}

void read_changed_textures(const Value& textures, const Source& source, uint32_t material, Scene& scene) {
    Scene added{.materials = {Material()}};
    ImageTable images;
    textures.read_table([&](Table& table) {
        read_textures(table, source, images, added.materials[0]);
        images.decode_into(added);
        for (size_t slot = 0; slot < texture_slot_count; ++slot) {
            if (!table.find(texture_slot_names[slot])) continue;
            std::optional<Texture>& texture = scene.materials[material].textures[slot] =
                added.materials[0].textures[slot];
            if (texture) texture->image += scene.images.size();
        }
    });
    added.materials.clear();
    merge_model(std::move(added), scene);
}

uint32_t named_material(const Value& value, const SceneFile& file) {
    const std::string name = value.text();
    if (const auto found = file.materials.find(name); found != file.materials.end()) return found->second;
    std::vector<std::string> known;
    known.reserve(file.materials.size());
    for (const auto& entry : file.materials) known.push_back(entry.first);
    value.fail(fmt::format("is \"{0}\", and there is no [material.{0}]{1}", name, suggestion(name, known)));
}

void read_materials(const Value& section, const Source& source, SceneFile& file) {
    Scene& scene = file.scene;
    ImageTable images;
    std::vector<std::pair<size_t, Value>> blends;
    const auto read_material = [&](Table& table) {
        Material& material = scene.materials.back();
        if (const auto textures = table.find("textures")) {
            textures->read_table([&](Table& entries) { read_textures(entries, source, images, material); });
        }
        default_to_textures(material);
        read_material_fields(table, material);
        if (const auto other = table.find("blend_with")) blends.emplace_back(scene.materials.size() - 1, *other);
    };
    section.read_table([&](Table& table) {
        for (const auto& [name, value] : table.entries()) {
            file.materials[name] = scene.materials.size();
            scene.materials.push_back({.name = name});
            value.read_table(read_material);
        }
    });
    for (const auto& [index, other] : blends) scene.materials[index].blend_with = named_material(other, file);
    images.decode_into(scene);
}

}  // namespace rayscope::import
