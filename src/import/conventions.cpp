#include "import/conventions.hpp"

namespace rayscope::import {
namespace {

/// An opacity map is either a grey image or an image with alpha. This gives both kinds their opacity in the alpha
/// channel.
TextureImage move_opacity_to_alpha(const TextureImage& image) {
    if (image.has_alpha()) return image;
    return image.generate([&](int x, int y) { return vec4(1, 1, 1, std::min(image.at(x, y).r, 1.0f)); });
}

/// Exporters often declare a normal map as a bump map. A normal map is recognised by its mean, which is near (0.5, 0.5,
/// 1).
bool is_normal_map(const TextureImage& image) {
    const auto mean_of = []<class Pixel>(const Image<Pixel>& stored) {
        glm::dvec3 sum(0);
        for (const Pixel& pixel : stored.pixels) sum += glm::dvec3(pixel);
        return sum / (static_cast<double>(stored.pixels.size()) * full_scale<Pixel>);
    };
    const glm::dvec3 mean = std::visit(mean_of, image.pixels());
    return mean.b - std::max(mean.r, mean.g) > 0.15;
}

TextureImage bump_to_normals(const TextureImage& image) {
    if (is_normal_map(image)) return image;
    constexpr float white_height = 0.005f;  // the height of a white texel, as a fraction of the image's width
    const ivec2 size = image.size();
    const auto height = [&](int x, int y) {
        return image.at((x + size.x) % size.x, (y + size.y) % size.y).r * white_height * size.x;
    };
    return image.generate([&](int x, int y) {
        const glm::dvec3 normal(height(x - 1, y) - height(x + 1, y), height(x, y + 1) - height(x, y - 1), 2);
        return vec4(0.5 + 0.5 * glm::normalize(normal), 1);
    });
}

void convert_reflection(const PhongMaterial& phong, Material& material) {
    const bool physical = phong.roughness || phong.metallic;
    const float highlight = max_component(phong.specular.value_or(vec3(physical ? 1 : 0)));
    // This follows Blender, for which Ks 0.5 is an ordinary surface and Ns 1000 is perfectly smooth.
    material.specular = phong.illumination < 2 && !physical ? 0 : std::min(2 * highlight, 1.0f);
    if (phong.shininess) material.roughness = 1 - std::sqrt(std::clamp(*phong.shininess / 1000, 0.0f, 1.0f));
    if (phong.ior > 1.0f) material.ior = *phong.ior;

    const bool reflects = phong.illumination == 3 || phong.illumination == 5 || phong.illumination == 8;
    if (reflects && !physical && highlight >= 0.5f) {
        material.metallic = 1;
        if (max_component(material.base_color) < 0.05f) material.base_color = *phong.specular;
        if (!phong.shininess) material.roughness = 0;
    }
}

void convert_refraction(const PhongMaterial& phong, Material& material) {
    const vec3 filter = phong.filter.value_or(vec3(0));
    if (phong.roughness && phong.filter) {
        material.transmission = max_component(filter);
    } else if (phong.illumination == 6 || phong.illumination == 7) {
        material.transmission = 1;
        material.specular = 1;
        material.roughness = 0;
        material.opacity = 1;
        material.ior = phong.ior.value_or(material.ior);
        // Files disagree on whether the filter is the light that passes or the light that is lost, so only its hue is
        // used.
        material.base_color = max_component(filter) > 0 ? filter / max_component(filter) : vec3(1);
    }
    material.solid = material.transmission > 0;
}

void convert_textures(const PhongMaterial& phong, ImageTable& images, Material& material) {
    using enum TextureSlot;
    // Exporters write black as the colour when a map supplies it. That black must not show even if the map fails to
    // load.
    if (material.texture(base_color) && material.base_color == vec3(0)) material.base_color = Material().base_color;
    if (material.texture(emission) && !material.emits()) material.emission = vec3(1);
    if (auto& map = material.texture(opacity)) {
        if (material.opacity == 0) material.opacity = 1;
        if (map->channel == 0) {
            map->image = images.add_converted(map->image, "opacity", move_opacity_to_alpha);
            map->channel = 3;
        }
    }
    if (auto& map = material.texture(normal); phong.bump && !map) {
        map = phong.bump;
        map->image = images.add_converted(map->image, "normals", bump_to_normals);
    }
}

}  // namespace

void ColorRange::include(std::span<const vec4> colors) {
    for (const vec4& color : colors) {
        if (is_finite(color)) brightest_ = std::max(brightest_, max_component(color));
    }
}

void ColorRange::convert(std::span<vec4> colors) const {
    float white = max_white_;
    for (const float range : {65535.0f, 255.0f, 1.0f}) {
        // Interpolated or brightened colours can overshoot their range.
        if (brightest_ <= 2 * range && range >= min_white_) white = std::min(range, max_white_);
    }
    for (vec4& color : colors) color = from_srgb(glm::min(vec3(color) / white, 1.0f));
}

void convert_vertex_colors(std::span<Geometry> geometries, ColorRange range) {
    for (const Geometry& geometry : geometries) range.include(geometry.colors);
    for (Geometry& geometry : geometries) range.convert(geometry.colors);
}

Material convert_phong(const PhongMaterial& phong, ImageTable& images) {
    Material material = phong.direct;
    convert_reflection(phong, material);
    convert_refraction(phong, material);
    material.roughness = phong.roughness.value_or(material.roughness);
    material.metallic = phong.metallic.value_or(material.metallic);
    convert_textures(phong, images, material);
    if (material.opacity < 1 || material.texture(TextureSlot::opacity)) material.alpha_mode = AlphaMode::blend;
    return material;
}

void prefer_maps_to_numbers(Material& material) {
    using enum TextureSlot;
    if (material.texture(base_color)) material.base_color = vec3(1);
    if (material.texture(roughness)) material.roughness = 1;
    if (material.texture(metallic)) material.metallic = 1;
    if (material.texture(specular_color)) material.specular = 1;
    if (material.texture(sheen_color)) material.sheen_color = vec3(1);
}

}  // namespace rayscope::import
