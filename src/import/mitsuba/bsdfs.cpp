#include "import/mitsuba/plugins.hpp"
#include "import/text.hpp"
#include "import/transforms.hpp"

namespace rayscope::import::mitsuba {
namespace {

float ior_of(const Plugin& bsdf, const std::string& name, const char* absent) {
    const Parameter* given = bsdf.parameters.find(name);
    if (!given) return *ior_of_dielectric(absent);
    const auto ior =
        given->texts.empty() ? given->exactly(1)[0] : ior_of_dielectric(lower_case(given->text())).value_or(0);
    if (!(ior > 0)) given->place.fail("\"{}\" must be above 0, or the name of a known material", name);
    return ior;
}

float relative_ior(const Plugin& bsdf, const char* usual_inside) {
    return ior_of(bsdf, "int_ior", usual_inside) / ior_of(bsdf, "ext_ior", "air");
}

Wrap wrap_of(const std::string& mode) {
    return mode == "repeat" ? Wrap::repeat : mode == "mirror" ? Wrap::mirror : Wrap::clamp;
}

glm::mat3x2 uv_transform_of(const Plugin& texture) {
    const Parameters& given = texture.parameters;
    const mat4 matrix = texture.transform("to_uv");
    const vec2 scale = given.number("uvscale", 1) * vec2(given.number("uscale", 1), given.number("vscale", 1));
    const vec2 offset(given.number("uoffset", 0), given.number("voffset", 0));
    return {scale * vec2(matrix[0]), scale * vec2(matrix[1]), vec2(matrix[3]) + offset};
}

std::vector<const Plugin*> nested_bsdfs(const Plugin& bsdf, size_t needed) {
    std::vector<const Plugin*> nested = bsdf.all_of_kind("bsdf");
    if (nested.size() < needed)
        bsdf.place.fail("the bsdf \"{}\" needs {} inside it", bsdf.type, needed == 1 ? "a bsdf" : "two bsdfs");
    return nested;
}

}  // namespace

Paint Bsdfs::paint_of(const Plugin& owner, const std::string& name, const Paint& absent, bool is_light) {
    if (const Plugin* texture = owner.named(name)) return texture_of(*texture);
    const Parameter* given = owner.parameters.find(name);
    return given ? Paint(surfaces_.color(*given, is_light)) : absent;
}

vec3 Bsdfs::color_of(const Plugin& owner, const std::string& name, vec3 absent, bool is_light) {
    return surfaces_.constant(paint_of(owner, name, absent, is_light), '"' + name + '"');
}

const Paint& Bsdfs::texture_of(const Plugin& texture) {
    if (const auto known = textures_.find(&texture); known != textures_.end()) return known->second;
    const Paint& paint = textures_.emplace(&texture, translate_texture(texture)).first->second;
    texture.warn_of_unused(translation_.scene);
    return paint;
}

Paint Bsdfs::translate_texture(const Plugin& texture) {
    const Parameters& given = texture.parameters;
    const std::string& type = texture.type;
    if (type == "bitmap") {
        Paint paint = surfaces_.bitmap(texture.require("filename"));
        const std::string wrap = given.text("wrap_mode", "repeat");
        paint.texture->wrap_u = wrap_of(given.text("wrap_mode_u", wrap));
        paint.texture->wrap_v = wrap_of(given.text("wrap_mode_v", wrap));
        paint.texture->nearest = given.text("filter_type") == "nearest";
        paint.texture->transform = uv_transform_of(texture);
        paint.is_srgb = !given.flag("raw", false) && given.number("gamma", 0) != 1;
        paint.prefers_alpha = given.text("channel") == "a";
        given.ignore({"max_anisotropy", "cache", "accel", "format"});
        return paint;
    }
    if (type == "checkerboard") {
        Paint paint = surfaces_.checkerboard(paint_of(texture, "color0", 0.4f), paint_of(texture, "color1", 0.2f));
        paint.texture->transform = uv_transform_of(texture);
        return paint;
    }
    if (const Plugin* nested = texture.of_kind("texture"); type == "scale" && nested)
        return surfaces_.product(texture_of(*nested), color_of(texture, "scale", vec3(1)));
    if (type == "uniform" || type == "constvolume") return paint_of(texture, "value", 1);
    if (type == "srgb") return paint_of(texture, "color", 1);
    if (type == "d65") return surfaces_.product(paint_of(texture, "color", 1), given.number("scale", 1));
    if (type == "blackbody") return blackbody_radiance(given.number("temperature", 0));
    translation_.approximate(printable(texture.kind), type, "a mid grey");
    given.ignore_all();
    return 0.5f;
}

Material Bsdfs::roughened(Material material, const Plugin& bsdf) {
    if (!bsdf.type.starts_with("rough")) return material;
    const std::string distribution = lower_case(bsdf.parameters.text("distribution", "beckmann"));
    if (distribution != "ggx" && distribution != "beckmann")
        translation_.approximate("distribution", distribution, "Beckmann's");
    material.beckmann = distribution != "ggx";
    const Paint alpha = paint_of(bsdf, "alpha", 0.1f);
    surfaces_.roughen(material, paint_of(bsdf, "alpha_u", alpha), paint_of(bsdf, "alpha_v", alpha));
    bsdf.parameters.ignore({"sample_visible"});
    return material;
}

Material Bsdfs::translate_principled(const Plugin& bsdf) {
    using enum TextureSlot;
    translation_.approximate("bsdf", bsdf.type, "glTF's material");
    const Parameters& given = bsdf.parameters;
    const auto number = [&](const char* name, float absent) { return color_of(bsdf, name, vec3(absent)).r; };
    const float root = std::sqrt(0.08f * std::max(number("specular", 0.5f), 0.0f));
    Material material{.ior = given.number("eta", (1 + root) / (1 - root)),
                      .solid = bsdf.type == "principled",
                      .single_scattering = true,
                      .relative_ior = bsdf.type == "principled"};
    surfaces_.paint(material, base_color, paint_of(bsdf, "base_color", 0.5f));
    surfaces_.paint(material, roughness, paint_of(bsdf, "roughness", 0.5f));
    surfaces_.paint(material, metallic, paint_of(bsdf, "metallic", 0));
    surfaces_.paint(material, transmission, paint_of(bsdf, "spec_trans", 0));
    surfaces_.paint(material, clearcoat, surfaces_.product(paint_of(bsdf, "clearcoat", 0), 0.25f));
    material.clearcoat_roughness = std::sqrt(glm::mix(0.1f, 0.001f, number("clearcoat_gloss", 0)));
    material.diffuse_transmission = number("diff_trans", 0) / 2;
    material.sheen_color = vec3(0.25f * number("sheen", 0));
    material.sheen_roughness = 0.5f;
    if (const float stretch = std::sqrt(1 - 0.9f * number("anisotropic", 0));
        stretch < 1 && !material.texture(roughness))
        surfaces_.roughen(material, material.roughness * material.roughness / stretch,
                          material.roughness * material.roughness * stretch);
    given.ignore_all();
    return material;
}

/// The BSDFs that hold others.
std::optional<Material> Bsdfs::translate_layered(const Plugin& bsdf) {
    const std::string& type = bsdf.type;
    if (type == "blendbsdf" || type == "mixturebsdf") {
        const auto parts = nested_bsdfs(bsdf, 2);
        if (type == "mixturebsdf") translation_.approximate("bsdf", type, "equal parts of its first two");
        bsdf.parameters.ignore({"weights"});
        return surfaces_.blend(material_of(*parts[0]), material_of(*parts[1]), paint_of(bsdf, "weight", 0.5f));
    }
    static constexpr std::string_view wrappers[] = {"twosided",  "mask",    "bumpmap",
                                                    "normalmap", "coating", "roughcoating"};
    if (!find_name(wrappers, type)) return std::nullopt;
    const auto nested = nested_bsdfs(bsdf, 1);
    if (nested.size() > 1) translation_.approximate("bsdf", type, "its first bsdf on both sides");
    Material material = material_of(*nested[0]);
    const Plugin* map = bsdf.of_kind("texture");
    if (type == "mask") surfaces_.mask(material, paint_of(bsdf, "opacity", 0.5f));
    if (type == "bumpmap" && map)
        surfaces_.bump(material, surfaces_.product(texture_of(*map), bsdf.parameters.number("scale", 1)));
    if (type == "normalmap" && map) {
        // Green points along V, which runs down the image.
        Paint normals = texture_of(*map);
        normals.is_srgb = false;
        material.texture(TextureSlot::normal) =
            surfaces_.mapped(normals, "green up", [](vec3 texel) { return vec3(texel.r, 1 - texel.g, texel.b); })
                .texture;
    }
    if (type.ends_with("coating")) {
        translation_.approximate("bsdf", type, "a clear coat");
        material.clearcoat = 1;
        material.clearcoat_roughness = roughened({.roughness = 0}, bsdf).roughness;
        bsdf.parameters.ignore_all();
    }
    return material;
}

Material Bsdfs::translate(const Plugin& bsdf) {
    using enum TextureSlot;
    if (auto layered = translate_layered(bsdf)) return *layered;
    const Parameters& given = bsdf.parameters;
    const std::string& type = bsdf.type;
    if (type == "null") return {.volume = true};
    if (type == "diffuse")
        return surfaces_.diffuse(paint_of(bsdf, "reflectance", paint_of(bsdf, "diffuse_reflectance", 0.5f)));
    if (type == "difftrans") return surfaces_.translucent(0, paint_of(bsdf, "transmittance", 0.5f));
    if (type == "principled" || type == "principledthin") return translate_principled(bsdf);
    const Paint highlight = paint_of(bsdf, "specular_reflectance", 1);
    if (type == "conductor" || type == "roughconductor") {
        const ComplexIor named = surfaces_.metal(given.text("material", is_old_ ? "Cu" : "none"));
        const float outside = ior_of(bsdf, "ext_eta", "vacuum");
        const ComplexIor ior{color_of(bsdf, "eta", named.real) / outside,
                             color_of(bsdf, "k", named.extinction) / outside};
        return roughened(surfaces_.conductor(ior, highlight), bsdf);
    }
    if (highlight.texture || highlight.factor != vec3(1))
        warn(translation_.scene, "the \"specular_reflectance\" of the bsdf \"{}\" is left out", printable(type));
    if (type == "dielectric" || type == "roughdielectric")
        return roughened(surfaces_.dielectric(relative_ior(bsdf, "bk7"), paint_of(bsdf, "specular_transmittance", 1)),
                         bsdf);
    if (type == "thindielectric")
        return surfaces_.thin_dielectric(relative_ior(bsdf, "bk7"), paint_of(bsdf, "specular_transmittance", 1));
    if (type == "plastic" || type == "roughplastic")
        return roughened(surfaces_.plastic(relative_ior(bsdf, "polypropylene"),
                                           paint_of(bsdf, "diffuse_reflectance", 0.5f), given.flag("nonlinear", false)),
                         bsdf);
    translation_.approximate("bsdf", type, "a diffuse one");
    given.ignore_all();
    return surfaces_.diffuse(paint_of(bsdf, "reflectance", paint_of(bsdf, "diffuse_reflectance", 0.5f)));
}

const Material& Bsdfs::material_of(const Plugin& bsdf) {
    if (const auto known = materials_.find(&bsdf); known != materials_.end()) return known->second;
    Material material;
    bsdf.place.in_errors([&] { material = translate(bsdf); });
    bsdf.warn_of_unused(translation_.scene);
    if (!bsdf.id.empty() || material.name.empty()) material.name = bsdf.id.empty() ? bsdf.type : bsdf.id;
    return materials_.emplace(&bsdf, std::move(material)).first->second;
}

}  // namespace rayscope::import::mitsuba
