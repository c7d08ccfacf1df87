#include "import/load.hpp"

#include <charconv>

#include "core/error.hpp"
#include "core/escape.hpp"
#include "core/files.hpp"
#include "core/system.hpp"
#include "image/color.hpp"
#include "image/io.hpp"
#include "import/reader.hpp"
#include "import/toml/scene_file.hpp"
#include "scene/animation.hpp"
#include "scene/material.hpp"

namespace rayscope {
namespace {

bool has_own_light(const Scene& scene) {
    // Labels and decals often have an emission of up to 1, and they do not light a scene.
    const auto is_lamp = [](const Material& material) {
        return material.emits() && max_component(material.emission) > 1;
    };
    return !scene.lights.empty() || std::ranges::any_of(scene.materials, is_lamp);
}

bool has_only_numbers(std::string_view text) {
    return text.find_first_not_of("0123456789.,+-eE ") == std::string_view::npos;
}

vec3 parse_radiance(std::string_view text, std::string_view role) {
    vec3 radiance(0);
    std::string_view rest = text;
    for (int i = 0; i < 3; ++i) {
        rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), radiance[i]);
        rest.remove_prefix(end - rest.data());
        if (error != std::errc() || (i < 2 ? !rest.starts_with(',') : !rest.empty()) || radiance[i] < 0 ||
            radiance[i] > max_radiance) {
            throw UsageError("the {} \"{}\" is not R,G,B: three numbers from 0 to {:g}", role, text, max_radiance);
        }
        if (i < 2) rest.remove_prefix(1);
    }
    return radiance;
}

Scene load_any_file(const std::filesystem::path& path, const LoadOptions& options) {
    using import::FileFinder;
    import::check_options_apply(path, options);
    const auto finder =
        std::make_shared<FileFinder>(options.confine ? FileFinder::confined_to_folder_of(path) : FileFinder());
    if (extension_of(path) == ".toml") {
        Scene scene = import::load_scene_file({path, read_file(path), finder});
        import::list_own_file(path, scene);
        if (options.animation == no_animation) remove_animation(scene);
        return scene;
    }

    Scene scene = import::load_model(path, options, finder);
    if (scene.instances.empty()) {
        scene.warnings.push_back(escape_controls(path.string()) + ": the model has no surface to show");
    }
    scene.objects = {{.name = path.stem(), .variants = scene.variants, .variant = options.variant}};
    if (import::is_whole_scene(path)) return scene;
    scene.settings.display.auto_exposure = true;
    if (scene.cameras.empty() || !has_own_light(scene)) scene.environment.source = Sky();
    return scene;
}

}  // namespace

Scene load_scene(const std::filesystem::path& path, const LoadOptions& options) {
    // Names from a file can get into any message. A line break in one would forge a message of its own.
    try {
        return load_any_file(path, options);
    } catch (const UsageError& error) {
        throw UsageError("{}", escape_controls(error.what()));
    } catch (const Error& error) {
        throw Error("{}", escape_controls(error.what()));
    }
}

std::filesystem::path installed_program(std::string_view name) {
    // In a build folder and in the wheel, the programs lie beside the library.
    const std::filesystem::path folder = system::own_binary().parent_path();
    return is_regular_file(folder / name) ? folder / name : folder / RAYSCOPE_PROGRAMS_FROM_LIBRARY / name;
}

Scene load_default_scene() {
    return import::load_scene_file(import::default_scene_source());
}

FloatImage import::read_environment_map(const std::filesystem::path& path, std::vector<std::string>& warnings) {
    FloatImage image = read_float_image(path);
    if (const size_t repaired = repair_pixels(image)) {
        warnings.push_back(
            fmt::format("{}: pixels that are NaN, infinite or negative were repaired: {}", path.string(), repaired));
    }
    for (vec4& pixel : image.pixels) pixel.a = 1;
    return image;
}

Backdrop parse_backdrop(std::string_view text) {
    if (text == "environment") return {};
    if (text == "blur") return {Backdrop::Kind::blurred};
    return {Backdrop::Kind::color, parse_radiance(text, "backdrop")};
}

Environment load_environment(std::string_view description, std::vector<std::string>& warnings) {
    if (description == "sky") return {.source = Sky()};
    if (const auto studio = from_name<Studio>(description)) return {.source = *studio};
    if (has_only_numbers(description)) return {.source = parse_radiance(description, "environment")};
    return {.source = import::read_environment_map(description, warnings), .file = description};
}

}  // namespace rayscope
