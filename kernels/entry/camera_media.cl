// Finds the solids that the camera is inside.
//
// A ray from the camera leaves those solids without having entered them. One ray can be misled by a mesh that has a
// hole or a stray face, so several rays vote. They all go upwards, because water is often modelled as its surface
// alone.

#include "integrators/interaction.h"
#include "traversal/traversal.h"

/// A ray gives up after this many surfaces.
#define MAX_SURFACES 256

INLINE MediumStack media_around(const Scene* scene, Ray ray) {
    MediumStack entered = AIR;
    MediumStack left = AIR;  // the solids that the ray left without entering them; the last is the outermost
#pragma unroll 1
    for (uint i = 0; i < MAX_SURFACES; ++i) {
        const Hit hit = trace_ray(scene, ray, NON_OPAQUE_QUERY).hit;
        if (is_miss(hit)) break;
        const SurfaceInteraction surface = interaction_at(scene, ray, hit);
        const SolidFace face = solid_face(surface.material->medium, is_front(&surface));
        // Where the ray leaves two solids at once, the smaller one is the inner.
        const SolidFace faces[] = {max(face, hit.touching), min(face, hit.touching)};
        for (int j = 0; j < 2; ++j) {
            const uint medium = faces[j] / 2;
            if (medium == AIR) continue;
            if (faces[j] & 1) {
                entered = enter_medium(scene, entered, medium);
            } else if (leave_medium(scene, entered, medium) != entered) {
                entered = leave_medium(scene, entered, medium);
            } else {
                left = enter_medium(scene, left, medium);
            }
        }
        ray.origin = offset_origin(&surface.point, -surface.side);
    }
    // A solid that is inside out seems to be left first and entered later. The camera is not in it.
    for (; entered != AIR; entered >>= scene->medium_bits)
        left = leave_medium(scene, left, current_medium(scene, entered));
    MediumStack media = AIR;
    for (; left != AIR; left >>= scene->medium_bits) media = enter_medium(scene, media, current_medium(scene, left));
    return media;
}

/// The launch has a work-group of CAMERA_MEDIA_RAYS work-items for each view. Without a majority, the camera is in the
/// air.
__kernel void find_camera_media(SCENE_PARAMETERS, __global const BatchView* batch_views,
                                __global MediumStack* camera_media) {
    __local MediumStack votes[CAMERA_MEDIA_RAYS];
    const Scene scene = SCENE_OF_VIEW(get_group_id(0));
    __global const BatchView* own = batch_views + get_group_id(0);
    const float3 position = own->camera.position_aperture.xyz + own->near_distance * own->camera.forward_focus.xyz;
    const uint index = get_local_id(0);
    // The directions form a spiral, which avoids the axes and the diagonals along which meshes have their edges.
    const float lean = 0.1f * (index + 1), turn = 2.4f * (index + 1);
    votes[index] = media_around(
        &scene,
        make_ray(position, unit((float3)(lean * native_cos(turn), 1, lean * native_sin(turn))), FAR_AWAY, index));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (index != 0) return;
    MediumStack elected = AIR;
    for (uint i = 0; i < CAMERA_MEDIA_RAYS; ++i) {
        uint agreeing = 0;
        for (uint j = 0; j < CAMERA_MEDIA_RAYS; ++j) agreeing += votes[j] == votes[i];
        if (2 * agreeing > CAMERA_MEDIA_RAYS) elected = votes[i];
    }
    camera_media[get_group_id(0)] = elected;
}
