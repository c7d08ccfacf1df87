#include "import/translation/surfaces.hpp"

#include "core/files.hpp"
#include "image/color.hpp"
#include "import/conventions.hpp"
#include "import/limits.hpp"
#include "import/text.hpp"

namespace rayscope::import::translation {
namespace {

std::string key_of(vec3 color) {
    return fmt::format("{} {} {}", color.r, color.g, color.b);
}

/// Reads the pairs of a .spd file.
std::vector<double> read_spectrum_file(const std::filesystem::path& path) {
    const std::string text = read_file(path);
    std::vector<double> samples;
    Lines lines(text);
    while (auto words = lines.next()) {
        while (!words->empty()) {
            const auto number = parse_number(words->next());
            if (!number) throw Error("{}:{}: a spectrum holds only numbers", path.string(), words->line());
            samples.push_back(*number);
        }
    }
    return samples;
}

}  // namespace

Paint Surfaces::bitmap(const Parameter& file) {
    Paint paint;
    file.place.in_errors([&] { paint.texture = Texture{images_.add_file(find_referenced(source_, file.text()))}; });
    return paint;
}

Paint Surfaces::checkerboard(const Paint& first, const Paint& second) {
    const auto square = [&](const Paint& paint) {
        return glm::clamp(constant(paint, "a checkerboard's square"), 0.0f, max_radiance);
    };
    const vec3 a = square(first), b = square(second);
    const auto make = [=] {
        FloatImage image(2, 2, vec4(a, 1));
        image.at(1, 0) = image.at(0, 1) = vec4(b, 1);
        repair_pixels(image);
        return TextureImage(std::move(image));
    };
    Paint paint;
    paint.texture = Texture{
        .image = images_.add("squares " + key_of(a) + " " + key_of(b), make), .nearest = true, .mipmaps = false};
    return paint;
}

Paint Surfaces::mapped(const Paint& paint, const std::string& recipe, const std::function<vec3(vec3)>& function) {
    if (!paint.texture) return function(paint.factor);
    const auto convert = [=, this](const TextureImage& image) {
        check_limit(computed_texels_ += uint64_t{1} * image.size().x * image.size().y, max_computed_texels,
                    "computed texels");
        const bool reads_alpha = paint.prefers_alpha && image.has_alpha(), decodes = paint.is_srgb && !image.is_float();
        FloatImage result(image.size().x, image.size().y);
        parallel_for(result.height, [&](int y) {
            for (int x = 0; x < result.width; ++x) {
                const vec4 texel = image.at(x, y);
                const vec3 value = reads_alpha ? vec3(texel.a) : decodes ? vec3(from_srgb(texel)) : vec3(texel);
                result.at(x, y) = {function(paint.factor * value), 1};
            }
        });
        repair_pixels(result);
        return TextureImage(std::move(result));
    };
    Paint result;
    result.texture = paint.texture;
    result.texture->image = images_.add_converted(
        paint.texture->image,
        fmt::format("{} of {} {} {}", recipe, key_of(paint.factor), paint.is_srgb, paint.prefers_alpha), convert);
    return result;
}

Paint Surfaces::product(const Paint& a, const Paint& b) {
    Paint result = a.texture ? a : b;
    result.factor *= constant(a.texture ? b : a, "the second factor of a product");
    return result;
}

vec3 Surfaces::constant(const Paint& paint, std::string_view parameter) {
    if (!paint.texture) return paint.factor;
    warn(scene_, "the texture of {} is approximated by a mid grey", parameter);
    return 0.5f * paint.factor;
}

/// The factor stays outside the texture, since it may be negative.
Paint Surfaces::as_number(const Paint& paint) {
    Paint plain = paint;
    plain.factor = vec3(1);
    Paint result =
        paint.texture ? mapped(plain, "luminance", [](vec3 color) { return vec3(luminance_of(color)); }) : plain;
    result.factor =
        vec3(paint.factor.r == paint.factor.g && paint.factor.g == paint.factor.b ? paint.factor.r
                                                                                  : luminance_of(paint.factor));
    return result;
}

Paint Surfaces::inverted(const Paint& paint) {
    return mapped(paint, "inverse", [](vec3 value) { return 1.0f - value; });
}

void Surfaces::paint(Material& material, TextureSlot slot, const Paint& paint) {
    const std::string_view name = texture_slot_names[static_cast<size_t>(slot)];
    // The factor of a reflectance is limited to 1, but its product with a texture need not be.
    const bool is_plain = paint.is_srgb && (slot == TextureSlot::emission || max_component(paint.factor) <= 1);
    const Paint stored = !holds_color(slot) ? as_number(paint)
                         : is_plain         ? paint
                                            : mapped(paint, "linear", std::identity());
    material.texture(slot) = stored.texture;
    if (holds_color(slot)) {
        material.*std::ranges::find(material_colors, name, &MaterialField<vec3>::name)->member = stored.factor;
    } else {
        material.*std::ranges::find(material_numbers, name, &MaterialField<float>::name)->member = stored.factor.r;
    }
}

vec3 Surfaces::color(const Parameter& parameter, bool is_light) {
    if (parameter.type == "blackbody") return blackbody_radiance(parameter.exactly(1)[0]);
    if (parameter.numbers.size() == 1) return vec3(static_cast<float>(parameter.numbers[0]));
    if (parameter.type != "spectrum") {
        const auto numbers = parameter.exactly(3);
        return {numbers[0], numbers[1], numbers[2]};
    }
    warn(scene_, "spectra are approximated by RGB");
    vec3 result(0);
    parameter.place.in_errors([&] {
        std::vector<double> samples = parameter.numbers;
        if (samples.empty())
            samples = read_spectrum_file(scene_.files.emplace_back(follow_reference(source_, parameter.text())));
        result = is_light ? radiance_of_spectrum(samples) : reflectance_of_spectrum(samples);
    });
    return result;
}

Material Surfaces::diffuse(const Paint& reflectance) {
    Material material{.specular = 0};
    paint(material, TextureSlot::base_color, reflectance);
    return material;
}

Material Surfaces::conductor(ComplexIor ior, const Paint& tint) {
    Material material{.metallic = 1,
                      .roughness = 0,
                      .metal_ior = ior.real,
                      .metal_extinction = glm::max(ior.extinction, 1e-6f),
                      .single_scattering = true};
    paint(material, TextureSlot::base_color, tint);
    return material;
}

Material Surfaces::dielectric(float ior, const Paint& tint) {
    Material material{
        .roughness = 0, .ior = ior, .transmission = 1, .solid = true, .single_scattering = true, .relative_ior = true};
    paint(material, TextureSlot::base_color, tint);
    return material;
}

Material Surfaces::thin_dielectric(float ior, const Paint& tint) {
    warn(scene_, "the two faces of a thin dielectric are approximated by one that reflects as much head-on");
    const float one_face = std::pow((ior - 1) / (ior + 1), 2.0f), root = std::sqrt(2 * one_face / (1 + one_face));
    Material material{.roughness = 0, .ior = (1 + root) / (1 - root), .transmission = 1, .exact_fresnel = true};
    paint(material, TextureSlot::base_color, tint);
    return material;
}

Material Surfaces::plastic(float ior, const Paint& color, bool is_varnished) {
    Material material{
        .roughness = 0, .ior = ior, .single_scattering = true, .exact_fresnel = true, .varnished = is_varnished};
    paint(material, TextureSlot::base_color, color);
    return material;
}

/// Each side gets a share of the light, and a colour that makes up for that share.
Material Surfaces::translucent(const Paint& reflectance, const Paint& transmittance) {
    const float reflected = max_component(reflectance.factor), passed = max_component(transmittance.factor);
    const float share = passed > 0 ? passed / (reflected + passed) : 0;
    const bool may_gain = reflected + passed > 1 && (reflectance.texture || transmittance.texture);
    Material material = diffuse(product(reflectance, share < 1 ? 1 / (1 - share) : 1));
    if (may_gain) warn(scene_, "a textured translucent material is limited to its share of the light on each side");
    material.diffuse_transmission = share;
    paint(material, TextureSlot::diffuse_transmission_color, product(transmittance, share > 0 ? 1 / share : 1));
    return material;
}

ComplexIor Surfaces::metal(const std::string& formula) {
    if (const auto known = ior_of_metal(formula)) return *known;
    warn(scene_, "the metal \"{}\" is approximated by aluminium", printable(formula));
    return *ior_of_metal("Al");
}

void Surfaces::roughen(Material& material, const Paint& along, const Paint& across) {
    const auto root = [](vec3 alpha) { return glm::sqrt(glm::max(alpha, 0.0f)); };
    if (along.texture || across.texture) {
        if (along.texture != across.texture)
            warn(scene_, "an anisotropic roughness with a texture is approximated by an isotropic one");
        return paint(material, TextureSlot::roughness, mapped(along.texture ? along : across, "root", root));
    }
    const auto [low, high] =
        std::minmax({std::clamp(along.factor.r, 0.0f, 1.0f), std::clamp(across.factor.r, 0.0f, 1.0f)});
    material.roughness = std::sqrt(low);
    if (high == low) return;
    if (material.bounds_solid()) {
        warn(scene_, "anisotropic glass is approximated by isotropic glass");
        material.roughness = std::sqrt(std::sqrt(low * high));
        return;
    }
    material.anisotropy = std::sqrt((high - low) / (1 - low));
    material.anisotropy_rotation = across.factor.r > along.factor.r ? pi / 2 : 0;
}

void Surfaces::bump(Material& material, const Paint& height) {
    const Paint number = as_number(height);
    material.texture(TextureSlot::bump) = number.texture;
    material.bump_height = number.factor.r;
}

void Surfaces::mask(Material& material, const Paint& opacity) {
    if (!opacity.texture && min_component(opacity.factor) >= 1) return;
    paint(material, TextureSlot::opacity, opacity);
    material.alpha_mode = AlphaMode::blend;
}

Material Surfaces::blend(Material first, Material second, Paint share) {
    // Only the first material can hold a medium or be transparent, and only the second can be a blend itself.
    if (first.volume || (!second.volume && (first.blend_with || (second.bounds_solid() && !second.blend_with)))) {
        std::swap(first, second);
        share = inverted(share);
    }
    if (second.volume) {
        mask(first, inverted(share));
        return first;
    }
    if (first.blend_with)
        warn(scene_, "a blend of two blends is approximated by leaving one of their four materials out");
    if (second.alpha_mode != AlphaMode::opaque) warn(scene_, "the opacity of a blend's second material is left out");
    first.blend_with = add(second);
    paint(first, TextureSlot::blend, share);
    return first;
}

uint32_t Surfaces::add(const Material& material) {
    const auto& map = material.texture(TextureSlot::base_color);
    std::string key = fmt::format("{} {} {} {} {}", material.name, key_of(material.base_color),
                                  key_of(material.emission), material.roughness, map ? map->image : 0);
    // A file may have thousands that differ only in something else, so not all of them are compared.
    constexpr int max_comparisons = 16;
    auto [other, end] = added_.equal_range(key);
    for (int i = 0; other != end && i < max_comparisons; ++i) {
        if (scene_.materials[(--end)->second] == material) return end->second;
    }
    check_limit(scene_.materials.size() + 1, max_materials, "materials");
    scene_.materials.push_back(material);
    return added_.emplace(std::move(key), scene_.materials.size() - 1)->second;
}

}  // namespace rayscope::import::translation
