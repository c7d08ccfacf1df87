#include <cstdlib>
#include <mutex>

#include "core/child_process.hpp"
#include "core/files.hpp"
#include "core/system.hpp"
#include "image/io.hpp"
#include "import/assimp/contents.hpp"
#include "import/conventions.hpp"
#include "import/image_table.hpp"
#include "import/reader.hpp"
#include "import/recentring.hpp"
#include "import/text.hpp"

// assimp trusts the strides that a file gives, and recurses without a limit over nested and cyclic nodes, so a damaged
// file can make it crash or hang. It therefore runs in a child process, which sends back geometry, materials and
// instances. This file starts that process, and makes a scene from its answer. Images are decoded here, as they are for
// every other format.
namespace rayscope::import::assimp {
namespace {

/// The child's command line is this argument and the file's path.
constexpr std::string_view reader_argument = "--internal-assimp-reader";

/// The program that is started as the child. It may be set while static objects are being constructed.
struct ReaderProgram {
    std::mutex mutex;
    std::filesystem::path path;

    static ReaderProgram& instance() {
        static ReaderProgram program;
        return program;
    }
};

std::filesystem::path reader_program() {
    ReaderProgram& program = ReaderProgram::instance();
    const std::scoped_lock lock(program.mutex);
    if (program.path.empty()) {
        throw Error("this program has named no reader for FBX and COLLADA files; see set_assimp_reader");
    }
    return program.path;
}

/// assimp's messages may quote from the file, so it gets only files that are what their names say.
void check_format(const Source& source) {
    refuse_utf16(source.bytes);
    const auto has = [&](std::string_view text) { return source.bytes.find(text) != std::string::npos; };
    if (extension_of(source.path) == ".dae") {
        if (!has("<COLLADA")) throw Error("not a COLLADA file: it has no <COLLADA> element");
    } else if (!source.bytes.starts_with("Kaydara FBX Binary") && !has("FBXHeaderExtension")) {
        throw Error("not an FBX file: it has no FBX header");
    }
}

Contents read_in_child_process(const Source& source) {
    // A child that is silent for this long is taken to hang. It is far more time than any sound file needs.
    constexpr size_t min_seconds = 60, bytes_per_second = 100'000;
    const std::chrono::seconds timeout(min_seconds + source.bytes.size() / bytes_per_second);
    system::ChildProcess child(reader_program(), {std::string(reader_argument), source.path});
    return receive_contents([&](std::span<char> buffer) { return child.read(buffer, timeout); });
}

/// The decoder of an embedded image points into `contents`, which must outlive `images`.
uint32_t add_image(const Contents& contents, const std::string& name, const Source& source, ImageTable& images) {
    const auto embedded = std::ranges::find(contents.embedded_images, name, &EmbeddedImage::name);
    if (embedded == contents.embedded_images.end()) return images.add_file(find_referenced(source, name));
    return images.add(name, [embedded] { return decode_image(embedded->bytes, embedded->name); });
}

/// Release 0.1.0 read the images in assimp's own slots, and its parts identify the scene by those files. So this lists
/// them all, even the unused ones, and returns the files that the materials use besides.
std::vector<std::filesystem::path> list_standard_images(const Contents& contents, const Source& source,
                                                        ImageTable& images) {
    std::set<std::filesystem::path> others;
    for (const MaterialValues& material : contents.materials) {
        for (const TextureReference& map : material.textures) {
            if (std::ranges::count(material.standard_images, map.image_name) > 0) continue;
            if (std::ranges::count(contents.embedded_images, map.image_name, &EmbeddedImage::name) > 0) continue;
            others.insert(find_referenced(source, map.image_name));
        }
    }
    for (const MaterialValues& material : contents.materials) {
        for (const std::string& name : material.standard_images) {
            if (std::ranges::count(contents.embedded_images, name, &EmbeddedImage::name) > 0) continue;
            const std::filesystem::path file = find_referenced(source, name);
            images.add_file(file);
            others.erase(file);
        }
    }
    return {others.begin(), others.end()};
}

Material convert_material(const Contents& contents, const MaterialValues& values, const Source& source,
                          ImageTable& images) {
    PhongMaterial phong{.specular = values.specular,
                        .shininess = values.shininess,
                        .roughness = values.roughness,
                        .metallic = values.metallic,
                        .ior = values.ior};
    Material& direct = phong.direct;
    direct.name = values.name;
    direct.base_color = values.base_color.value_or(direct.base_color);
    direct.emission = values.emission.value_or(vec3(0));
    direct.opacity = values.opacity.value_or(1);
    direct.normal_scale = values.normal_scale.value_or(1);
    direct.transmission = values.transmission.value_or(0);
    direct.clearcoat = values.clearcoat.value_or(0);
    direct.clearcoat_roughness = values.clearcoat_roughness.value_or(0);
    for (const TextureReference& texture : values.textures) {
        (texture.slot ? direct.texture(*texture.slot) : phong.bump) = Texture{
            .image = add_image(contents, texture.image_name, source, images),
            .uv_set = texture.uses_second_uv_set ? 1 : 0,
            .wrap_u = texture.wrap_u,
            .wrap_v = texture.wrap_v,
            .transform = upward_uv_transform(texture.offset, texture.scale),
        };
    }
    Material material = convert_phong(phong, images);
    if (values.is_thin_walled) material.solid = false;
    return material;
}

}  // namespace
}  // namespace rayscope::import::assimp

namespace rayscope {

Scene import::read_with_assimp(const Source& source, const LoadOptions&) {
    assimp::check_format(source);
    assimp::Contents contents = assimp::read_in_child_process(source);
    Scene scene{.geometries = std::move(contents.geometries), .meshes = std::move(contents.meshes)};
    for (std::string& warning : contents.warnings) add_warning(scene, std::move(warning));
    std::vector<glm::dmat4> exact;
    for (auto& [name, instance, exact_transform] : contents.instances) {
        exact.push_back(exact_transform);
        scene.instances.push_back(instance);
        scene.labels.push_back({.node_name = add_node_name(scene, std::move(name))});
    }
    require_faces(scene);
    if (const auto offset = find_world_offset(scene, exact)) recentre_instances(scene, exact, *offset);

    ImageTable images;
    for (const assimp::MaterialValues& values : contents.materials) {
        scene.materials.push_back(assimp::convert_material(contents, values, source, images));
    }
    scene.files_new_since_release = assimp::list_standard_images(contents, source, images);
    images.decode_into(scene);
    std::ranges::for_each(scene.materials, prefer_maps_to_numbers);
    return scene;
}

void enable_assimp_reader(int argc, char** argv) {
    using namespace import::assimp;
    if (argc == 3 && argv[1] == reader_argument && system::attach_to_parent()) {
        send_contents([&] { return read_contents(argv[2]); }, system::send_to_parent);
        std::_Exit(EXIT_SUCCESS);
    }
    set_assimp_reader(system::own_program());
}

void set_assimp_reader(const std::filesystem::path& program) {
    auto& reader = import::assimp::ReaderProgram::instance();
    const std::scoped_lock lock(reader.mutex);
    reader.path = program;
}

}  // namespace rayscope
