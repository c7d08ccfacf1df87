#pragma once

#include <atomic>

#include "import/image_table.hpp"
#include "import/translation/parameters.hpp"
#include "import/translation/spectra.hpp"

namespace rayscope::import::translation {

/// A colour or a number, which a texture may multiply.
struct Paint {
    Paint(vec3 color = vec3(1)) : factor(color) {}
    Paint(float number) : factor(number) {}

    vec3 factor;
    std::optional<Texture> texture;
    bool is_srgb = true;         ///< whether an image of integers holds sRGB
    bool prefers_alpha = false;  ///< whether a number comes from the image's alpha, if it has one
};

/// Makes the materials that both renderers have, and their textures.
class Surfaces {
public:
    Surfaces(const Source& source, Scene& scene) : source_(source), scene_(scene) {}

    Paint bitmap(const Parameter& file);

    /// Two squares across and two down, with `first` at the top left.
    Paint checkerboard(const Paint& first, const Paint& second);

    /// Applies a function to each texel. `recipe` names it.
    Paint mapped(const Paint& paint, const std::string& recipe, const std::function<vec3(vec3)>& function);

    Paint product(const Paint& a, const Paint& b);
    Paint inverted(const Paint& paint);

    /// For a parameter that cannot have a texture here.
    vec3 constant(const Paint& paint, std::string_view parameter);

    /// `slot` must multiply a field of its own name.
    void paint(Material& material, TextureSlot slot, const Paint& paint);

    /// The colour of a parameter of the type rgb, spectrum or blackbody, or of a plain number.
    vec3 color(const Parameter& parameter, bool is_light);

    Material diffuse(const Paint& reflectance);
    Material conductor(ComplexIor ior, const Paint& tint);
    Material dielectric(float ior, const Paint& tint);
    Material thin_dielectric(float ior, const Paint& tint);
    Material plastic(float ior, const Paint& color, bool is_varnished);
    Material translucent(const Paint& reflectance, const Paint& transmittance);

    ComplexIor metal(const std::string& formula);

    /// `along` and `across` are the alphas of the microfacets in the directions of U and V.
    void roughen(Material& material, const Paint& along, const Paint& across);
    void bump(Material& material, const Paint& height);
    void mask(Material& material, const Paint& opacity);

    /// `share` is that of the second. A material that is only a `volume` stands for no surface.
    Material blend(Material first, Material second, Paint share);

    /// Returns its index in the scene, which equal materials share.
    uint32_t add(const Material& material);

    void decode_images() { images_.decode_into(scene_); }

private:
    Paint as_number(const Paint& paint);

    const Source& source_;
    Scene& scene_;
    ImageTable images_;
    std::atomic<uint64_t> computed_texels_ = 0;
    std::multimap<std::string, uint32_t> added_;
};

}  // namespace rayscope::import::translation
