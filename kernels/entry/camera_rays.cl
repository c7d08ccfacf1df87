// Traces the camera rays of a wave, and writes what they hit to the G-buffer.

#include "integrators/camera.h"
#include "integrators/wave.h"
#include "traversal/packet.h"

// Left to itself, the compiler settles for fewer registers and a slower loop.
#define MAX_REGISTERS 72
#define MAX_GENERAL_REGISTERS 96

// The `camera` strategy chooses how the camera reaches the kernel. RECEIVE_CAMERA declares `received`, and must come
// before any work-item returns.
#if CAMERA_IN_CONSTANT_MEMORY
#define CAMERA_PARAMETER __constant Camera* camera
#define RECEIVE_CAMERA const Camera received = *camera
#elif CAMERA_BY_VALUE
#define CAMERA_PARAMETER const Camera camera
#define RECEIVE_CAMERA const Camera received = camera
#elif CAMERA_IN_LOCAL_MEMORY
// The barrier is for PoCL 3.1, in which wait_group_events does nothing.
#define CAMERA_PARAMETER __global const float4* camera
#define RECEIVE_CAMERA                                                                                     \
    __local Camera local_camera;                                                                           \
    event_t copied =                                                                                       \
        async_work_group_copy((__local float4*)&local_camera, camera, sizeof(Camera) / sizeof(float4), 0); \
    wait_group_events(1, &copied);                                                                         \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
    const Camera received = local_camera
#else
#define CAMERA_PARAMETER __global const Camera* camera
#define RECEIVE_CAMERA const Camera received = *camera
#endif

#define PACKET_WIDTH (PACKET_SIZE > 1 ? 4 : 1)

INLINE uint2 packet_pixel(uint2 corner, uint lane) {
    return corner + (uint2)(lane % PACKET_WIDTH, lane / PACKET_WIDTH);
}

/// The launch has one work-item for each pixel and slice. On a CPU, the work-item at the top left of a packet traces
/// the whole packet, and the others do nothing.
__kernel void camera_rays(CAMERA_PARAMETER, SCENE_PARAMETERS, const View view, const Wave wave,
                          __global const BatchView* batch_views, __global const uint* active_tiles,
                          __global GBufferSample* restrict gbuffer) {
    RECEIVE_CAMERA;
    const uint2 corner = launched_pixel(wave.shift_x, wave.shift_y);
    const uint slice = get_global_id(2), view_index = slice_view(wave, slice);
    if (get_local_id(0) % PACKET_WIDTH != 0 || get_local_id(1) % (PACKET_SIZE / PACKET_WIDTH) != 0) return;
    // A warp is one tile, so its lanes return together.
    if (!is_in_rect(wave.tiles, corner)) return;

    const Scene scene = SCENE_OF_VIEW(view_index);
    const View own = own_view(view, batch_views, view_index);
    Camera eye = received;
    if (view.is_batch) eye = batch_views[view_index].camera;
    Ray rays[PACKET_SIZE];
    TraceResult results[PACKET_SIZE];
    for (uint i = 0; i < PACKET_SIZE; ++i) {
        const uint2 pixel = packet_pixel(image_pixel(wave, active_tiles, corner), i);
        rays[i] = generate_ray(&eye, &own, pixel, pixel_sampler(&view, pixel, slice_sample(wave, slice)));
        // A wave is made of whole tiles. Its pixels outside the region get rays that hit nothing.
        if (!is_in_rect(view.region, pixel)) rays[i].t_max = 0;
    }
    Query query = CAMERA_QUERY;
    query.culled_materials = view.culled_materials;
    query.is_from_camera = true;
    query.rounds_alpha = view.through_pixel_centers;
    trace_coherent(&scene, rays, results, query);
    for (uint i = 0; i < PACKET_SIZE; ++i) {
        const Hit hit = results[i].hit;
        const GBufferSample found = {
            .origin = pack3(rays[i].origin),
            .distance = hit.distance,
            .direction = pack3(rays[i].direction),
            .traversal_steps = RECORDS_COST ? convert_ushort_sat(results[i].work.x + results[i].work.y) : 0,
            .touching = hit.touching,
            .u = hit.u,
            .v = hit.v,
            .triangle = hit.triangle,
            .instance = hit.instance};
        gbuffer[path_index(wave, packet_pixel(corner, i), slice)] = found;
    }
}
