#pragma once

#include <optional>

#include "core/math.hpp"
#include "core/names.hpp"

namespace rayscope {

inline constexpr int max_bounces = 256;
inline constexpr int max_samples = 1 << 24;
inline constexpr int default_samples = 64;
inline constexpr ivec2 default_size(1280, 720);

enum class Integrator { path, preview };
enum class ToneMap { neutral, agx, aces, none };

/// What the film records.
enum class Layer {
    picture,
    albedo,
    normal,
    depth,
    cost,
    samples,
    z,
    position,
    surface_normal,
    uv,
    instance,
    material,
    flow
};

/// An exact layer comes from one ray through each pixel's centre, and is never averaged.
inline bool is_exact(Layer layer) {
    return layer >= Layer::z;
}

/// Such a layer holds 1 plus an index.
inline bool holds_ids(Layer layer) {
    return layer == Layer::instance || layer == Layer::material;
}

/// A letter for each of the layer's values.
inline std::string_view channels_of(Layer layer) {
    static constexpr std::string_view channels[] = {"RGBA", "RGB", "XYZ", "Z", "Y", "Y", "Z",
                                                    "XYZ",  "XYZ", "UV",  "Y", "Y", "XY"};
    return channels[static_cast<size_t>(layer)];
}

/// How paths find light. All choices converge to the same picture. The two single techniques exist to check that.
enum class Sampling { mis, lights, bsdf };

/// The trained network gives the cleaner picture, and the filter is faster on a device without tensor cores.
enum class Denoiser { network, filter };

/// How a pixel's samples are spread. The last two reach into its neighbours, which makes edges smoother.
enum class PixelFilter { box, gaussian, tent };

inline Names names_of(PixelFilter) {
    static constexpr std::string_view names[] = {"box", "gaussian", "tent"};
    return names;
}

inline Names names_of(Denoiser) {
    static constexpr std::string_view names[] = {"network", "filter"};
    return names;
}

inline Names names_of(Integrator) {
    static constexpr std::string_view names[] = {"path", "preview"};
    return names;
}

inline Names names_of(ToneMap) {
    static constexpr std::string_view names[] = {"neutral", "agx", "aces", "none"};
    return names;
}

inline Names names_of(Layer) {
    static constexpr std::string_view names[] = {"picture",  "albedo",   "normal",   "depth",          "cost",
                                                 "samples",  "z",        "position", "surface-normal", "uv",
                                                 "instance", "material", "flow"};
    return names;
}

inline Names names_of(Sampling) {
    static constexpr std::string_view names[] = {"mis", "lights", "bsdf"};
    return names;
}

/// The settings on which a sample's value depends, besides the scene and the camera.
struct TraceSettings {
    Integrator integrator = Integrator::path;
    int bounces = 8;  ///< the most scattering events on a path: 0 shows only emitters, and 1 gives direct light
    uint32_t seed = 0;
    Layer layer = Layer::picture;
    Sampling sampling = Sampling::mis;
    bool guiding = true;  ///< whether paths learn where the light comes from; it changes only the noise
    bool transparent_background = false;

    /// Whether camera rays pass the backs of single-sided materials. By default they do for materials from glTF only.
    std::optional<bool> cull;

    bool transparent_glass = false;  ///< whether a transparent background stays so behind smooth glass
    PixelFilter filter = PixelFilter::box;

    bool operator==(const TraceSettings&) const = default;
};

/// How radiance becomes 8-bit colour.
struct DisplaySettings {
    bool auto_exposure = false;
    float exposure = 0;  ///< in stops; it is added to the automatic exposure if that is on
    ToneMap tone_map = ToneMap::neutral;
    float held_light = 0;  ///< if above 0, automatic exposure takes this for the picture's typical light

    bool operator==(const DisplaySettings&) const = default;
};

struct Settings {
    std::optional<ivec2> size;
    std::optional<int> samples;  ///< the number of samples per pixel in a finished picture
    TraceSettings trace;
    DisplaySettings display;

    bool operator==(const Settings&) const = default;
};

}  // namespace rayscope
