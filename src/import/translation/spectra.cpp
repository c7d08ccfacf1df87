#include "import/translation/spectra.hpp"

#include <functional>
#include <map>

#include "core/error.hpp"

namespace rayscope::import::translation {
namespace {

/// The CIE 1931 matching functions, as fitted by Wyman, Sloan and Shirley 2013.
glm::dvec3 matching_functions(double nanometres) {
    const auto lobe = [&](double center, double below, double above) {
        return std::exp(-0.5 * std::pow((nanometres - center) * (nanometres < center ? below : above), 2));
    };
    return {
        0.362 * lobe(442.0, 0.0624, 0.0374) + 1.056 * lobe(599.8, 0.0264, 0.0323) - 0.065 * lobe(501.1, 0.0490, 0.0382),
        0.821 * lobe(568.8, 0.0213, 0.0247) + 0.286 * lobe(530.9, 0.0613, 0.0322),
        1.217 * lobe(437.0, 0.0845, 0.0278) + 0.681 * lobe(459.0, 0.0385, 0.0725)};
}

vec3 color_of(const std::function<double(double)>& spectrum) {
    glm::dvec3 xyz(0);
    double whole = 0;
    for (int nanometres = 360; nanometres <= 830; nanometres += 2) {
        const glm::dvec3 weights = matching_functions(nanometres);
        xyz += spectrum(nanometres) * weights;
        whole += weights.y;
    }
    const glm::dmat3 to_rgb({3.2405, -0.9693, 0.0556}, {-1.5371, 1.8760, -0.2040}, {-0.4985, 0.0416, 1.0572});
    return glm::clamp(to_rgb * xyz / whole, 0.0, double{max_radiance});
}

}  // namespace

vec3 radiance_of_spectrum(std::span<const double> samples) {
    if (samples.size() < 4 || samples.size() % 2 != 0)
        throw Error("a spectrum needs two or more pairs of a wavelength and a value");
    for (size_t i = 2; i < samples.size(); i += 2) {
        if (!(samples[i] > samples[i - 2])) throw Error("a spectrum's wavelengths must rise");
    }
    size_t next = 2;
    return color_of([&](double nanometres) {
        while (next < samples.size() && samples[next] < nanometres) next += 2;
        if (next == samples.size() || nanometres < samples[0]) return 0.0;
        return glm::mix(samples[next - 1], samples[next + 1],
                        (nanometres - samples[next - 2]) / (samples[next] - samples[next - 2]));
    });
}

vec3 reflectance_of_spectrum(std::span<const double> samples) {
    static const vec3 white = color_of([](double) { return 1; });
    return radiance_of_spectrum(samples) / white;
}

vec3 blackbody_radiance(double kelvin) {
    if (!(kelvin > 0)) return vec3(0);
    // Planck's law, with its two constants in nanometres.
    return color_of([&](double nanometres) {
        return 1.191043e20 / (std::pow(nanometres, 5) * std::expm1(1.438777e7 / (nanometres * kelvin)));
    });
}

std::optional<ComplexIor> ior_of_metal(std::string_view formula) {
    static const std::map<std::string_view, ComplexIor> metals = {
        {"Ag", {{0.155f, 0.117f, 0.138f}, {4.83f, 3.12f, 2.15f}}},
        {"Al", {{1.66f, 0.880f, 0.521f}, {9.22f, 6.27f, 4.84f}}},
        {"Au", {{0.143f, 0.375f, 1.44f}, {3.98f, 2.39f, 1.60f}}},
        {"Cr", {{4.37f, 2.92f, 1.65f}, {5.21f, 4.23f, 3.75f}}},
        {"Cu", {{0.200f, 0.924f, 1.10f}, {3.91f, 2.45f, 2.14f}}},
        {"CuZn", {{0.444f, 0.527f, 1.09f}, {3.70f, 2.77f, 1.83f}}},
        {"Fe", {{2.91f, 2.95f, 2.58f}, {3.09f, 2.93f, 2.77f}}},
        {"W", {{4.37f, 3.30f, 3.00f}, {3.50f, 2.60f, 2.27f}}},
        {"none", {vec3(0), vec3(1)}}};
    const auto found = metals.find(formula);
    return found == metals.end() ? std::nullopt : std::optional(found->second);
}

std::optional<float> ior_of_dielectric(std::string_view name) {
    static const std::map<std::string_view, float> dielectrics = {
        {"vacuum", 1},          {"helium", 1.00004f},         {"hydrogen", 1.00013f},
        {"air", 1.00028f},      {"carbon dioxide", 1.00045f}, {"water", 1.333f},
        {"acetone", 1.36f},     {"ethanol", 1.361f},          {"carbon tetrachloride", 1.461f},
        {"glycerol", 1.4729f},  {"benzene", 1.501f},          {"silicone oil", 1.52045f},
        {"bromine", 1.661f},    {"water ice", 1.31f},         {"fused quartz", 1.458f},
        {"pyrex", 1.47f},       {"acrylic glass", 1.49f},     {"polypropylene", 1.49f},
        {"bk7", 1.5046f},       {"sodium chloride", 1.544f},  {"amber", 1.55f},
        {"pet", 1.575f},        {"diamond", 2.419f},          {"glass-BK7", 1.517f},
        {"glass-BAF10", 1.67f}, {"glass-FK51A", 1.487f},      {"glass-LASF9", 1.85f},
        {"glass-F5", 1.673f},   {"glass-F10", 1.728f},        {"glass-F11", 1.785f}};
    const auto found = dielectrics.find(name);
    return found == dielectrics.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace rayscope::import::translation
