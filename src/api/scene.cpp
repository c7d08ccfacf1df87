#include <utility>

#include "api/arguments.hpp"
#include "api/state.hpp"
#include "core/cancellation.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "import/limits.hpp"
#include "import/load.hpp"
#include "import/mesh_processing.hpp"
#include "import/staging.hpp"
#include "import/toml/scene_file.hpp"
#include "import/views.hpp"
#include "import/volumes.hpp"
#include "scene/transforms.hpp"
#include "scene/world_offset.hpp"

namespace rayscope::api {
namespace {

rayscope::Scene load_file(const std::filesystem::path& file, const LoadOptions& options) {
    const CancellationScope scope(options.cancel);
    set_assimp_reader(installed_program("rayscope"));
    rayscope::Scene scene = load_scene(file, {options.gltf_scene, options.animation, options.variant, options.confine});
    std::ranges::for_each(scene.warnings, log::warning);
    return scene;
}

/// Holds the scene's lock. A function changes the scene only after all its checks have passed.
class Edit {
public:
    explicit Edit(SceneState& state) : scene(state.scene), lock_(state.mutex) { ++state.revision; }

    rayscope::Scene& scene;

private:
    std::scoped_lock<std::mutex> lock_;
};

template <class Value, class Variant>
const Value& value_of(const Variant& value, std::string_view name, std::string_view kind) {
    if (!std::holds_alternative<Value>(value)) throw rayscope::Error("{}: expected {}", name, kind);
    return std::get<Value>(value);
}

void set_value(rayscope::Material& material, const std::string& name,
               const std::variant<double, Vector, bool, std::string>& value) {
    const auto number = [&](double min, double max) {
        return in_range(name, value_of<double>(value, name, "a number"), min, max);
    };
    for (const auto& field : material_numbers) {
        if (name == field.name) return void(material.*field.member = number(field.min, field.max));
    }
    for (const auto& field : material_colors) {
        if (name != field.name) continue;
        material.*field.member =
            std::holds_alternative<double>(value)
                ? vec3(number(field.min, field.max))
                : in_range(name, value_of<Vector>(value, name, "one or three numbers"), field.min, field.max);
        return;
    }
    for (const auto& flag : material_flags) {
        if (name == flag.name) return void(material.*flag.member = value_of<bool>(value, name, "true or false"));
    }
    if (name == "blend_with") return void(material.blend_with = number(0, INT32_MAX));
    if (name == "anisotropy_rotation") return void(material.anisotropy_rotation = glm::radians(number(-1e6, 1e6)));
    if (name != "alpha_mode") throw rayscope::Error("{}: a material has no such value", name);
    material.alpha_mode =
        naming(name, [&] { return parse_name<AlphaMode>(value_of<std::string>(value, "it", "a text")); });
}

template <class Value>
std::vector<Value> read_attribute(std::string_view name, std::span<const float> numbers, size_t vertices, double min,
                                  double max) {
    constexpr size_t width = Value::length();
    if (!numbers.empty() && numbers.size() != width * vertices) {
        throw rayscope::Error("{}: it has {} numbers, but {} vertices need {} each", name, numbers.size(), vertices,
                              width);
    }
    std::vector<Value> values(numbers.size() / width);
    for (size_t i = 0; i < numbers.size(); ++i) values[i / width][i % width] = in_range(name, numbers[i], min, max);
    return values;
}

Geometry to_geometry(const Mesh& mesh) {
    const size_t vertices = mesh.vertices.size() / 3;
    if (vertices == 0) throw rayscope::Error("vertices: there are none");
    if (mesh.faces.empty() || mesh.faces.size() % 3 != 0)
        throw rayscope::Error("faces: it needs three indices for each of one or more triangles");
    import::check_limit(vertices, import::max_vertices, "vertices");
    import::check_limit(mesh.faces.size() / 3, import::max_triangles, "faces");
    Geometry geometry{
        .triangles = std::vector<uvec3>(mesh.faces.size() / 3),
        .positions = read_attribute<vec3>("vertices", mesh.vertices, vertices, -max_coordinate, max_coordinate),
        .normals = read_attribute<vec3>("normals", mesh.normals, vertices, -max_coordinate, max_coordinate),
        .uvs = {read_attribute<vec2>("uvs", mesh.uvs, vertices, -max_coordinate, max_coordinate)},
        .colors = read_attribute<vec4>("colors", mesh.colors, vertices, 0, 1)};
    for (vec3& normal : geometry.normals) normal = unit_or_zero(normal);
    for (size_t i = 0; i < mesh.faces.size(); ++i) {
        const int32_t index = mesh.faces[i];
        if (index < 0 || std::cmp_greater_equal(index, vertices))
            throw rayscope::Error("faces[{}]: there is no vertex {}; there are {}", i / 3, index, vertices);
        geometry.triangles[i / 3][i % 3] = index;
    }
    return geometry;
}

void check_index(std::string_view name, int index, size_t count) {
    if (index < 0 || std::cmp_greater_equal(index, count))
        throw rayscope::Error("{}: the index {} is out of range; the scene has {}", name, index, count);
}

/// From the space of something with this extent to that of the scene.
mat4 to_transform(glm::dmat4 pose, const rayscope::Scene& scene, vec3 extent) {
    pose[3] -= glm::dvec4(scene.world_offset, 0);
    if (rank_of(mat3(pose)) != Rank::full) throw rayscope::Error("pose: it is singular, or too nearly so to invert");
    if (!stays_in_range(pose, extent)) throw rayscope::Error("pose: it reaches beyond {:g}", max_coordinate);
    return pose;
}

glm::dmat4 checked_pose(const Matrix& pose) {
    return naming("pose", [&] { return from_matrix(pose); });
}

int append_instance(rayscope::Scene& scene, uint32_t mesh, const mat4& transform, const std::string& name) {
    scene.instances.push_back({mesh, transform});
    scene.labels.resize(scene.instances.size());
    scene.labels.back().origin.object = scene.object_names.size();
    scene.object_names.push_back(name);
    return static_cast<int>(scene.instances.size()) - 1;
}

void add_tangents(rayscope::Scene& scene, const Part& part) {
    Geometry& geometry = scene.geometries[part.geometry];
    if (material_needing_tangents(scene, part.material) && geometry.tangents.empty())
        import::generate_tangents(geometry, 0);
}

std::shared_ptr<const rayscope::Grid> to_grid(const std::string& name, const Grid& grid) {
    for (const float value : grid.values) in_range(name, value, 0, max_coefficient);
    return naming(name, [&] {
        return std::make_shared<const rayscope::Grid>(
            rayscope::Grid::filling_unit_cube({grid.size[0], grid.size[1], grid.size[2]}, grid.values));
    });
}

}  // namespace

Scene SceneState::wrap(rayscope::Scene loaded) {
    Scene wrapped;
    wrapped.state_->scene = std::move(loaded);
    return wrapped;
}

Scene::Scene() : state_(std::make_shared<SceneState>()) {}

Scene::Scene(const std::filesystem::path& file, const LoadOptions& options) : Scene() {
    state_->scene = load_file(file, options);
}

int Scene::add_material(const Material& material) {
    rayscope::Material added{.name = material.name};
    std::vector<TextureImage> images;
    const Edit edit(*state_);
    for (const auto& entry : material.textures) {
        const auto slot = find_name(texture_slot_names, entry.first);
        if (!slot) throw rayscope::Error("{}: a material has no such texture", entry.first);
        images.push_back(naming(entry.first, [&] { return to_texture(entry.second); }));
        const bool reads_alpha = entry.first == "opacity" && entry.second.channels % 2 == 0;
        added.textures[*slot] = {.image = static_cast<uint32_t>(edit.scene.images.size() + images.size() - 1),
                                 .channel = reads_alpha ? 3 : 0};
    }
    default_to_textures(added);
    for (const auto& [name, value] : material.values) set_value(added, name, value);
    if (added.ior > 0 && added.ior < added.min_ior())
        throw rayscope::Error("ior: it must be 0, or at least {}", added.min_ior());
    if (added.blend_with) check_index("blend_with", *added.blend_with, edit.scene.materials.size());
    if (added.opacity < 1 && !material.values.contains("alpha_mode")) added.alpha_mode = AlphaMode::blend;
    std::ranges::move(images, std::back_inserter(edit.scene.images));
    edit.scene.materials.push_back(std::move(added));
    return static_cast<int>(edit.scene.materials.size()) - 1;
}

int Scene::add_mesh(const Mesh& mesh, std::optional<int> material, const Matrix& pose, const std::string& name) {
    Geometry geometry = to_geometry(mesh);
    vec3 extent(0);
    for (const vec3& position : geometry.positions) extent = glm::max(extent, glm::abs(position));
    const Edit edit(*state_);
    rayscope::Scene& scene = edit.scene;
    if (material) check_index("material", *material, scene.materials.size());
    const mat4 transform = to_transform(checked_pose(pose), scene, extent);
    if (!material)
        scene.materials.push_back({.base_color = geometry.colors.empty() ? rayscope::Material().base_color : vec3(1)});
    const Part part{static_cast<uint32_t>(scene.geometries.size()),
                    static_cast<uint32_t>(material.value_or(scene.materials.size() - 1))};
    scene.geometries.push_back(std::move(geometry));
    add_tangents(scene, part);
    scene.meshes.push_back({name, {part}});
    return append_instance(scene, scene.meshes.size() - 1, transform, name);
}

int Scene::add_instance(int of, const Matrix& pose, std::optional<int> material, const std::string& name) {
    const Edit edit(*state_);
    rayscope::Scene& scene = edit.scene;
    check_index("of", of, scene.instances.size());
    if (material) check_index("material", *material, scene.materials.size());
    const uint32_t mesh = scene.instances[of].mesh;
    const mat4 transform = to_transform(checked_pose(pose), scene, extent_of(scene, scene.meshes[mesh]));
    if (!material) return append_instance(scene, mesh, transform, name);
    rayscope::Mesh repainted = scene.meshes[mesh];
    for (Part& part : repainted.parts) {
        part.material = *material;
        const bool lacks_tangents =
            material_needing_tangents(scene, *material) && scene.geometries[part.geometry].tangents.empty();
        if (lacks_tangents && scene.animation.find_deformation(part.geometry))
            throw rayscope::Error("material: it needs tangents, which this animated mesh lacks");
        add_tangents(scene, part);
    }
    scene.meshes.push_back(std::move(repainted));
    return append_instance(scene, scene.meshes.size() - 1, transform, name);
}

int Scene::add_file(const std::filesystem::path& file, const Matrix& pose, const LoadOptions& options) {
    rayscope::Scene model = load_file(file, options);
    const Box bounds = bounds_of(model);
    const Edit edit(*state_);
    rayscope::Scene& scene = edit.scene;
    const mat4 placement = to_transform(checked_pose(pose) * translation_by(model.world_offset), scene,
                                        bounds.empty() ? vec3(0) : glm::max(-bounds.min, bounds.max));
    const auto first = static_cast<int>(scene.instances.size());
    const auto object = static_cast<uint32_t>(scene.object_names.size());
    scene.object_names.emplace_back();
    const import::Prototype prototype = import::merge_model(std::move(model), scene);
    import::place_instances(prototype, {.cell = {{placement, placement}}}, object, scene);
    for (uint32_t i = 0; i < prototype.lights.size(); ++i) {
        rayscope::Light& light =
            scene.lights.emplace_back(import::placed(prototype.lights[i], placement, {object, 0, i}));
        light.direction = unit_or_zero(light.direction);
    }
    attach_mounts(scene);
    return first;
}

int Scene::add_volume(const Grid& density, const Material& material, const Matrix& pose, const Grid& emission) {
    if (!material.textures.empty())
        throw rayscope::Error("{}: a volume has no textures", material.textures.begin()->first);
    rayscope::Material medium{.name = material.name};
    for (const auto& [name, value] : material.values) set_value(medium, name, value);
    medium.volume = true;
    medium.blend_with.reset();
    medium.anisotropy = 0;
    medium.density_grid = to_grid("density", density);
    if (!emission.values.empty()) medium.emission_grid = to_grid("emission", emission);
    const Edit edit(*state_);
    rayscope::Scene& scene = edit.scene;
    const mat4 transform = to_transform(checked_pose(pose), scene, vec3(1));
    return append_instance(scene, import::add_volume_mesh(scene, std::move(medium)), transform, material.name);
}

void Scene::set_fog(const Fog& fog) {
    rayscope::Fog checked{in_range("scattering", fog.scattering, 0, max_coefficient),
                          in_range("absorption", fog.absorption, 0, max_coefficient),
                          static_cast<float>(in_range("asymmetry", fog.asymmetry, -max_asymmetry, max_asymmetry))};
    const Edit edit(*state_);
    if (fog.box) {
        const auto corner = [&](const Vector& point) {
            in_range("box", point, -max_coordinate, max_coordinate);
            return to_scene_space({point[0], point[1], point[2]}, edit.scene.world_offset);
        };
        checked.box = Box{corner((*fog.box)[0]), corner((*fog.box)[1])};
        if (checked.box->empty()) throw rayscope::Error("box: its second corner is below its first");
    }
    edit.scene.fog = checked;
}

void Scene::add_ground() {
    rayscope::add_ground(Edit(*state_).scene);
}

int Scene::add_light(const Light& light) {
    const Edit edit(*state_);
    edit.scene.lights.push_back(to_light(light, edit.scene.world_offset));
    return static_cast<int>(edit.scene.lights.size()) - 1;
}

void Scene::set_environment(const Environment& environment, double intensity, double rotation) {
    rayscope::Environment converted = to_environment(environment);
    converted.intensity = in_range("intensity", intensity, 0, 1e12);
    converted.rotation = in_range("rotation", rotation, -720, 720);
    const Edit edit(*state_);
    converted.backdrop = edit.scene.environment.backdrop;
    edit.scene.environment = std::move(converted);
}

std::vector<std::string> Scene::instance_names() const {
    const std::scoped_lock lock(state_->mutex);
    return rayscope::instance_names(state_->scene);
}

std::vector<std::string> Scene::material_names() const {
    const std::scoped_lock lock(state_->mutex);
    return rayscope::material_names(state_->scene);
}

std::vector<Matrix> Scene::poses() const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<Matrix> poses;
    for (const Instance& instance : state_->scene.instances)
        poses.push_back(to_matrix(translation_by(state_->scene.world_offset) * glm::dmat4(instance.transform)));
    return poses;
}

