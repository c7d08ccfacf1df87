#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "image/texture_image.hpp"
#include "scene/animation_data.hpp"
#include "scene/camera.hpp"
#include "scene/geometry.hpp"
#include "scene/lights.hpp"
#include "scene/material.hpp"
#include "scene/settings.hpp"

namespace rayscope {

struct Part {
    uint32_t geometry = 0;
    uint32_t material = 0;
};

/// The geometries, each with its material, that an instance places together.
struct Mesh {
    std::string name;
    std::vector<Part> parts;
};

struct Instance {
    uint32_t mesh = 0;
    mat4 transform{1};  ///< affine and invertible; it may mirror
};

struct InstanceLabel {
    static constexpr uint32_t unnamed = UINT32_MAX;

    Origin origin;
    uint32_t node_name = unnamed;  ///< index into Scene::node_names
};

/// The area lights and the floor of `--ground` belong to no object of the scene's file, and have this in its place.
inline constexpr uint32_t no_object = UINT32_MAX;

/// What an editor needs to know of a model or a shape.
struct ObjectInfo {
    std::string name;  ///< its own, or else that of its model or its shape
    bool is_hidden = false;
    bool is_visible_to_camera = true;
    std::vector<std::pair<uint32_t, std::string>> hidden_parts;  ///< each with its Origin::index
    std::vector<std::string> variants;
    std::optional<std::string> variant;
};

/// The coordinate system is right-handed, with +Y up. Triangles are numbered in order through the instances, through
/// each instance's parts, and through each part's geometry.
struct Scene {
    std::vector<Geometry> geometries;
    std::vector<Mesh> meshes;
    std::vector<Instance> instances;
    std::vector<Material> materials;
    std::vector<TextureImage> images;
    std::vector<Light> lights;
    Environment environment;
    std::vector<Camera> cameras;  ///< the first is the default
    CameraPath path;
    Settings settings;
    std::vector<std::string> warnings;  ///< what was left out or repaired while loading
    Animation animation;
    std::vector<InstanceLabel> labels;      ///< a loaded scene has one for each instance, sorted by origin
    std::vector<std::string> object_names;  ///< indexed by Origin::object; empty for an object without a name
    std::vector<std::string> node_names;
    /// Every file that loading read or looked for, each once. The first is the file that was opened.
    std::vector<std::filesystem::path> files;
    std::vector<std::filesystem::path> files_new_since_release;  ///< those of `files` that release 0.1.0 did not read
    std::vector<std::string> variants;  ///< the names of the material variants that the opened glTF file offers
    std::vector<ObjectInfo> objects;    ///< indexed by Origin::object, in a loaded scene
    std::vector<AreaLight> area_lights;
    std::optional<Box> framed_bounds;  ///< is set if the first camera only frames this box, and may be fitted anew
    /// A position in the file is this plus the position in the scene. It is zero unless the scene is far from the
    /// origin. See world_offset.hpp.
    glm::dvec3 world_offset{0};
    /// Whether loading needed doubles. That is so even without an offset if a transform brings a far model back.
    bool has_far_coordinates = false;
    Fog fog;
};

/// Throws an Error that names the part and the cause, unless the scene is safe to pose and to render. That means that
/// every index is in range, a geometry's attributes have equal lengths, numbers are finite and within their limits,
/// transforms are affine and invertible, and geometry has tangents where its material needs them. Every scene that
/// `import` returns is valid. The settings are not checked.
///
/// The work is spread over all cores. If there are several faults, the same one is reported every time.
void validate(const Scene& scene);

/// Logs a warning if nothing lights the scene.
void warn_if_dark(const Scene& scene);

/// The material itself or one that it is blended with, or null if none of them needs tangents.
const Material* material_needing_tangents(const Scene& scene, uint32_t material);

uint64_t triangle_count(const Scene& scene, const Mesh& mesh);

/// The number of triangles in all instances together.
uint64_t triangle_count(const Scene& scene);

/// Returns the name of the instance's node. If that has none, it tries the object's name, then the mesh's, and finally
/// uses the instance's number. Copies have the same name.
std::string name_of_instance(const Scene& scene, size_t index);

/// What the layers `instance` and `material` stand for, from the id 1 on.
std::vector<std::string> instance_names(const Scene& scene);
std::vector<std::string> material_names(const Scene& scene);

/// The largest absolute value that each coordinate can have, in any pose.
vec3 extent_of(const Scene& scene, uint32_t geometry);
vec3 extent_of(const Scene& scene, const Mesh& mesh);

/// The bounds of all triangles. They are exact, except that a mesh with very many instances is represented by its box.
Box bounds_of(const Scene& scene);

/// Whether the instance is an area light or a shadow catcher, which are there only to present the others.
bool is_staging(const Scene& scene, const Instance& instance);

/// The bounds that an automatic view shows. They leave out the staging, and stray specks, which are far from the rest
/// of the scene and too small to see from that distance.
Box framing_bounds(const Scene& scene);

}  // namespace rayscope
