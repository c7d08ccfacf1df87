#pragma once

// Evaluates and samples the lobes of layers.h, for radiance that is carried to the camera.

#include "shading/layers.h"
#include "shading/sheen.h"

#define NO_LOBE (-1)

/// A way for a path to go on.
typedef struct {
    float3 direction;  ///< in world space, away from the surface
    /// Whether it starts on the far side. Shading normals can aim it back at the surface, which it then meets again:
    /// that loses no light and leaks none.
    bool through;
    int sharp_lobe;  ///< the one that it was sampled from, or NO_LOBE
} Bounce;

typedef struct {
    float3 value;  ///< the BSDF times the cosine
    float pdf;     ///< over solid angle; for a sharp lobe, the chance of its direction
} Response;

INLINE void respond(Response* response, Facet facet, float3 color, float chance) {
    response->value += color * (facet.weight * facet.pdf);
    response->pdf += chance * facet.pdf;
}

INLINE float3 glass_reflectance(const Bsdf* bsdf, float cosine) {
    if (refracted_cosine_squared(cosine, bsdf->eta) <= 0) return 1;
    return fmax(bsdf->glass_fresnel.xyz +
                    (bsdf->glass_fresnel.w - bsdf->glass_fresnel.xyz) * dielectric_rise(cosine, bsdf->eta),
                0.0f);
}

INLINE void respond_as_glass(Response* response, const Bsdf* bsdf, float3 wi, Bounce bounce) {
    const bool any_sharp = bounce.sharp_lobe != NO_LOBE, sharp = bounce.sharp_lobe == LOBE_GLASS;
    const float2 alpha = bsdf->glass_alpha;
    const Facet facet = bounce.through ? refracting_facet(alpha, bsdf->eta, bsdf->wo, wi, any_sharp, sharp)
                                       : reflecting_facet(alpha, bsdf->wo, wi, any_sharp, sharp);
    const float3 reflected = glass_reflectance(bsdf, facet.cosine);
    const float passed = 1 - max3(reflected);
    // Radiance is denser by the square of the index.
    const float3 color = bounce.through ? bsdf->glass_tint * (passed / square(bsdf->eta)) : reflected;
    respond(response, facet, bsdf->glass * color, bsdf->chance[LOBE_GLASS] * (bounce.through ? passed : 1 - passed));
}

INLINE Response evaluate_bsdf(const Bsdf* bsdf, Bounce bounce) {
    const float3 wi = to_local(bsdf->frame, bounce.direction);
    const bool any_sharp = bounce.sharp_lobe != NO_LOBE;
    Response response = {(float3)(0), 0};
    if (!bounce.through && !any_sharp && wi.z > 0) {
        response.value = bsdf->diffuse * (wi.z / PI);
        response.pdf = bsdf->chance[LOBE_DIFFUSE] * (wi.z / PI);
        if (HAS_SHEEN && max3(bsdf->sheen.xyz) > 0) {
            response.value += bsdf->sheen.xyz * sheen_lobe(bsdf->sheen.w, bsdf->wo, wi);
        }
    }
    // A thin sheet lets through the mirror image of what it would reflect.
    const bool thin = HAS_THIN && bounce.through;
    const float chance = thin ? bsdf->chance[LOBE_THIN] : bounce.through ? 0 : bsdf->chance[LOBE_SPECULAR];
    if (HAS_SPECULAR && chance > 0) {
        const Facet facet = reflecting_facet(bsdf->alpha, bsdf->wo, (float3)(wi.xy, thin ? -wi.z : wi.z), any_sharp,
                                             bounce.sharp_lobe == (thin ? LOBE_THIN : LOBE_SPECULAR));
        respond(&response, facet, thin ? bsdf->thin : mix(bsdf->f0, bsdf->f90, schlick_rise(facet.cosine)), chance);
    }
    if (HAS_GLASS && bsdf->chance[LOBE_GLASS] > 0) respond_as_glass(&response, bsdf, wi, bounce);
    if (HAS_COAT && bsdf->chance[LOBE_COAT] > 0 && !bounce.through) {
        const Facet facet =
            reflecting_facet(bsdf->coat_alpha, bsdf->coat_wo, to_local(bsdf->coat_frame, bounce.direction), any_sharp,
                             bounce.sharp_lobe == LOBE_COAT);
        respond(&response, facet, bsdf->coat * mix(COAT_REFLECTANCE, 1.0f, schlick_rise(facet.cosine)),
                bsdf->chance[LOBE_COAT]);
    }
    return response;
}

/// Whether a sampled light can add anything.
INLINE bool has_rough_lobe(const Bsdf* bsdf) {
    return bsdf->chance[LOBE_DIFFUSE] > 0 ||
           (bsdf->alpha.x > 0 && bsdf->chance[LOBE_SPECULAR] + bsdf->chance[LOBE_THIN] > 0) || bsdf->glass_alpha > 0 ||
           bsdf->coat_alpha > 0;
}

INLINE bool transmits(const Bsdf* bsdf) {
    return bsdf->chance[LOBE_THIN] + bsdf->chance[LOBE_GLASS] > 0;
}

/// Leaves `*u` as a fresh random number.
INLINE int choose_lobe(const Bsdf* bsdf, float* u) {
    int chosen = NO_LOBE;
    float start = 0, width = 1, below = 0;
#pragma unroll
    for (int lobe = 0; lobe < LOBE_COUNT; ++lobe) {
        if (bsdf->chance[lobe] > 0 && *u >= below) {
            chosen = lobe;
            start = below;
            width = bsdf->chance[lobe];
        }
        below += bsdf->chance[lobe];
    }
    *u = reuse(*u, start, width);
    return chosen;
}

/// False if the path ends here. evaluate_bsdf gives the bounce's weight and density.
INLINE bool sample_bsdf(const Bsdf* bsdf, float u_lobe, float2 u, Bounce* bounce) {
    const int lobe = choose_lobe(bsdf, &u_lobe);
    const bool coat = HAS_COAT && lobe == LOBE_COAT, glass = HAS_GLASS && lobe == LOBE_GLASS;
    bounce->through = false;
    bounce->sharp_lobe = NO_LOBE;
    float3 wi;
    if (!HAS_SPECULAR || lobe <= LOBE_DIFFUSE) {
        wi = cosine_hemisphere(u);
    } else {
        const float2 alpha = coat ? (float2)(bsdf->coat_alpha) : glass ? (float2)(bsdf->glass_alpha) : bsdf->alpha;
        const float3 wo = coat ? bsdf->coat_wo : bsdf->wo;
        const float3 h = sample_visible_normal(alpha, wo, u);
        wi = reflect(wo, h);
        if (alpha.x == 0) bounce->sharp_lobe = lobe;
        if (HAS_THIN && lobe == LOBE_THIN) {
            bounce->through = true;
            wi.z = -wi.z;
        } else if (glass && u_lobe >= max3(glass_reflectance(bsdf, dot(wo, h)))) {
            bounce->through = true;
            wi = refract(wo, h, bsdf->eta);
        }
    }
    bounce->direction = unit(coat ? to_world(bsdf->coat_frame, wi) : to_world(bsdf->frame, wi));
    return lobe != NO_LOBE && (bounce->through ? wi.z < 0 : wi.z > 0);
}
