// The passes of the denoising filter, which docs/denoising.md describes. It takes one sample per pixel in each step,
// and keeps its history when the view or the scene changes.

#include <utility>

#include "render/passes/passes.hpp"

namespace rayscope {
namespace {

constexpr KernelName reproject_kernel{"reproject", "reproject"};
constexpr KernelName smooth_light_kernel{"filter", "smooth_light"};
constexpr KernelName anti_alias_kernel{"filter", "anti_alias"};

template <class Pixel>
constexpr PassBuffer image_of(std::string_view name) {
    return {name, buffers::denoised.description, Per::pixel, sizeof(Pixel)};
}

namespace images {
constexpr PassBuffer features = image_of<gpu::PixelFeatures>("features");
constexpr PassBuffer moments = image_of<vec4>("moments");
constexpr PassBuffer ages = image_of<uint16_t>("ages");
constexpr PassBuffer colors = image_of<vec4>("colors");
constexpr PassBuffer motions = image_of<vec2>("motions");
constexpr PassBuffer illumination = image_of<vec4>("illumination");
constexpr PassBuffer filtered = image_of<vec4>("filtered");
constexpr PassBuffer previous_features = image_of<gpu::PixelFeatures>("previous_features");
constexpr PassBuffer previous_moments = image_of<vec4>("previous_moments");
constexpr PassBuffer previous_ages = image_of<uint16_t>("previous_ages");
}  // namespace images

struct DenoiserState {
    gpu::DenoiserStep step{};
    Revisions seen;
    size_t largest_image = 0;  ///< in pixels
};

/// Turns the constants of the last step into those of the next.
void advance(DenoiserState& state, const FrameState& frame) {
    gpu::DenoiserStep& step = state.step;
    const Revisions before = std::exchange(state.seen, frame.revisions), now = frame.revisions;
    ++step.static_steps;
    ++step.picture_age;
    step.scene_changed = now.scene != before.scene;
    if (step.scene_changed || now.view != before.view) {
        constexpr uint32_t max_picture_age_in_motion = 8;
        step.static_steps = 0;
        step.picture_age = std::min(step.picture_age, max_picture_age_in_motion);
    }
    // Buffers lose their contents when they grow.
    const size_t pixels = frame.view.rendered_region().pixel_count();
    if (now.history != before.history || pixels > state.largest_image) step = {};
    state.largest_image = std::max(state.largest_image, pixels);

    const Camera& camera = frame.view.camera;
    const glm::uvec2 size = frame.view.size;
    step.previous = std::exchange(step.current, {pack_camera(camera, size), size.x, size.y, camera.shift});
    // A smaller previous picture holds fewer samples for each pixel of the current one.
    const double growth = static_cast<double>(step.current.height) / std::max(step.previous.height, 1u);
    if (growth > 1) step.picture_age /= growth * growth;
}

/// The height is rounded up for interleaved_pixel in filter.cl.
Range range_over_image(const FrameState& frame, size_t stride = 1) {
    const glm::uvec2 size = frame.view.size;
    const size_t width = items_of(frame.strategy.workgroup) / 4, band = 4 * stride;
    return {.items = {size.x, divide_up<size_t>(size.y, band) * band, 1},
            .group = {width, 4, 1},
            .groups = Range::Groups::at_most};
}

}  // namespace

void advance_denoiser(FrameState& frame) {
    advance(frame.state<DenoiserState>(), frame);
}

const gpu::DenoiserStep& denoiser_step(FrameState& frame) {
    return frame.state<DenoiserState>().step;
}

Pass start_filter_step() {
    const auto enqueue = [](PassContext& pass) {
        FrameState& frame = pass.frame;
        advance_denoiser(frame);
        frame.swap(images::features, images::previous_features);
        frame.swap(images::moments, images::previous_moments);
        frame.swap(images::ages, images::previous_ages);
        frame.swap(buffers::denoised, buffers::previous_denoised);
    };
    return {.name = "history",
            .writes = {images::previous_features, images::previous_moments, images::previous_ages,
                       buffers::previous_denoised},
            .enqueue = enqueue};
}

Pass reproject() {
    const auto enqueue = [](PassContext& pass) {
        const DeviceScene& scene = *pass.frame.scene;
        pass.launch(reproject_kernel, pass.frame.wave.pixels,
                    {{"step", denoiser_step(pass.frame)},
                     {"previous_vertices", scene.last_vertices()},
                     {"previous_instances", scene.last_instances()}});
    };
    return {.name = "reproject",
            .kernels = {reproject_kernel},
            .reads = {buffers::camera_media, buffers::gbuffer, buffers::samples, images::previous_features,
                      images::previous_moments, images::previous_ages},
            .writes = {images::features, images::moments, images::ages, images::colors, images::motions,
                       images::illumination},
            .enqueue = enqueue};
}

Pass filter() {
    const auto enqueue = [](PassContext& pass) {
        FrameState& frame = pass.frame;
        for (const int stride : {1, 2, 4, 8, 16}) {
            pass.launch(smooth_light_kernel, range_over_image(frame, stride),
                        {{"projection", denoiser_step(frame).current}, {"stride", stride}});
            frame.swap(images::illumination, images::filtered);
        }
    };
    return {.name = "filter",
            .kernels = {smooth_light_kernel},
            .reads = {images::features},
            .writes = {images::illumination, images::filtered},
            .enqueue = enqueue};
}

Pass anti_alias() {
    const auto enqueue = [](PassContext& pass) {
        pass.launch(anti_alias_kernel, range_over_image(pass.frame), {{"step", denoiser_step(pass.frame)}});
    };
    return {
        .name = "anti-alias",
        .kernels = {anti_alias_kernel},
        .reads = {images::features, images::motions, images::colors, images::illumination, buffers::previous_denoised},
        .writes = {buffers::denoised},
        .enqueue = enqueue};
}

}  // namespace rayscope
