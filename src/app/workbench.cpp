#include "app/workbench.hpp"

#include "core/log.hpp"
#include "core/parse.hpp"

namespace rayscope {

Report Workbench::start_report(std::string_view command) const {
    const View& view = frames.view;
    std::string picture = fmt::format("{}x{}, {} spp, ", view.size.x, view.size.y, frames.samples);
    picture += view.trace.integrator == Integrator::preview ? "preview" : fmt::format("{} bounces", view.trace.bounces);
    if (const auto& region = view.region) {
        picture +=
            fmt::format(", region {}x{} at {},{}", region->size.x, region->size.y, region->origin.x, region->origin.y);
    }
    if (!view.trace.guiding) picture += ", unguided";
    if (view.denoises) picture += fmt::format(", denoised by the {}", name_of(view.denoiser));
    if (view.upscales) picture += ", upscaled";
    return {fmt::format("rayscope {}: {}", command, scene_name),
            {{"scene", scene_name},
             {"device", describe(renderer->device())},
             {"picture", picture},
             {"strategy", describe(strategy)}}};
}

Json Workbench::json() const {
    const View& view = frames.view;
    const auto numbers = [&](vec3 point) {
        const glm::dvec3 v = to_file_space(point, scene.world_offset);
        return Json{v.x, v.y, v.z};
    };
    const auto [origin, size] = view.rendered_region();
    Json json = json_of_run(renderer->device(), strategy);
    json.update({{"scene", scene_name},
                 {"triangles", triangle_count(scene)},
                 {"camera",
                  {{"position", numbers(view.camera.position)},
                   {"target", numbers(view.camera.target)},
                   {"fov", view.camera.fov}}},
                 {"size", {view.size.x, view.size.y}},
                 {"region", {origin.x, origin.y, size.x, size.y}},
                 {"spp", frames.samples},
                 {"bounces", view.trace.bounces},
                 {"denoise", view.denoises},
                 {"denoiser", view.denoises ? Json(name_of(view.denoiser)) : Json()},
                 {"upscale", view.upscales},
                 {"guiding", view.trace.guiding},
                 {"integrator", name_of(view.trace.integrator)}});
    return json;
}

void WorkbenchOptions::declare(Arguments& arguments) {
    scene.declare_file(arguments, Arguments::Need::required);
    declare_region(arguments, region);
    denoising.declare(arguments, "Denoise each frame, as the viewer does");
    output.declare_for_report(arguments);
    scene.declare_looks(arguments, "Samples per pixel in each frame. Default: 1");
    device.declare(arguments);
}

Workbench WorkbenchOptions::open(bool for_experiments) const {
    FileClaims claims = output.check();
    if (difference) claims.write("the difference image", *difference);
    timeline.claim_file(claims);
    const Stopwatch watch;
    Workbench bench{scene.path->filename().string(), scene.load()};
    bench.load_seconds = watch.milliseconds() / 1000;
    claim_files(bench.scene, claims);
    bench.frames = {view_of(bench.scene), bench.scene.settings.display, scene.samples().value_or(1)};
    View& view = bench.frames.view;
    view.region = region;
    denoising.apply_to(view);
    view.is_live = true;
    check_view(view);

    const Context context = device.open();
    if (for_experiments && context.device().is_cpu && !bench.scene.settings.size && !region)
        view.size = glm::max(view.size / 4, 1);
    bench.strategy = device.strategy(context.device());
    RenderOptions render = device.render;
    render.denoises = view.denoises;
    render.denoiser = view.denoiser;
    if (may_animate && bench.scene.animation.duration > 0) render.movers = movers_of(bench.scene);
    with_build_progress(context, [&] {
        bench.renderer = std::make_unique<Renderer>(context, bench.scene, bench.strategy, view.trace, render);
    });
    bench.build_seconds = watch.milliseconds() / 1000 - bench.load_seconds;
    for (const std::string& warning : bench.renderer->warnings()) log::warning(warning);
    return bench;
}

}  // namespace rayscope
