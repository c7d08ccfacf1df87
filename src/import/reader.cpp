#include "import/reader.hpp"

#include <algorithm>
#include <set>

#include "core/escape.hpp"
#include "core/files.hpp"
#include "core/names.hpp"
#include "import/postprocess.hpp"
#include "scene/animation.hpp"

namespace rayscope::import {
namespace fs = std::filesystem;
namespace {

using Reader = Scene (*)(const Source&, const LoadOptions&);

constexpr std::pair<std::string_view, Reader> readers[] = {
    {".gltf", read_gltf}, {".glb", read_gltf},        {".obj", read_obj},         {".ply", read_ply},
    {".stl", read_stl},   {".fbx", read_with_assimp}, {".dae", read_with_assimp}, {".3mf", read_3mf},
    {".vdb", read_vdb},   {".nvdb", read_vdb},        {".xml", read_mitsuba},     {".pbrt", read_pbrt},
};

Reader reader_for(const std::filesystem::path& path) {
    std::vector<std::string_view> known;
    for (const auto& [extension, reader] : readers) {
        if (extension == extension_of(path)) return reader;
        known.push_back(extension);
    }
    throw Error("{}: unknown kind of file: a model ends in {}, and a scene in .toml", path.string(), list_names(known));
}

/// A model's camera has only a direction, but the viewer orbits about the camera's target. This puts the target at the
/// depth of the model's centre.
void aim_cameras(Scene& scene) {
    if (scene.cameras.empty()) return;
    const Box bounds = framing_bounds(scene);
    if (bounds.empty()) return;
    for (Camera& camera : scene.cameras) {
        const vec3 forward = axes_of(camera).forward;
        const float nearest = std::max(0.1f * glm::length(bounds.size()), 1e-3f * glm::length(camera.position));
        const float depth = std::max(glm::dot(bounds.center() - camera.position, forward), nearest);
        if (depth > 0) camera.target = camera.position + depth * forward;
    }
    attach_mounts(scene);
}

/// Numbers the instances, lights and cameras, so that a scene file can refer to them.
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

void with_file_in_errors(const fs::path& path, const std::function<void()>& read) {
    try {
        read();
    } catch (const LineError& error) {
        throw Error("{}:{}: {}", path.string(), error.line(), error.what());
    } catch (const UsageError& error) {
        throw UsageError("{}: {}", path.string(), error.what());
    } catch (const Error& error) {
        throw Error("{}: {}", path.string(), error.what());
    } catch (const std::bad_alloc&) {
        throw Error("{}: there is not enough memory to load it", path.string());
    }
}

Scene read_and_postprocess(const fs::path& path, const std::function<Scene()>& read) {
    Scene scene;
    with_file_in_errors(path, [&] {
        scene = read();
        postprocess(scene);
    });
    for (std::string& warning : scene.warnings)
        warning = escape_controls(fmt::format("{}: {}", path.string(), warning));
    return scene;
}

void list_own_file(const fs::path& path, Scene& scene) {
    scene.files.insert(scene.files.begin(), path);
    std::set<fs::path> seen;
    std::erase_if(scene.files, [&](const fs::path& file) { return !seen.insert(file).second; });
}

uint32_t add_node_name(Scene& scene, std::string name) {
    if (name.empty()) return InstanceLabel::unnamed;
    scene.node_names.push_back(std::move(name));
    return scene.node_names.size() - 1;
}

void add_warning(Scene& scene, std::string message) {
    constexpr size_t max_warnings = 200;
    if (scene.warnings.size() > max_warnings) return;
    if (std::ranges::find(scene.warnings, message) != scene.warnings.end()) return;
    scene.warnings.push_back(scene.warnings.size() == max_warnings ? "further warnings are not shown"
                                                                   : std::move(message));
}

void check_options_apply(const std::filesystem::path& path, const LoadOptions& options) {
    const char* chosen = options.gltf_scene                                       ? "scenes"
                         : options.animation && options.animation != no_animation ? "animations"
                         : options.variant                                        ? "variants"
                                                                                  : nullptr;
    if (!chosen || extension_of(path) == ".gltf" || extension_of(path) == ".glb") return;
    throw UsageError("{}: only a glTF file has {} to choose from", path.string(), chosen);
}

bool is_whole_scene(const std::filesystem::path& path) {
    return extension_of(path) == ".xml" || extension_of(path) == ".pbrt";
}

Scene load_model(const std::filesystem::path& path, const LoadOptions& options,
                 const std::shared_ptr<FileFinder>& finder) {
    const Reader reader = reader_for(path);
    const Source source{path, read_file(path), finder};
    if (source.bytes.empty()) throw Error("{}: the file is empty", path.string());
    if (source.bytes.starts_with("version https://git-lfs")) {
        throw Error("{}: this is a Git LFS pointer, not the model; run \"git lfs pull\"", path.string());
    }
    if (source.bytes.starts_with("PK\3\4") && reader != read_3mf) {
        throw Error("{}: this is a zip archive, not the model; unpack it first", path.string());
    }
    Scene scene = read_and_postprocess(path, [&] { return reader(source, options); });
    aim_cameras(scene);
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