std::vector<Vector> Scene::material_colors() const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<Vector> colors;
    for (const rayscope::Material& material : state_->scene.materials) colors.push_back(to_vector(material.base_color));
    return colors;
}

std::vector<Light> Scene::lights() const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<Light> lights;
    for (const rayscope::Light& light : state_->scene.lights) {
        lights.push_back({std::string(name_of(light.type)), to_vector(light.is_hidden ? vec3(0) : light.intensity),
                          to_vector(to_file_space(light.position, state_->scene.world_offset)),
                          to_vector(light.direction), glm::degrees(light.inner_angle), glm::degrees(light.outer_angle),
                          glm::degrees(light.angular_radius)});
    }
    return lights;
}

std::vector<Camera> Scene::cameras() const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<Camera> cameras;
    for (const rayscope::Camera& camera : state_->scene.cameras)
        cameras.push_back(from_camera(camera, state_->scene.world_offset));
    return cameras;
}

std::array<Vector, 2> Scene::bounds() const {
    const std::scoped_lock lock(state_->mutex);
    const Box box = bounds_of(state_->scene);
    const glm::dvec3 offset = state_->scene.world_offset;
    if (box.empty()) return {};
    return {to_vector(offset + glm::dvec3(box.min)), to_vector(offset + glm::dvec3(box.max))};
}

std::vector<Camera> Scene::cameras_around(const std::string& shape, int count, double fov, double aspect) const {
    const Orbit orbit = naming("shape", [&] { return parse_name<Orbit>(shape); });
    const std::scoped_lock lock(state_->mutex);
    const rayscope::Camera start = orbiting_camera(framing_bounds(state_->scene), in_range("aspect", aspect, 1e-5, 1e5),
                                                   in_range("fov", fov, 0.001, 179));
    std::vector<Camera> cameras;
    for (const rayscope::Camera& camera :
         rayscope::cameras_around(start, orbit, in_range("count", count, 1, max_views))) {
        cameras.push_back(from_camera(camera, state_->scene.world_offset));
    }
    return cameras;
}

}  // namespace rayscope::api
