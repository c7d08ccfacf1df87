#pragma once

// The shares of light that the microfacet lobes return, as square slices of float4. Across a slice runs the square root
// of the view's cosine, and down it the roughness.
#define ALBEDO_SIDE 32

// Slice 0 is isotropic reflection and sheen. Then come anisotropic reflection, by strength and within that by the
// view's azimuth, and glass, from outside and then from inside, by index of refraction.
#define ALBEDO_STRENGTHS 12
#define ALBEDO_AZIMUTHS 9
#define ALBEDO_INDICES 16
#define ALBEDO_FIRST_ANISOTROPIC 1
#define ALBEDO_FIRST_GLASS (ALBEDO_FIRST_ANISOTROPIC + ALBEDO_STRENGTHS * ALBEDO_AZIMUTHS)
#define ALBEDO_SLICES (ALBEDO_FIRST_GLASS + 2 * ALBEDO_INDICES)
