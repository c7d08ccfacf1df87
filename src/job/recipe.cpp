#include <fmt/format.h>

#include <set>

#include "compute/disk_cache.hpp"
#include "core/files.hpp"
#include "core/parse.hpp"
#include "job/record.hpp"

namespace rayscope {
namespace {

constexpr const char* textures_key = "textures";

/// The files that release 0.1.0 did not read have a digest of their own, so that `scene` stays the same.
constexpr const char* more_files_key = "more-files";

std::string digest_of_files(std::span<const std::filesystem::path> files, Corrections& corrections) {
    std::string digests;
    for (const auto& file : files) {
        std::error_code is_missing;
        if (!is_regular_file(file, is_missing)) continue;
        const std::string bytes = read_file(file);
        digests += digest(bytes);
        corrections.merge(corrections_in_file(file, bytes));
    }
    return digest(digests);
}

std::string with_commas(vec3 v) {
    return fmt::format("{},{},{}", v.x, v.y, v.z);
}

std::string describe_environment(const Environment& environment, Corrections& corrections) {
    if (const auto* color = std::get_if<vec3>(&environment.source)) return with_commas(*color);
    if (const auto* sky = std::get_if<Sky>(&environment.source)) {
        return (sky->has_sun ? "sky " : "sunless sky ") +
               with_commas({sky->sun_elevation, sky->sun_azimuth, sky->haze});
    }
    if (const auto* studio = std::get_if<Studio>(&environment.source)) return std::string(name_of(*studio));
    return digest_of_files({&environment.file, 1}, corrections);
}

/// A texture that cannot be loaded is left out with a warning. That may happen on one machine and not on another, such
/// as for lack of memory, so the files alone do not identify the scene. This says which of the materials' slots have a
/// texture, and is empty if none has.
std::string describe_textures(const Scene& scene) {
    std::string slots;
    for (const Material& material : scene.materials) {
        for (const auto& texture : material.textures) slots += texture ? '1' : '0';
    }
    const auto count = std::ranges::count(slots, '1');
    return count == 0 ? "" : fmt::format("{} ({:.8})", count, digest(slots));
}

/// Returns nothing if the recipe lacks the setting, or if its value is not X,Y,Z.
std::optional<glm::dvec3> vector_in(const Recipe& recipe, const std::string& name) try {
    if (!recipe.contains(name)) return std::nullopt;
    const auto fields = split_like(recipe.at(name), ',', "X,Y,Z");
    const auto at = [&](size_t i) { return parse_number(fields[i], -1e30, 1e30); };
    return glm::dvec3(at(0), at(1), at(2));
} catch (const Error&) {
    return std::nullopt;
}

/// Release 0.1.0 composed transforms in floats, so its cameras may differ from the present ones in their last digits.
bool have_same_camera(const Recipe& a, const Recipe& b) {
    const auto from_a = vector_in(a, "look-from"), at_a = vector_in(a, "look-at"), up_a = vector_in(a, "up");
    const auto from_b = vector_in(b, "look-from"), at_b = vector_in(b, "look-at"), up_b = vector_in(b, "up");
    if (!from_a || !at_a || !up_a || !from_b || !at_b || !up_b) return false;
    constexpr double rounding = 1e-6;
    const double distance_a = glm::distance(*from_a, *at_a), distance_b = glm::distance(*from_b, *at_b);
    // Far from the origin, the last digits of a float make a visible difference, so the distance limits the tolerance.
    const double scale =
        std::min(std::max(glm::length(*from_a), glm::length(*at_a)), 1000 * std::min(distance_a, distance_b));
    // Without a lens, the target gives only a direction.
    const bool has_lens = a.contains("aperture") && a.at("aperture") != "0";
    const glm::dvec3 target_b = has_lens ? *at_b : *from_b + (*at_b - *from_b) * (distance_a / distance_b);
    return glm::distance(*from_a, *from_b) <= rounding * scale && glm::distance(*at_a, target_b) <= rounding * scale &&
           glm::distance(*up_a, *up_b) <= rounding * glm::length(*up_a);
}

}  // namespace

SceneIdentity identify_scene(const Scene& scene, const std::optional<std::filesystem::path>& kernel_folder) {
    Corrections corrections;
    const std::set more_files(scene.files_new_since_release.begin(), scene.files_new_since_release.end());
    std::vector<std::filesystem::path> files = scene.files;
    std::erase_if(files, [&](const std::filesystem::path& file) { return more_files.contains(file); });
    Recipe recipe{{"scene", digest_of_files(files, corrections)},
                  {"env", describe_environment(scene.environment, corrections)},
                  {"env-intensity", fmt::to_string(scene.environment.intensity)},
                  {"env-rotation", fmt::to_string(scene.environment.rotation)}};
    if (const auto [kind, color] = scene.environment.backdrop; kind != Backdrop::Kind::environment)
        recipe["backdrop"] = kind == Backdrop::Kind::color ? with_commas(color) : "blur";
    if (const std::string textures = describe_textures(scene); !textures.empty()) recipe[textures_key] = textures;
    if (!more_files.empty()) recipe[more_files_key] = digest_of_files(scene.files_new_since_release, corrections);
    if (kernel_folder) {
        std::string code;
        for (const auto& [name, text] : read_kernel_sources(kernel_folder).files) code += text;
        recipe["kernels"] = digest(code);
    }
    return {recipe, corrections};
}

Region parse_region(const std::string& text) {
    const auto fields = split_like(text, ',', "X,Y,W,H");
    const auto at = [&](size_t i, int min) { return parse_integer(fields[i], min, max_image_side); };
    return {{at(0, 0), at(1, 0)}, {at(2, 1), at(3, 1)}};
}

std::string text_of(const Region& region) {
    return fmt::format("{},{},{},{}", region.origin.x, region.origin.y, region.size.x, region.size.y);
}

std::string text_of(const std::set<Layer>& layers) {
    std::set<std::string_view> names;
    for (const Layer layer : layers) names.insert(name_of(layer));
    return fmt::to_string(fmt::join(names, ","));
}

Recipe recipe_of_view(const View& view, std::optional<float> seconds, glm::dvec3 world_offset) {
    const Camera& camera = view.camera;
    Recipe recipe{{"size", fmt::format("{}x{}", view.size.x, view.size.y)},
                  {"region", text_of(view.rendered_region())},
                  {"aov", text_of(view.layers())},
                  {"look-from", format_in_file_space(camera.position, world_offset, ",")},
                  {"look-at", format_in_file_space(camera.target, world_offset, ",")},
                  {"up", with_commas(camera.up)},
                  {"fov", fmt::to_string(camera.fov)},
                  {"aperture", fmt::to_string(camera.aperture)},
                  {"focus", fmt::to_string(camera.focus_distance)},
                  {"seed", fmt::to_string(view.trace.seed)},
                  {"bounces", fmt::to_string(view.trace.bounces)},
                  {"integrator", std::string(name_of(view.trace.integrator))},
                  {"sampling", std::string(name_of(view.trace.sampling))}};
    if (camera.orthographic_height > 0) recipe["orthographic"] = fmt::to_string(camera.orthographic_height);
    if (camera.shift != vec2(0)) recipe["shift"] = fmt::format("{},{}", camera.shift.x, camera.shift.y);
    if (camera.pixel_aspect != 1) recipe["pixel-aspect"] = fmt::to_string(camera.pixel_aspect);
    if (view.trace.transparent_background) recipe["transparent"] = "on";
    if (view.trace.transparent_background && view.trace.transparent_glass) recipe["transparent-glass"] = "on";
    if (view.trace.filter != PixelFilter::box) recipe["filter"] = name_of(view.trace.filter);
    if (view.trace.cull) recipe["cull"] = *view.trace.cull ? "yes" : "no";
    if (view.denoises) recipe["denoise"] = "on";
    if (view.upscales) recipe["upscale"] = "on";
    if (seconds) recipe["time"] = fmt::to_string(*seconds);
    return recipe;
}

std::string difference(const Recipe& found, const Recipe& expected) {
    const auto value_in = [](const Recipe& recipe, const std::string& name) {
        return recipe.contains(name) ? recipe.at(name) : "none";
    };
    const auto differs = [&](const std::string& name) { return value_in(found, name) != value_in(expected, name); };
    if (differs("scene") || differs(more_files_key)) return "another scene, or its files have changed";
    if (differs(textures_key)) {
        return "other textures: one of the two renders left a texture out, perhaps for lack of memory";
    }
    if (differs(texture_limit_key)) {
        const auto size_in = [&](const Recipe& recipe) -> std::string {
            if (!recipe.contains(texture_limit_key)) return "of full size";
            return fmt::format("scaled down to {} pixels for lack of memory", recipe.at(texture_limit_key));
        };
        return fmt::format("textures {}, not {}", size_in(found), size_in(expected));
    }

    Recipe all = found;
    all.insert(expected.begin(), expected.end());
    if (differs("size")) all.erase("region");
    std::vector<std::string> differences;
    for (const auto& [name, value] : all) {
        if (!differs(name)) continue;
        differences.push_back(fmt::format("{} {}, not {}", name, value_in(found, name), value_in(expected, name)));
    }
    return fmt::to_string(fmt::join(differences, "; "));
}

void place_as_recorded(Camera& camera, const Recipe& recipe, glm::dvec3 world_offset) {
    const auto position = vector_in(recipe, "look-from"), target = vector_in(recipe, "look-at");
    if (!position || !target) return;
    const vec3 from = to_scene_space(*position, world_offset), to = to_scene_space(*target, world_offset);
    if (from != to) std::tie(camera.position, camera.target) = std::pair(from, to);
}

Recipe reconciled(Recipe recipe, const Provenance& provenance, const Recipe& newer) {
    if (provenance.revisions == std::set{released_revision}) {
        for (const char* name : {more_files_key, textures_key, texture_limit_key}) {
            if (newer.contains(name)) recipe[name] = newer.at(name);
        }
    }
    if (provenance.began_in_release() && have_same_camera(recipe, newer)) {
        for (const char* name : {"look-from", "look-at", "up"}) recipe[name] = newer.at(name);
    }
    return recipe;
}

}  // namespace rayscope
