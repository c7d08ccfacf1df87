// Estimates how much light each emitting triangle gives, and in which direction.

#include "core/parallel.hpp"
#include "render/pack/lights.hpp"

namespace rayscope {
namespace {

int texel_along(float coordinate, Wrap wrap, int size) {
    if (wrap == Wrap::mirror) coordinate = 2 * std::abs(0.5f * coordinate - std::round(0.5f * coordinate));
    if (wrap == Wrap::repeat) coordinate = glm::fract(coordinate);
    return coordinate > 0 ? std::min(static_cast<int>(std::min(coordinate, 1.0f) * size), size - 1) : 0;
}

/// Estimates the mean of an emission texture over a triangle. If the estimate misses a bright texel and is 0, the
/// triangle is never sampled as a light, but BSDF sampling still finds it and gives it the full weight.
vec3 mean_color(const TextureImage& image, const Texture& texture, const SceneArrays& arrays, gpu::Triangle triangle) {
    glm::mat3x2 uvs;
    for (int corner = 0; corner < 3; ++corner) {
        const uint32_t vertex = triangle.vertex[corner];
        const bool second_set = texture.uv_set == 1 && !arrays.vertex_extras.host.empty();
        uvs[corner] = texture.transform *
                      vec3(second_set ? arrays.vertex_extras.host[vertex].uv : arrays.vertices.host[vertex].uv, 1);
    }
    const ivec2 size = image.size();
    const float texels = std::abs(glm::determinant(glm::mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]))) * size.x * size.y;
    const int count = texels > 8 ? static_cast<int>(std::min(texels, 1024.0f)) : 8;
    vec3 sum(0);
    for (int i = 0; i < count; ++i) {
        const float root = std::sqrt((static_cast<float>(i) + 0.5f) / count);
        const float across = glm::fract(static_cast<float>(i) * std::numbers::phi_v<float>);
        const vec2 uv = uvs * vec3(1 - root, root * across, root * (1 - across));
        const vec3 code =
            image.at(texel_along(uv.x, texture.wrap_u, size.x), texel_along(uv.y, texture.wrap_v, size.y));
        sum += image.is_float() ? code : code * code;
    }
    return sum / static_cast<float>(count);
}

LightBounds bounds_of_triangle(const Scene& scene, const SceneArrays& arrays, uint32_t index) {
    const gpu::Triangle triangle = arrays.triangles.host[index];
    const Material& material = scene.materials[triangle.material];
    LightBounds light{.child = LIGHT_LEAF | index, .rank_index = index};
    glm::dmat3 corners;
    for (int corner = 0; corner < 3; ++corner) {
        corners[corner] = arrays.vertices.host[triangle.vertex[corner]].position;
        light.box.grow(corners[corner]);
    }
    const glm::dvec3 across = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
    const double doubled_area = glm::length(across);
    if (doubled_area == 0) return light;

    vec3 radiance = material.emission;
    if (const auto& texture = material.texture(TextureSlot::emission)) {
        radiance *= mean_color(scene.images[texture->image], *texture, arrays, triangle);
    }
    light.intensity = static_cast<float>(0.5 * doubled_area * mean_component(radiance));
    if (!material.double_sided) light.axis = across / doubled_area;
    return light;
}

}  // namespace

Emitters find_emitters(const Scene& scene, const GeometryLayout& layout, const SceneArrays& arrays) {
    Emitters emitters{.triangles = layout.emitting_triangles()};
    std::vector<LightBounds> lights(emitters.triangles);
    parallel_chunks(lights.size(), 1024, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) lights[i] = bounds_of_triangle(scene, arrays, i);
    });
    emitters.groups.resize(layout.group_count);
    emitters.boxes.resize(layout.group_count);
    for (size_t part = 0; part < layout.emitting_parts; ++part) {
        const uint32_t group = layout.parts[part].group;
        for (size_t i = 2 * layout.offsets[part].pair; i < 2 * layout.offsets[part + 1].pair; ++i) {
            if (lights[i].intensity > 0) emitters.groups[group].push_back(lights[i]);
        }
        for (size_t i = layout.offsets[part].vertex; i < layout.offsets[part + 1].vertex; ++i) {
            emitters.boxes[group].grow(arrays.vertices.host[i].position);
        }
    }
    return emitters;
}

Box box_of_emitters(const Emitters& emitters, std::span<const Placement> placements) {
    Box box = emitters.boxes[0];
    for (const Placement& placement : placements)
        box.grow(transform_box(placement.transform, emitters.boxes[placement.group]));
    if (box.empty()) return {vec3(0), vec3(0)};
    const float margin = 1e-4f * max_component(glm::max(-box.min, box.max));
    return {box.min - margin, box.max + margin};
}

}  // namespace rayscope
