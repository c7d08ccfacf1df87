#include "import/gltf/document.hpp"
#include "import/gltf/meshes.hpp"
#include "import/gltf/pointers.hpp"
#include "import/reader.hpp"
#include "import/transforms.hpp"

namespace rayscope::import::gltf {
namespace {

using enum TextureSlot;

constexpr int red = 0, green = 1, blue = 2, alpha = 3;

Wrap wrap_of(int mode) {
    if (mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) return Wrap::clamp;
    return mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::mirror : Wrap::repeat;
}

/// A textureInfo of glTF. tinygltf parses it into a struct in the core specification, but leaves it as JSON in
/// extensions.
struct TextureUse {
    template <class Info>
    TextureUse(const Info& info)
        : index(info.index), uv_set(info.texCoord), transform(extension(info, "KHR_texture_transform")) {}

    TextureUse(const Properties& info)
        : index(info.integer("index")),
          uv_set(info.integer("texCoord", 0)),
          transform(info.object("extensions").object("KHR_texture_transform")) {}

    int index;
    int uv_set;
    Properties transform;
};

class MaterialReader {
public:
    MaterialReader(const Document& document, const tinygltf::Material& source, ImageTable& images, Scene& scene)
        : document_(document), source_(source), images_(images), scene_(scene) {}

    Material read(const Pointers& pointers) {
        result_.name = source_.name;
        result_.double_sided = source_.doubleSided;
        result_.is_from_gltf = true;
        result_.unlit = static_cast<bool>(extension(source_, "KHR_materials_unlit"));
        read_alpha_mode();
        if (const Properties older = extension(source_, "KHR_materials_pbrSpecularGlossiness")) {
            read_specular_glossiness(older);
        } else {
            read_metallic_roughness();
            read_specular();
        }
        result_.normal_scale = static_cast<float>(source_.normalTexture.scale);
        set(normal, source_.normalTexture);
        read_emission(!pointers.empty());
        read_transmission();
        read_layers();
        animate_by(pointers, source_, result_);
        return result_;
    }

private:
    void read_alpha_mode() {
        static constexpr std::string_view modes[] = {"OPAQUE", "MASK", "BLEND"};
        const auto mode = find_name(modes, source_.alphaMode);
        if (!mode) throw Error("alphaMode is \"{}\", and must be {}", source_.alphaMode, list_names(modes));
        result_.alpha_mode = static_cast<AlphaMode>(*mode);
        result_.alpha_cutoff = static_cast<float>(source_.alphaCutoff);
    }

    void set_base_color(vec4 factor, const TextureUse& texture) {
        result_.base_color = factor;
        set(base_color, texture);
        if (result_.alpha_mode == AlphaMode::opaque) return;
        result_.opacity = factor.a;
        set(opacity, texture, alpha);
    }

    void read_metallic_roughness() {
        const tinygltf::PbrMetallicRoughness& pbr = source_.pbrMetallicRoughness;
        set_base_color(to_vector(pbr.baseColorFactor, vec4(1), "baseColorFactor"), pbr.baseColorTexture);
        result_.metallic = static_cast<float>(pbr.metallicFactor);
        result_.roughness = static_cast<float>(pbr.roughnessFactor);
        set(roughness, pbr.metallicRoughnessTexture, green);
        set(metallic, pbr.metallicRoughnessTexture, blue);
    }

    /// Converts the specular-glossiness model in the way that the KHR_materials_specular specification describes.
    void read_specular_glossiness(const Properties& pbr) {
        set_base_color(pbr.vector("diffuseFactor", vec4(1)), pbr.object("diffuseTexture"));
        result_.ior = 0;
        result_.specular_color = pbr.vector("specularFactor", vec3(1));
        const float glossiness = std::clamp(pbr.number("glossinessFactor", 1), 0.0f, 1.0f);
        result_.roughness = 1 - glossiness;
        set(specular_color, pbr.object("specularGlossinessTexture"));

        auto& baked = result_.texture(roughness) = result_.texture(specular_color);
        if (!baked) return;
        result_.roughness = 1;
        const auto to_roughness = [=](const TextureImage& image) {
            return image.generate([&](int x, int y) { return vec4(vec3(1 - glossiness * image.at(x, y).a), 1); });
        };
        baked->image = images_.add_converted(baked->image, fmt::format("gloss {}", glossiness), to_roughness);
    }

    void read_specular() {
        result_.ior = extension(source_, "KHR_materials_ior").number("ior", result_.ior);
        const Properties layer = extension(source_, "KHR_materials_specular");
        result_.specular = layer.number("specularFactor", 1);
        result_.specular_color = layer.vector("specularColorFactor", vec3(1));
        set(specular, layer.object("specularTexture"), alpha);
        set(specular_color, layer.object("specularColorTexture"));
    }

    void read_emission(bool is_animated) {
        const float strength = extension(source_, "KHR_materials_emissive_strength").number("emissiveStrength", 1);
        result_.emission = strength * to_vector(source_.emissiveFactor, vec3(0), "emissiveFactor");
        if (result_.emits() || is_animated) set(emission, source_.emissiveTexture);
    }

