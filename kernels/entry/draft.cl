// A picture that is quick to compile: each surface's base colour, lit from the camera.

#include "geometry/surface.h"
#include "integrators/path.h"
#include "integrators/wave.h"

/// The launch has one work-item for each path of the wave.
__kernel void shade_draft(SCENE_PARAMETERS, const View view, const Wave wave,
                          __global const GBufferSample* restrict gbuffer, __global float4* restrict samples) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const uint index = get_global_id(0);
    if (index >= path_count(wave)) return;
    const Hit hit = first_hit_of(gbuffer[index]);
    float3 color = view.transparent_background ? 0 : 0.05f;
    if (!is_miss(hit) && !(scene.materials[scene.triangles[hit.triangle].material].flags & MATERIAL_SHADOW_CATCHER)) {
        const SurfacePoint point = hit_point(&scene, hit);
        const float facing = fabs(dot(point.normal, unit(unpack3(gbuffer[index].direction))));
        color = scene.materials[point.triangle.material].base_color_metallic.xyz * (0.1f + 0.6f * facing);
    }
    samples[index] = (float4)(color, sample_w(&view, hit, 1));
}
