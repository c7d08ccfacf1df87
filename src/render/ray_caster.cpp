#include "render/ray_caster.hpp"

#include "core/stopwatch.hpp"
#include "render/launch.hpp"

namespace rayscope {
namespace {

Scene bare_geometry(Scene scene) {
    scene.materials.assign(scene.materials.size(), {.specular = 0});
    scene.images.clear();
    scene.lights.clear();
    scene.environment = {};
    return scene;
}

}  // namespace

RayCaster::RayCaster(const Context& context, Scene scene, const RenderOptions& options)
    : context_(context),
      scene_(upload_scene(context, bare_geometry(std::move(scene)), options)),
      sources_(context.create_buffer_from("the triangles' numbers", scene_.triangle_sources)) {}

CastResult RayCaster::cast(std::span<const GivenRay> rays, const Strategy& strategy, bool coherent, int repeats) {
    const Device& device = context_.device();
    CastResult result{std::vector<FoundHit>(rays.size())};
    const Memory ray_buffer = context_.create_buffer("the rays", rays.size_bytes());
    const Memory hit_buffer = context_.create_buffer("the hits", rays.size() * sizeof(FoundHit));
    const Memory taken = context_.create_buffer("the counters", 2 * sizeof(uint32_t));
    const auto count = static_cast<uint32_t>(rays.size());
    Kernel& kernel =
        scene_.kernels->get("given_rays", coherent ? "coherent_rays" : "incoherent_rays", variant_of(strategy));

    Queue queue(context_);
    queue.clear("set-up", taken);
    queue.write("set-up", ray_buffer, std::as_bytes(rays));
    for (int run = 0; run <= repeats; ++run) {
        const Stopwatch watch;
        if (coherent) {
            kernel.with(scene_.buffers, scene_.lighting, count, ray_buffer, sources_, hit_buffer);
            queue.launch("trace", kernel, count, group_size_for(device));
        } else {
            kernel.with(scene_.buffers, scene_.lighting, count, ray_buffer, sources_, hit_buffer, taken, run % 2);
            launch_stream(queue, device, "trace", kernel, count);
        }
        const Batch batch = queue.finish();
        const double host_ms = watch.milliseconds();
        if (run > 0) result.repeat_ms.push_back(span_ms(batch.times()).value_or(host_ms));
    }
    queue.read("read back", hit_buffer, std::as_writable_bytes(std::span(result.hits)));
    queue.finish();
    return result;
}

}  // namespace rayscope
