#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/math.hpp"

/// Turns spectra into linear RGB.
namespace rayscope::import::translation {

/// `samples` holds a wavelength in nanometres and its value, then the next pair, and so on. The spectrum is linear
/// between them, and 0 beyond. Throws an Error unless they are such pairs with rising wavelengths.
vec3 radiance_of_spectrum(std::span<const double> samples);

/// The same, but a flat spectrum is grey.
vec3 reflectance_of_spectrum(std::span<const double> samples);

/// In watts for each square metre, steradian and nanometre.
vec3 blackbody_radiance(double kelvin);

inline float luminance_of(vec3 color) {
    return glm::dot(color, vec3(0.2126f, 0.7152f, 0.0722f));
}

struct ComplexIor {
    vec3 real, extinction;
};

/// By its chemical formula, such as "Au".
std::optional<ComplexIor> ior_of_metal(std::string_view formula);

/// By its name in either renderer, such as "water" or "glass-BK7".
std::optional<float> ior_of_dielectric(std::string_view name);

}  // namespace rayscope::import::translation
