#include "core/files.hpp"
#include "import/conventions.hpp"
#include "import/pbrt/statements.hpp"
#include "import/text.hpp"

namespace rayscope::import::pbrt {
namespace {

/// `period` is the size of the image in the texture's coordinates.
glm::mat3x2 mapping_of(const Parameters& given, float period) {
    return upward_uv_transform(vec2(given.number("udelta", 0), given.number("vdelta", 0)) / period,
                               vec2(given.number("uscale", 1), given.number("vscale", 1)) / period);
}

/// The name of one of pbrt's own spectra, or nothing if the parameter holds anything else.
std::optional<std::string> spectrum_name(const Parameter* parameter) {
    const bool is_name = parameter && parameter->type == "spectrum" && parameter->numbers.empty() &&
                         parameter->text().find('.') == std::string::npos;
    return is_name ? std::optional(parameter->text()) : std::nullopt;
}

}  // namespace

Paint Materials::paint_of(const Parameters& given, const std::string& name, const Paint& absent,
                          bool is_in_number_texture) {
    const Parameter* parameter = given.find(name);
    if (!parameter) return absent;
    if (const auto named = spectrum_name(parameter)) {
        if (const auto ior = ior_of_dielectric(*named)) return *ior;
        if (named->starts_with("metal-")) {
            const ComplexIor ior = surfaces_.metal(named->substr(6, named->rfind('-') - 6));
            return named->ends_with("-k") ? ior.extinction : ior.real;
        }
        translation_.approximate("spectrum", *named, "white");
        return 1;
    }
    if (parameter->type != "texture") return surfaces_.color(*parameter, false);
    static constexpr std::string_view numbers[] = {"alpha", "amount", "displacement", "scale"};
    const bool is_number = is_in_number_texture || name.ends_with("roughness") || find_name(numbers, name);
    for (const bool as_number : {is_number, !is_number}) {
        const auto& textures = as_number ? number_textures_ : color_textures_;
        if (const auto found = textures.find(parameter->text()); found != textures.end()) return found->second;
    }
    parameter->place.fail("no texture is called \"{}\"", printable(parameter->text()));
}

vec3 Materials::color_of(const Parameters& given, const std::string& name, vec3 absent) {
    return surfaces_.constant(paint_of(given, name, absent), '"' + name + '"');
}

vec3 Materials::light_of(const Parameters& given, const std::string& name) {
    const Parameter* parameter = given.find(name);
    const float scale = given.number("scale", 1);
    if (!parameter || parameter->type == "rgb" || spectrum_name(parameter))
        return scale * color_of(given, name, vec3(1));
    const vec3 color = surfaces_.color(*parameter, true);
    return luminance_of(color) > 0 ? scale * color / luminance_of(color) : vec3(0);
}

Paint Materials::translate_texture(const Statement& statement, bool is_number) {
    const Parameters& given = statement.parameters;
    const auto part = [&](const char* name, float absent) { return paint_of(given, name, absent, is_number); };
    const std::string& type = statement.texts[2];
    if (const std::string mapping = given.text("mapping", "uv"); mapping != "uv")
        translation_.approximate("mapping", mapping, "the shape's UVs");
    if (type == "constant") return part("value", 1);
    if (type == "scale") return surfaces_.product(part("tex", 1), part("scale", 1));
    if (type == "imagemap") {
        const Parameter& file = statement.require("filename");
        Paint paint = surfaces_.bitmap(file);
        const std::string wrap = given.text("wrap", "repeat");
        if (wrap != "repeat" && wrap != "clamp") translation_.approximate("wrap mode", wrap, "clamping");
        paint.texture->wrap_u = paint.texture->wrap_v = wrap == "repeat" ? Wrap::repeat : Wrap::clamp;
        paint.texture->nearest = given.text("filter") == "point";
        paint.texture->transform = mapping_of(given, 1);
        paint.is_srgb = given.text("encoding") != "linear" || extension_of(file.text()) != ".png";
        paint.prefers_alpha = is_number;
        paint.factor *= given.number("scale", 1);
        given.ignore({"maxanisotropy"});
        return given.flag("invert", false) ? surfaces_.inverted(paint) : paint;
    }
    if (type == "checkerboard") {
        if (given.integer("dimension", 2, 2, 3) == 3)
            translation_.approximate("texture", "checkerboard", "one in two dimensions");
        Paint paint = surfaces_.checkerboard(part("tex2", 0), part("tex1", 1));
        paint.texture->transform = mapping_of(given, 2);
        return paint;
    }
    if (type == "mix") {
        // One of the three may be a texture.
        std::array parts{part("tex1", 0), part("tex2", 1), part("amount", 0.5f)};
        const size_t varying = parts[2].texture ? 2 : parts[1].texture ? 1 : 0;
        std::array<vec3, 3> fixed{};
        std::string recipe = fmt::format("mix {}", varying);
        for (size_t i = 0; i < 3; ++i) {
            if (i != varying) fixed[i] = surfaces_.constant(parts[i], "a mix of several textures");
            recipe += fmt::format(" {} {} {}", fixed[i].r, fixed[i].g, fixed[i].b);
        }
        return surfaces_.mapped(parts[varying], recipe, [=](vec3 value) {
            std::array values = fixed;
            values[varying] = value;
            return glm::mix(values[0], values[1], values[2]);
        });
    }
    translation_.approximate("texture", type, "a mid grey");
    given.ignore_all();
    return 0.5f;
}

void Materials::add_texture(const Statement& statement) {
    const bool is_number = statement.texts[1] == "float";
    (is_number ? number_textures_ : color_textures_)[statement.texts[0]] = translate_texture(statement, is_number);
    statement.warn_of_unused(translation_.scene, "texture", statement.texts[2]);
}

float Materials::ior_of(const Parameters& given, float absent) {
    return color_of(given, "eta", vec3(absent)).g;
}

Material Materials::roughened(Material material, const Parameters& given, const std::string& prefix) {
    const Paint both = paint_of(given, prefix + "roughness", 0);
    const auto alpha = [&](const char* name) {
        const Paint roughness = paint_of(given, prefix + name, both);
        return given.flag("remaproughness", true)
                   ? surfaces_.mapped(roughness, "root", [](vec3 value) { return glm::sqrt(glm::max(value, 0.0f)); })
                   : roughness;
    };
    surfaces_.roughen(material, alpha("uroughness"), alpha("vroughness"));
    return material;
}

Material Materials::conductor(const Parameters& given, const std::string& prefix) {
    if (given.find("reflectance")) {
        Material material{.metallic = 1, .single_scattering = true};
        surfaces_.paint(material, TextureSlot::base_color, paint_of(given, "reflectance", 1));
        translation_.approximate("conductor's parameter", "reflectance", "Schlick's formula");
        return roughened(material, given, prefix);
    }
    const ComplexIor copper = surfaces_.metal("Cu");
    return roughened(
        surfaces_.conductor(
            {color_of(given, prefix + "eta", copper.real), color_of(given, prefix + "k", copper.extinction)}, 1),
        given, prefix);
}

Material Materials::subsurface(const Parameters& given) {
    translation_.approximate("material", "subsurface", "a random walk");
    Paint color = paint_of(given, "reflectance", 1);
    vec3 radius = given.number("scale", 1) * color_of(given, "mfp", vec3(1));
    if (!given.find("reflectance")) {
        const vec3 scattering = (1 - given.number("g", 0)) * color_of(given, "sigma_s", {2.55f, 3.21f, 3.77f});
        const vec3 extinction = scattering + color_of(given, "sigma_a", {0.0011f, 0.0024f, 0.014f});
        // This is van de Hulst's formula for the reflectance of a deep medium.
        const vec3 s = glm::sqrt(1.0f - scattering / extinction);
        color = (1.0f - s) * (1.0f - 0.139f * s) / (1.0f + 1.17f * s);
        radius = 1.0f / (given.number("scale", 1) * extinction);
    }
    Material material = roughened(surfaces_.plastic(ior_of(given, 1.33f), color, false), given);
    material.subsurface = 1;
    material.subsurface_radius = radius;
    return material;
}

Material Materials::translate_base(const std::string& type, const Statement& statement) {
    const Parameters& given = statement.parameters;
    if (type == "interface" || type == "none" || type.empty()) return {.volume = true};
    if (type == "diffuse") return surfaces_.diffuse(paint_of(given, "reflectance", 0.5f));
    if (type == "conductor") return conductor(given, "");
    if (type == "dielectric") return roughened(surfaces_.dielectric(ior_of(given, 1.5f), 1), given);
    if (type == "thindielectric") return surfaces_.thin_dielectric(ior_of(given, 1.5f), 1);
    if (type == "subsurface") return subsurface(given);
    if (type == "diffusetransmission") {
        const float scale = given.number("scale", 1);
        return surfaces_.translucent(surfaces_.product(paint_of(given, "reflectance", 0.25f), scale),
                                     surfaces_.product(paint_of(given, "transmittance", 0.25f), scale));
    }
    given.ignore({"maxdepth", "nsamples"});
    if (type == "coateddiffuse") {
        translation_.approximate("material", type, "a varnished one, whose coat absorbs nothing");
        given.ignore({"thickness"});
        return roughened(surfaces_.plastic(ior_of(given, 1.5f), paint_of(given, "reflectance", 0.5f), true), given);
    }
    if (type == "coatedconductor") {
        translation_.approximate("material", type, "a conductor with a clear coat");
        Material material = conductor(given, "conductor.");
        material.clearcoat = 1;
        material.clearcoat_roughness = roughened({}, given, "interface.").roughness;
        given.ignore({"thickness", "interface.eta"});
        return material;
    }
    if (type == "mix") {
        const Parameter& parts = statement.require("materials");
        if (parts.texts.size() != 2) parts.place.fail("\"materials\" needs two names");
        return surfaces_.blend(named(parts.texts[0]), named(parts.texts[1]), paint_of(given, "amount", 0.5f));
    }
    translation_.approximate("material", type, "a diffuse one");
    given.ignore_all();
    return surfaces_.diffuse(paint_of(given, "reflectance", paint_of(given, "Kd", 0.5f)));
}

Material Materials::translate(const std::string& type, const Statement& statement) {
    const Parameters& given = statement.parameters;
    Material material = translate_base(type, statement);
    material.name = type;
    if (given.find("displacement")) surfaces_.bump(material, paint_of(given, "displacement", 0));
    if (const Parameter* file = given.find("normalmap"))
        material.texture(TextureSlot::normal) = surfaces_.bitmap(*file).texture;
    statement.warn_of_unused(translation_.scene, "material", type);
    return material;
}

void Materials::add_named(const Statement& statement) {
    Material material = translate(statement.require("type").text(), statement);
    material.name = statement.texts[0];
    materials_[statement.texts[0]] = std::move(material);
}

const Material& Materials::named(const std::string& name) const {
    const auto found = materials_.find(name);
    if (found == materials_.end()) throw Error("no material is called \"{}\"", printable(name));
    return found->second;
}

}  // namespace rayscope::import::pbrt