    void read_transmission() {
        const Properties surface = extension(source_, "KHR_materials_transmission");
        result_.transmission = surface.number("transmissionFactor", 0);
        set(transmission, surface.object("transmissionTexture"));
        result_.dispersion = extension(source_, "KHR_materials_dispersion").number("dispersion", 0);
        const Properties diffuse = extension(source_, "KHR_materials_diffuse_transmission");
        result_.diffuse_transmission = diffuse.number("diffuseTransmissionFactor", 0);
        result_.diffuse_transmission_color = diffuse.vector("diffuseTransmissionColorFactor", vec3(1));
        set(diffuse_transmission, diffuse.object("diffuseTransmissionTexture"), alpha);
        set(diffuse_transmission_color, diffuse.object("diffuseTransmissionColorTexture"));
        const Properties volume = extension(source_, "KHR_materials_volume");
        result_.solid = volume.number("thicknessFactor", 0) > 0;
        result_.attenuation_color = volume.vector("attenuationColor", vec3(1));
        // Some exporters write 0 to mean no attenuation, although the extension forbids that value.
        if (const float distance = volume.number("attenuationDistance", 0); distance > 0) {
            result_.attenuation_distance = distance;
        }
    }

    void read_layers() {
        const Properties coat = extension(source_, "KHR_materials_clearcoat");
        result_.clearcoat = coat.number("clearcoatFactor", 0);
        result_.clearcoat_roughness = coat.number("clearcoatRoughnessFactor", 0);
        result_.clearcoat_normal_scale = coat.object("clearcoatNormalTexture").number("scale", 1);
        set(clearcoat, coat.object("clearcoatTexture"));
        set(clearcoat_roughness, coat.object("clearcoatRoughnessTexture"), green);
        set(clearcoat_normal, coat.object("clearcoatNormalTexture"));

        const Properties sheen = extension(source_, "KHR_materials_sheen");
        result_.sheen_color = sheen.vector("sheenColorFactor", vec3(0));
        result_.sheen_roughness = sheen.number("sheenRoughnessFactor", 0);
        set(sheen_color, sheen.object("sheenColorTexture"));
        set(sheen_roughness, sheen.object("sheenRoughnessTexture"), alpha);

        const Properties anisotropic = extension(source_, "KHR_materials_anisotropy");
        result_.anisotropy = anisotropic.number("anisotropyStrength", 0);
        result_.anisotropy_rotation = anisotropic.number("anisotropyRotation", 0);
        set(anisotropy, anisotropic.object("anisotropyTexture"));

        const Properties film = extension(source_, "KHR_materials_iridescence");
        result_.iridescence = film.number("iridescenceFactor", 0);
        result_.iridescence_ior = film.number("iridescenceIor", result_.iridescence_ior);
        result_.iridescence_min_thickness =
            film.number("iridescenceThicknessMinimum", result_.iridescence_min_thickness);
        result_.iridescence_max_thickness =
            film.number("iridescenceThicknessMaximum", result_.iridescence_max_thickness);
        set(iridescence, film.object("iridescenceTexture"));
        set(iridescence_thickness, film.object("iridescenceThicknessTexture"), green);
    }

    void set(TextureSlot slot, const TextureUse& use, int channel = red) {
        if (use.index < 0) return;
        const tinygltf::Texture& texture = element(document_.model.textures, use.index, "textures");
        const int image = extension(texture, "EXT_texture_webp").integer("source", texture.source);
        if (image < 0)
            return warn(scene_, "textures[{}] is left out: it has no image in a supported format", use.index);
        const int uv_set = use.transform.integer("texCoord", use.uv_set);
        if (uv_set != 0 && uv_set != 1) {
            return warn(scene_, "textures[{}] is left out: it uses TEXCOORD_{}, and only the first two sets are read",
                        use.index, uv_set);
        }
        element(document_.images, image, "images");
        const tinygltf::Sampler sampler =
            texture.sampler < 0 ? tinygltf::Sampler() : element(document_.model.samplers, texture.sampler, "samplers");
        result_.texture(slot) = Texture{
            .image = images_.add(std::to_string(image),
                                 [&document = document_, image] { return document.decode_image(image); }),
            .uv_set = uv_set,
            .channel = channel,
            .wrap_u = wrap_of(sampler.wrapS),
            .wrap_v = wrap_of(sampler.wrapT),
            .nearest = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST,
            .mipmaps = sampler.minFilter != TINYGLTF_TEXTURE_FILTER_NEAREST &&
                       sampler.minFilter != TINYGLTF_TEXTURE_FILTER_LINEAR,
            .transform = uv_transform(use.transform.vector("offset", vec2(0)), use.transform.number("rotation", 0),
                                      use.transform.vector("scale", vec2(1))),
        };
    }

    const Document& document_;
    const tinygltf::Material& source_;
    ImageTable& images_;
    Scene& scene_;
    Material result_;
};

}  // namespace

Material read_material(const Document& document, int index, const Clip& clip, ImageTable& images, Scene& scene) {
    if (index < 0)
        return {.name = "default", .base_color = vec3(1), .metallic = 1, .roughness = 1, .is_from_gltf = true};
    const tinygltf::Material& source = element(document.model.materials, index, "materials");
    try {
        return MaterialReader(document, source, images, scene)
            .read(clip.pointers_below(fmt::format("/materials/{}/", index)));
    } catch (const Error& error) {
        throw Error("materials[{}]: {}", index, error.what());
    }
}

}  // namespace rayscope::import::gltf
