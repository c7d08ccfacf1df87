#include "fuzz/targets.hpp"

#include "core/files.hpp"
#include "export/save.hpp"
#include "image/io.hpp"
#include "import/load.hpp"
#include "import/views.hpp"
#include "scene/animation.hpp"
#include "support/files.hpp"
#include "support/zip.hpp"

namespace rayscope::fuzz {
namespace {

void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

/// An Error means that the input was refused, so a scene that loads and is not valid must throw something else.
void check_valid(const Scene& scene) {
    try {
        validate(scene);
    } catch (const Error& error) {
        require(false, error.what());
    }
}

/// The folder into which inputs are written. It holds an image for them to refer to.
struct InputFolder : test::TemporaryFolder {
    InputFolder() { write_image(path() / "a.png", ByteImage(2, 2, {128, 64, 255, 200})); }
};

std::pair<std::string_view, std::string_view> file_names(std::string_view target, std::string_view input) {
    if (target == "scene") return {"a.toml", "a.gltf"};
    if (target == "gltf") return {"a.gltf", "a.bin"};
    if (target == "obj") return {"a.obj", "a.mtl"};
    if (target == "3mf") return {"a.3mf", "unused"};
    if (target == "views") return {"a.json", "unused"};
    if (target == "mitsuba") return {"a.xml", "b"};
    if (target == "pbrt") return {"a.pbrt", "b"};
    if (target == "image") return {"a.image", "unused"};
    return {input.starts_with("ply") ? "a.ply" : "a.stl", "unused"};
}

/// Changes to an archive's bytes seldom get past its checksums, so the inputs of the 3MF target are plain XML. The
/// second text is stored under each name that the reader may ask for.
std::string pack_3mf(std::string_view root, std::string_view second, const InputFolder& folder) {
    return test::zip_of({{"3D/3dmodel.model", std::string(root)},
                         {"3D/a.model", std::string(second)},
                         {"Metadata/model_settings.config", std::string(second)},
                         {"Metadata/Slic3r_PE_model.config", std::string(second)},
                         {"3D/a.png", read_file(folder / "a.png")}},
                        test::Compression::none);
}

constexpr std::string_view exr_signature = "\x76\x2f\x31\x01";

/// False for the formats that stb or libwebp decode by themselves.
bool has_own_image_reader(std::string_view input) {
    if (input.starts_with("\x89PNG")) return input.substr(0, 16).ends_with("IHDR");
    const auto starts_input = [&](std::string_view signature) { return input.starts_with(signature); };
    constexpr std::string_view signatures[] = {exr_signature, "#?", "PF", "Pf", "P5", "P6"};
    return std::ranges::any_of(signatures, starts_input);
}

/// Loads the image in each of the ways in which the program uses images.
Scene load_image(const std::filesystem::path& file, std::string_view input) {
    Scene scene;
    scene.images.push_back(read_texture_image(file));
    scene.environment = load_environment(file.string(), scene.warnings);
    if (input.starts_with(exr_signature)) {
        const LayeredImage image = read_exr_layers(file);
        for (const auto& [name, layer] : image.layers) {
            require(!layer.channels.empty() && layer.channels.size() <= 4, "a layer has one to four channels");
        }
    }
    return scene;
}

void check_poses(Scene& scene) {
    const float duration = duration_of(scene);
    require(duration >= 0 && std::isfinite(duration), "the duration is finite");
    if (duration == 0) return;
    for (const float fraction : {0.0f, 0.4f, 0.7f, 1.0f}) {
        pose(scene, fraction * duration);
        check_valid({.cameras = {camera_at(scene.path, fraction * duration)}});
        check_valid(scene);
    }
}

/// An edit may take a number out of range, but the text must always be well formed.
void check_saving(const std::filesystem::path& file, Scene scene) {
    for (Material& material : scene.materials) material.opacity /= 2;
    for (size_t i = 0; i < std::min<size_t>(scene.instances.size(), 24); i += 2) {
        move_instance(scene, i, mat4(mat3({0, 2, 0}, {1, 0, 0}, {0, 0, 1})) * scene.instances[i].transform);
    }
    if (!scene.lights.empty()) scene.lights.pop_back();
    scene.lights.insert(scene.lights.begin(), Light());
    scene.cameras.push_back({.name = "\"new\""});
    scene.environment = {.source = Sky()};
    scene.settings.samples = 3;
    try {
        save_scene(file, {file}, scene);
    } catch (const Error& error) {
        const std::string_view message = error.what();
        for (const char* fault : {"not valid TOML", "not a key", "needs the key", "combined", "have changed"}) {
            require(message.find(fault) == message.npos, error.what());
        }
    }
}

}  // namespace

std::string run_target(std::string_view target, std::string_view input) {
    if (target == "image" && !has_own_image_reader(input)) return "the target leaves this format out";
    static const InputFolder folder;
    constexpr std::string_view divider = "\n--- second file ---\n";
    const size_t split = input.find(divider);
    const auto [first, second] = file_names(target, input);
    const std::string_view second_text = split == input.npos ? "" : input.substr(split + divider.size());
    std::string first_text(input.substr(0, split));
    if (target == "3mf" && !input.starts_with("PK")) first_text = pack_3mf(first_text, second_text, folder);
    folder.write(second, second_text);
    const std::filesystem::path file = folder.write(first, first_text);

    Scene scene;
    try {
        if (target == "views") {
            scene.cameras = read_views(file, {}, default_size, {}).cameras;
        } else {
            scene = target == "image" ? load_image(file, first_text) : load_scene(file);
        }
    } catch (const Error& error) {
        require(std::string_view(error.what()).starts_with(file.string()), "an error names its file");
        return error.what();
    }
    check_valid(scene);
    check_poses(scene);
    if (target == "scene") check_saving(file, std::move(scene));
    return "";
}

}  // namespace rayscope::fuzz
