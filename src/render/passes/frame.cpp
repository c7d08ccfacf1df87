// A frame, from top to bottom. CONTRIBUTING.md shows how to add a pass.

#include "render/passes/passes.hpp"

namespace rayscope {

Passes frame_passes(const FramePlan& plan) {
    const bool has_filter = plan.view.uses(Denoiser::filter), has_network = plan.view.uses(Denoiser::network);
    const bool shows_network = has_network && plan.view.is_denoised_by_renderer() && (plan.displays || plan.picks);
    const bool is_adaptive = plan.view.noise_level > 0;
    const bool is_draft = plan.view.is_draft && plan.view.renders(Layer::picture);
    const bool has_picture = plan.view.renders(Layer::picture) && !is_draft;
    const bool has_other_layers = plan.view.sampled_layer_mask() > 1;
    const bool has_exact_layers = plan.view.layer_mask() != plan.view.sampled_layer_mask();
    const bool is_wavefront = plan.strategy.pipeline == Pipeline::wavefront;

    Pass waves = for_each_wave({
        trace_camera_rays(),
        only_if(has_other_layers, evaluate_layers()),
        only_if(has_picture, is_wavefront ? wavefront(plan) : megakernel(plan)),
        only_if(has_picture && plan.features.at("HAS_SHADOW_CATCHER"), catch_shadows()),
        only_if(is_draft, shade_draft()),
        only_if(has_filter, reproject()),
        only_if(has_network, accumulate_features()),
        only_if(is_adaptive, track_noise()),
        accumulate(),
        count_rays(),
    });
    Pass steps = for_each_step(plan, {
                                         only_if(plan.guides, train_guide()),
                                         only_if(has_filter, start_filter_step()),
                                         only_if(has_network, start_network_film()),
                                         only_if(plan.view.sampled_layer_mask() != 0, std::move(waves)),
                                         only_if(is_adaptive, skip_samples()),
                                         only_if(has_filter, filter()),
                                         only_if(has_filter, anti_alias()),
                                     });
    return {
        only_if(plan.traces || plan.picks, upload_camera()),
        only_if(plan.traces, find_camera_media(plan)),
        only_if(plan.traces && has_exact_layers, trace_exact_layers()),
        only_if(plan.traces, std::move(steps)),
        only_if(shows_network, denoise_film(upscale())),
        on_shown_film({
            only_if(plan.picks, pick(plan)),
            only_if(plan.displays, meter_exposure(plan)),
            only_if(plan.displays, tone_map(plan)),
        }),
        report_totals(),
    };
}

}  // namespace rayscope
