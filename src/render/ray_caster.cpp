#include "render/ray_caster.hpp"

#include <bit>

#include "core/stopwatch.hpp"
#include "render/waves.hpp"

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

RayCaster::RayCaster(const Context& context, Scene scene, const RenderOptions& options, Builder builder)
    : context_(context),
      scene_(upload_scene(context, bare_geometry(std::move(scene)), options, builder)),
      sources_(context.create_buffer_from("the triangles' numbers", triangle_sources(scene_.layout.geometry))) {}

CastResult RayCaster::cast(std::span<const GivenRay> rays, const Strategy& strategy, bool coherent, int repeats) {
    return run(rays, strategy, KernelVariant(strategy), coherent, repeats);
}

RayWork RayCaster::count_work(std::span<const GivenRay> rays, const Strategy& strategy, bool coherent) {
    KernelVariant variant(strategy);
    variant.counts_work = true;
    glm::dvec4 mean(0);
    for (const FoundHit& counts : run(rays, strategy, variant, coherent, 0).hits) {
        mean += glm::dvec4(std::bit_cast<vec4>(counts)) / static_cast<double>(rays.size());
    }
    return {mean.x, mean.y, mean.z, mean.w};
}

CastResult RayCaster::run(std::span<const GivenRay> rays, const Strategy& strategy, const KernelVariant& variant,
                          bool coherent, int repeats) {
    if (rays.empty()) return {{}, std::vector<double>(repeats)};
    CastResult result{std::vector<FoundHit>(rays.size())};
    const Memory ray_buffer = context_.create_buffer("the rays", rays.size_bytes());
    const Memory hit_buffer = context_.create_buffer("the hits", rays.size() * sizeof(FoundHit));
    const Memory taken = context_.create_buffer("the counters", 2 * sizeof(uint32_t));
    const auto count = static_cast<uint32_t>(rays.size());
    Kernel& kernel = scene_.kernels->get({"given_rays", coherent ? "coherent_rays" : "incoherent_rays"}, variant);
    try {
        for (const KernelArgument& argument : scene_.arguments()) kernel.set(argument);
        kernel.with({{"count", count}, {"rays", ray_buffer}, {"sources", sources_}, {"hits", hit_buffer}});
        if (!coherent) kernel.with({{"taken", taken}, {"turn", 0u}});
        kernel.check_arguments();
    } catch (const Error& error) {
        scene_.kernels->rethrow(error);
    }

    Queue queue(context_);
    queue.clear("set-up", taken);
    queue.write("set-up", ray_buffer, std::as_bytes(rays));
    for (int turn = 0; turn <= repeats; ++turn) {
        const Stopwatch watch;
        if (coherent) {
            queue.launch("trace", kernel, divide_up<size_t>(count, packet_size(context_.device(), variant)),
                         items_of(strategy.workgroup));
        } else {
            kernel.set({"turn", turn % 2u});
            queue.launch("trace", kernel, stream_range(context_.device(), strategy, count));
        }
        const Submission submission = queue.finish();
        const double host_ms = watch.milliseconds();
        if (turn > 0) result.repeat_ms.push_back(span_ms(submission.times()).value_or(host_ms));
    }
    queue.read("read back", hit_buffer, std::as_writable_bytes(std::span(result.hits)));
    queue.finish();
    return result;
}

}  // namespace rayscope
