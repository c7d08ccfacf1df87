#include "import/model.hpp"

#include "core/files.hpp"
#include "scene/animation.hpp"

namespace rayscope::import {
namespace {

using Reader = Scene (*)(const Source&, const LoadOptions&);

constexpr std::pair<std::string_view, Reader> readers[] = {
    {".gltf", read_gltf}, {".glb", read_gltf},        {".obj", read_obj},         {".ply", read_ply},
    {".stl", read_stl},   {".fbx", read_with_assimp}, {".dae", read_with_assimp}, {".3mf", read_with_assimp},
};

Reader reader_for(const std::filesystem::path& path) {
    std::vector<std::string_view> known;
    for (const auto& [extension, reader] : readers) {
        if (extension == extension_of(path)) return reader;
        known.push_back(extension);
    }
    throw Error("{}: unknown kind of file: a model ends in {}, and a scene in .toml", path.string(), list_names(known));
}

/// A model's camera has a direction but no target, and the viewer orbits about the target.
void place_targets(Scene& scene) {
    if (scene.cameras.empty()) return;
    const Box bounds = bounds_of(scene);
    if (bounds.empty()) return;
    for (Camera& camera : scene.cameras) {
        const vec3 forward = axes_of(camera).forward;
        const float nearest = std::max(0.1f * glm::length(bounds.size()), 1e-3f * glm::length(camera.position));
        const float depth = std::max(glm::dot(bounds.center() - camera.position, forward), nearest);
        if (depth > 0) camera.target = camera.position + depth * forward;
    }
    fasten_mounts(scene);
}

/// Gives the instances, lights and cameras their origins.
void number_contents(Scene& scene) {
    scene.labels.resize(scene.instances.size());
    for (uint32_t i = 0; i < scene.labels.size(); ++i) scene.labels[i].origin.index = i;
    const auto number_mounts = [](auto& items) {
        for (uint32_t i = 0; i < items.size(); ++i) {
            if (items[i].mount) items[i].mount->origin.index = i;
        }
    };
    number_mounts(scene.lights);
    number_mounts(scene.cameras);
}

}  // namespace

void check_options_apply(const std::filesystem::path& path, const LoadOptions& options) {
    if (options == LoadOptions() || extension_of(path) == ".gltf" || extension_of(path) == ".glb") return;
    throw UsageError("{}: only a glTF file has {} to choose from", path.string(),
                     options.gltf_scene ? "scenes" : "animations");
}

Scene load_model(const std::filesystem::path& path, const LoadOptions& options) {
    const Reader reader = reader_for(path);
    const Source source{path, read_file(path)};
    if (source.bytes.empty()) throw Error("{}: the file is empty", path.string());
    if (source.bytes.starts_with("version https://git-lfs")) {
        throw Error("{}: this is a Git LFS pointer, not the model; run \"git lfs pull\"", path.string());
    }
    Scene scene = read_named(path, [&] { return reader(source, options); });
    place_targets(scene);
    number_contents(scene);
    list_own_file(path, scene);
    if (scene.meshes.size() == 1 && scene.meshes[0].name.empty()) scene.meshes[0].name = path.stem();
    return scene;
}

}  // namespace rayscope::import

std::vector<std::string> rayscope::scene_extensions() {
    std::vector<std::string> extensions{".toml"};
    for (const auto& [extension, reader] : import::readers) extensions.emplace_back(extension);
    return extensions;
}
