#include "import/load.hpp"

#include "core/files.hpp"
#include "import/model.hpp"
#include "import/toml/scene_file.hpp"

namespace rayscope {
namespace {

Scene load_scene_file(const import::Source& source) {
    return import::read_named(source.path, [&] { return import::read_scene_file(source).scene; });
}

bool has_own_light(const Scene& scene) {
    // Up to 1 is what labels and decals have, which light nothing.
    const auto is_lamp = [](const Material& material) {
        return material.emits() && max_component(material.emission) > 1;
    };
    return !scene.lights.empty() || std::ranges::any_of(scene.materials, is_lamp);
}

}  // namespace

Scene load_scene(const std::filesystem::path& path, const LoadOptions& options) {
    import::check_options_apply(path, options);
    if (extension_of(path) == ".toml") {
        Scene scene = load_scene_file({path, read_file(path)});
        import::list_own_file(path, scene);
        return scene;
    }

    Scene scene = import::load_model(path, options);
    if (scene.instances.empty()) scene.warnings.push_back(path.string() + ": the model has no surface to show");
    scene.settings.display.auto_exposure = true;
    if (scene.cameras.empty() || !has_own_light(scene)) scene.environment.source = Sky();
    return scene;
}

Scene load_default_scene() {
    return load_scene_file(import::default_scene_source());
}

}  // namespace rayscope
