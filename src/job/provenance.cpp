#include "job/provenance.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "render/pack/mip_chain.hpp"

namespace rayscope {
namespace {

using namespace std::string_view_literals;

constexpr const char* wide_images = "images of more than 8 bits";

/// Whether some corner's normal leans away from that of its triangle.
bool is_smooth_shaded(const Geometry& geometry) {
    if (geometry.normals.empty()) return false;
    return std::ranges::any_of(geometry.triangles, [&](uvec3 corners) {
        const glm::dvec3 a = geometry.positions[corners.x], b = geometry.positions[corners.y],
                         c = geometry.positions[corners.z];
        const glm::dvec3 face = glm::cross(b - a, c - a);
        const auto leans = [&](uint32_t corner) {
            // Files round their normals to a few digits.
            constexpr double smallest_sine = 1e-3;
            const glm::dvec3 normal = geometry.normals[corner];
            return glm::length(glm::cross(face, normal)) > smallest_sine * glm::length(face) * glm::length(normal);
        };
        return leans(corners.x) || leans(corners.y) || leans(corners.z);
    });
}

void add_if(bool applies, const char* name, Corrections& corrections) {
    if (applies) corrections.insert(name);
}

void add_for_material(const Material& material, const TraceSettings& trace, Corrections& corrections) {
    const bool is_culled =
        trace.cull.value_or(material.is_from_gltf) && !material.double_sided && !material.bounds_solid();
    add_if(is_culled, "single-sided materials", corrections);
    add_if(material.transmission > 0 && !material.bounds_solid(), "thin glass", corrections);
    add_if(material.bounds_solid(), "nested solids", corrections);
    add_if(material.emits() && material.clearcoat > 0, "emission under a clear coat", corrections);
    add_if(material.iridescence + material.dispersion + material.diffuse_transmission > 0,
           "iridescence, dispersion or diffuse transmission", corrections);
    add_if(material.ior == 0, "an ior of 0", corrections);
}

void add_for_textures(const Scene& scene, const Material& material, Corrections& corrections) {
    for (size_t index = 0; index < texture_slot_count; ++index) {
        const auto slot = static_cast<TextureSlot>(index);
        const auto& texture = material.texture(slot);
        if (!texture) continue;
        add_if(!texture->mipmaps, "textures without mip maps", corrections);
        add_if(coverage_matters(scene, chain_for(material, slot)), "textures with alpha", corrections);
        add_if(!std::holds_alternative<ByteImage>(scene.images[texture->image].pixels()), wide_images, corrections);
    }
}

/// The 16 bytes of a rectangle in an EXR header, where they follow the attribute's name, its type and its size.
std::string_view exr_window(std::string_view bytes, const std::string& name) {
    const std::string start = name + std::string("\0box2i\0\x10\0\0\0"sv);
    const size_t at = bytes.find(start);
    return at == bytes.npos ? "" : bytes.substr(at + start.size(), 16);
}

}  // namespace

void Provenance::add(const Provenance& more) {
    revisions.insert(more.revisions.begin(), more.revisions.end());
    first_revision = std::min(first_revision, more.first_revision);
    corrections.insert(more.corrections.begin(), more.corrections.end());
}

Corrections corrections_in_scene(const Scene& scene, const View& view) {
    std::set<uint32_t> meshes, geometries, materials;
    for (const Instance& instance : scene.instances) meshes.insert(instance.mesh);
    Corrections corrections;
    for (const uint32_t mesh : meshes) {
        for (const auto& [geometry, material] : scene.meshes[mesh].parts) {
            geometries.insert(geometry);
            materials.insert(material);
            const bool has_colors = !scene.geometries[geometry].colors.empty();
            add_if(has_colors && !scene.materials[material].is_from_gltf, "vertex colours", corrections);
        }
    }
    for (const uint32_t material : materials) {
        add_for_material(scene.materials[material], view.trace, corrections);
        add_for_textures(scene, scene.materials[material], corrections);
    }
    const auto is_smooth = [&](uint32_t geometry) { return is_smooth_shaded(scene.geometries[geometry]); };
    add_if(std::ranges::any_of(geometries, is_smooth), "shadows on smooth-shaded meshes", corrections);
    add_if(scene.has_far_coordinates, "coordinates far from the origin", corrections);
    add_if(view.camera.near_distance > 0, "the camera's near plane", corrections);
    return corrections;
}

Corrections corrections_in_file(const std::filesystem::path& file, std::string_view bytes) {
    const std::string extension = extension_of(file);
    const auto mentions = [](std::string_view text, std::string_view part) { return text.find(part) != text.npos; };
    Corrections corrections;
    add_if(extension == ".3mf", "3MF files", corrections);
    add_if(extension == ".fbx", "FBX materials", corrections);
    if (extension == ".gltf" || extension == ".glb") {
        add_if(mentions(bytes, "KHR_node_visibility"), "hidden nodes", corrections);
        add_if(mentions(bytes, "KHR_animation_pointer"), "animated values", corrections);
    } else if (bytes.starts_with("v/1\x01")) {
        add_if(mentions(bytes, "chromaticities\0"sv) ||
                   exr_window(bytes, "dataWindow") != exr_window(bytes, "displayWindow"),
               "EXR headers", corrections);
    } else if (bytes.starts_with("\x89PNG")) {
        // The header's byte 24 is the number of bits. The scene cannot tell it for an environment map.
        add_if(bytes.substr(0, 25).ends_with('\x10'), wide_images, corrections);
    } else if (bytes.starts_with("#?")) {
        // An empty line ends the header, and the next line gives the order of the pixels.
        const std::string_view header = bytes.substr(0, bytes.find("\n\n"));
        const std::string_view order = bytes.substr(header.size(), 16);
        add_if(mentions(header, "EXPOSURE=") || mentions(header, "COLORCORR=") || mentions(header, "PRIMARIES=") ||
                   !mentions(order, "\n-Y ") || !mentions(order, " +X "),
               "Radiance headers", corrections);
    }
    return corrections;
}

}  // namespace rayscope
