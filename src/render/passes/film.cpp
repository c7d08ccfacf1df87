// The film: the loops that fill it, the pass that adds each wave to it, and the ways to read it.

#include <bit>

#include "render/passes/passes.hpp"

namespace rayscope {
namespace {

constexpr std::string_view ray_count_stage = "ray count";
constexpr KernelName accumulate_kernel{"film", "accumulate"};
constexpr KernelName count_rays_kernel{"film", "count_rays"};
constexpr PassBuffer totals_buffer{"totals", "the totals", Per::frame, sizeof(gpu::Totals)};

/// The waves of the frame that is being enqueued.
struct LaunchedWaves {
    size_t most_paths = 0;
    std::vector<std::string_view> stages;
};

void time_waves(FrameState& frame) {
    LaunchedWaves waves = std::exchange(frame.state<LaunchedWaves>(), {});
    if (frame.context.device().is_cpu) return;
    frame.on_completion.emplace_back([&limit = frame.wave_limit, launched = std::move(waves)](FrameReport& report) {
        double longest_ms = 0;
        for (const StageTime& stage : report.times.stages) {
            if (find_name(launched.stages, stage.name)) longest_ms = std::max(longest_ms, stage.longest_ms);
        }
        if (longest_ms > 0) limit.record(launched.most_paths, longest_ms);
    });
}

/// The totals at the end of the last frame that was reported.
struct ReportedTotals {
    gpu::Totals totals{};
};

gpu::FilmLayer describe_layer(const FrameState& frame, Layer layer) {
    const bool is_denoised = frame.view.is_denoised_by_renderer() && layer == Layer::picture;
    return {.bounds = pack_rect(frame.film.bounds),
            .plane = gpu::layer_plane(frame.view.layer_mask(), static_cast<uint32_t>(layer)) * frame.view.view_count(),
            .samples = is_exact(layer) ? std::min(frame.film.samples, 1u) : frame.film.samples,
            .denoised_weight = is_denoised ? 1 - frame.request.undenoised_share : 0};
}

/// Reads the view's region from one plane of a buffer that has the film's bounds.
template <class Pixel>
void read_region(FrameState& frame, const PassBuffer& buffer, uint32_t plane, std::vector<Pixel>& pixels) {
    Rectangle part = rectangle_in(frame.film.bounds, frame.view.rendered_region(), sizeof(Pixel));
    part.y += size_t{plane} * frame.film.bounds.size.y;
    frame.queue.read("read back", frame.buffer(buffer), part, pixels.data());
}

std::vector<gpu::FilmFeatures> read_features(FrameState& frame) {
    std::vector<gpu::FilmFeatures> features(frame.view.rendered_region().pixel_count());
    read_region(frame, buffers::film_features, 0, features);
    const auto samples = static_cast<float>(frame.film.samples);
    for (auto& [color_root, emission_gloss, normal_depth] : features) {
        for (vec4* sum : {&color_root, &emission_gloss, &normal_depth}) *sum /= samples;
    }
    return features;
}

}  // namespace

Pass for_each_step(const FramePlan& plan, Passes body) {
    const auto enqueue = [guides = plan.guides](PassContext& pass) {
        FrameState& frame = pass.frame;
        const auto samples = static_cast<uint32_t>(frame.request.samples);
        frame.wants_guide = frame.is_guided = false;
        for (uint32_t done = 0; done < samples; done += frame.step_samples) {
            const uint32_t before_training = guides ? samples_until_training(frame.view, frame.next_sample()) : samples;
            frame.step_samples = frame.view.denoises_each_sample() ? 1 : std::min(before_training, samples - done);
            pass.enqueue_body();
            frame.film.samples += frame.step_samples;
        }
    };
    return {.name = "steps", .enqueue = enqueue, .body = std::move(body)};
}

Pass for_each_wave(Passes body) {
    const auto enqueue = [stages = names_of(body)](PassContext& pass) {
        FrameState& frame = pass.frame;
        const uint32_t capacity = frame.wave_limit.paths(), first = frame.next_sample();
        const std::vector<WaveLaunch> waves =
            frame.active_tiles
                ? plan_sparse_waves(*frame.active_tiles, frame.strategy, capacity, first, frame.step_samples)
                : plan_waves(frame.view, frame.strategy, capacity, first, frame.step_samples);
        for (const WaveLaunch& wave : waves) {
            frame.wave = wave;
            pass.enqueue_body();
        }
        auto& launched = frame.state<LaunchedWaves>();
        launched = {std::max(launched.most_paths, waves.empty() ? 0 : waves[0].paths.items[0]), stages};
    };
    return {.name = "waves", .enqueue = enqueue, .body = std::move(body), .repeats_for_waves = true};
}

Pass accumulate() {
    const auto enqueue = [](PassContext& pass) {
        FrameState& frame = pass.frame;
        frame.film.light = frame.scene->arrays.light;
        const uint32_t starts_film = frame.wave.wave.first_sample == frame.film.first_sample;
        Range range = frame.wave.pixels;
        range.items[2] = std::popcount(frame.view.sampled_layer_mask()) * frame.view.view_count();
        pass.launch(accumulate_kernel, range,
                    {{"film_bounds", pack_rect(frame.film.bounds)}, {"starts_film", starts_film}});
    };
    return {.name = "accumulate",
            .kernels = {accumulate_kernel},
            .reads = {buffers::samples},
            .writes = {buffers::sums, buffers::dropped, buffers::reflectances, totals_buffer},
            .enqueue = enqueue};
}

Pass count_rays() {
    const auto enqueue = [](PassContext& pass) {
        pass.launch(count_rays_kernel, one_work_item, {{"camera_rays", pass.frame.wave.camera_rays}});
    };
    return {.name = ray_count_stage,
            .kernels = {count_rays_kernel},
            .writes = {buffers::counters, totals_buffer},
            .enqueue = enqueue};
}

Pass report_totals() {
    const auto enqueue = [](PassContext& pass) {
        FrameState& frame = pass.frame;
        time_waves(frame);
        const auto* now = frame.staging.read<gpu::Totals>(ray_count_stage, frame.buffer(totals_buffer));
        frame.on_completion.emplace_back([now, &before = frame.state<ReportedTotals>().totals](FrameReport& report) {
            report.rays = now->rays - before.rays;
            report.dropped_samples = now->dropped_samples - before.dropped_samples;
            before = *now;
        });
    };
    return {.name = ray_count_stage, .reads = {totals_buffer}, .enqueue = enqueue};
}

std::vector<PassBuffer> film_buffers(const FramePlan& plan) {
    if (plan.view.is_denoised_by_renderer()) return {buffers::sums, buffers::dropped, buffers::denoised};
    return {buffers::sums, buffers::dropped};
}

// Without the denoiser the kernels never read `denoised`, so any buffer will do.
FilmArguments::FilmArguments(FrameState& frame, Layer which)
    : layer(describe_layer(frame, which)),
      denoised_(frame.buffer(frame.view.is_denoised_by_renderer() ? buffers::denoised : buffers::sums)) {}

std::vector<KernelArgument> FilmArguments::with(std::initializer_list<KernelArgument> others) const {
    std::vector<KernelArgument> all{{"film_layer", layer}, {"denoised", denoised_}};
    all.insert(all.end(), others);
    return all;
}

LayerImage read_film(FrameState& frame, Layer layer) {
    if (!frame.view.renders(layer)) throw Error("the layer {} was not rendered", name_of(layer));
    const ivec2 size = frame.view.rendered_region().size;
    LayerImage image{FloatImage(size.x, size.y)};
    const gpu::FilmLayer film = describe_layer(frame, layer);
    if (film.samples == 0) return image;

    std::vector<vec4>& pixels = image.mean.pixels;
    std::vector<vec4> denoised(film.denoised_weight > 0 ? pixels.size() : 0);
    image.dropped.resize(pixels.size());
    image.reflectances.resize(pixels.size());
    image.light = frame.film.light;
    read_region(frame, buffers::reflectances, film.plane, image.reflectances);
    read_region(frame, buffers::sums, film.plane, pixels);
    read_region(frame, buffers::dropped, film.plane, image.dropped);
    if (!denoised.empty()) {
        read_region(frame, buffers::denoised, 0, denoised);
    } else if (frame.view.uses(Denoiser::network) && layer == Layer::picture) {
        image.features = read_features(frame);
    }
    frame.queue.finish();
    if (frame.view.noise_level > 0 && layer == Layer::picture) image.noise = read_noise(frame);
    for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = gpu::pixel_mean(pixels[i], film.samples, image.dropped[i]);
    for (size_t i = 0; i < denoised.size(); ++i) {
        pixels[i] = film.denoised_weight == 1 ? denoised[i] : glm::mix(pixels[i], denoised[i], film.denoised_weight);
    }
    return image;
}

void load_film(FrameState& frame, const LayerImage& image) {
    frame.film = {.bounds = frame.view.rendered_region(), .samples = 1, .light = image.light};
    std::vector<uint32_t> flags(image.mean.pixels.size());
    std::ranges::transform(image.dropped, flags.begin(), [](uint32_t count) { return count & PIXEL_IS_BACKGROUND; });
    const auto write = [&](const PassBuffer& buffer, const auto& pixels) {
        frame.queue.write("film upload", frame.buffer(buffer), std::as_bytes(std::span(pixels)), Queue::Blocks::yes);
    };
    write(buffers::sums, image.mean.pixels);
    write(buffers::dropped, flags);
    if (!image.features.empty()) write(buffers::film_features, image.features);
    // With this grey, the typical luminance is shown as 0.25, as it was for the parts that have no reflectances.
    const float grey = frame.view.trace.layer == Layer::picture ? 0.25f / TYPICAL_WHITE : 1;
    write(buffers::reflectances, image.reflectances.empty() ? std::vector(flags.size(), grey) : image.reflectances);
}

}  // namespace rayscope
