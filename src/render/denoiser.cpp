#include "render/denoiser.hpp"

#include <utility>

namespace rayscope {

Denoiser::Denoiser(const Context& context, const DeviceScene& scene, const FrameKernels& kernels, Queue& queue)
    : context_(context), scene_(scene), kernels_(kernels), queue_(queue) {}

void Denoiser::forget() {
    step_ = {};
}

void Denoiser::note_new_view() {
    constexpr uint32_t most_picture_age = 8;
    step_.steps_at_rest = 0;
    step_.picture_age = std::min(step_.picture_age, most_picture_age);
}

void Denoiser::note_new_scene() {
    note_new_view();
    step_.scene_changed = true;
}

void Denoiser::reserve(ivec2 size) {
    const size_t pixels = size_t{1} * size.x * size.y;
    if (pixels * sizeof(vec4) <= light_.bytes) return;
    forget();
    const auto image_of = [&](size_t item) { return context_.create_buffer("the denoiser's images", pixels * item); };
    for (Past* past : {&now_, &before_})
        *past = {image_of(sizeof(gpu::Guide)), image_of(sizeof(vec4)), image_of(sizeof(vec4))};
    for (Memory* image : {&colors_, &light_, &spare_}) *image = image_of(sizeof(vec4));
    motions_ = image_of(sizeof(vec2));
}

void Denoiser::begin_step(const View& view) {
    reserve(view.size);
    std::swap(now_, before_);
    step_.before = std::exchange(step_.now, pack_shot(view));
    // A smaller picture stands for less.
    const double growth = static_cast<double>(step_.now.height) / std::max(step_.before.height, 1u);
    if (growth > 1) step_.picture_age /= growth * growth;
}

void Denoiser::add(const gpu::View& view, const WaveLaunch& launch, const WaveOutput& output, bool has_moved) {
    kernels_.reproject->with(
        step_, scene_.buffers, scene_.lighting, has_moved ? scene_.old_pairs : scene_.buffer(SceneBuffer::pairs),
        has_moved ? scene_.old_instances : scene_.buffer(SceneBuffer::instances), view, launch.wave, output.samples,
        before_.guides, before_.moments, now_.guides, now_.moments, colors_, motions_, light_);
    queue_.launch("reproject", *kernels_.reproject, launch.range);
}

void Denoiser::launch_over_image(std::string_view label, const Kernel& kernel) {
    const size_t rows = items_of(kernels_.strategy.workgroup) / 16;
    queue_.launch(label, kernel, {{step_.now.width, step_.now.height, 1}, {16, rows, 1}});
}

void Denoiser::end_step() {
    for (const int stride : {1, 2, 4, 8, 16}) {
        launch_over_image("filter", kernels_.smooth_light->with(step_.now, stride, now_.guides, light_, spare_));
        std::swap(light_, spare_);
    }
    launch_over_image("anti-alias", kernels_.anti_alias->with(step_, now_.guides, motions_, colors_, light_,
                                                              before_.picture, now_.picture));
    ++step_.steps_at_rest;
    ++step_.picture_age;
    step_.scene_changed = false;
}

const Memory& Denoiser::sums_for(const Film& film, float film_share) {
    launch_over_image("anti-alias",
                      kernels_.stand_in_for_film->with(step_.now, film.samples(), film_share, now_.picture, film.sums(),
                                                       film.dropped(), spare_));
    return spare_;
}

}  // namespace rayscope
