#include "job/device_group.hpp"

#include <future>
#include <mutex>

#include "core/log.hpp"
#include "core/stopwatch.hpp"

namespace rayscope {
namespace {

/// A film's sums are floats, so a larger sum would round away more and more of each new sample.
constexpr uint32_t max_samples_per_film = 4096;

/// With a noise level, only a few noisy tiles get that far, and reading the film would take longer than sampling them.
constexpr uint32_t max_adaptive_samples_per_film = 65536;

}  // namespace

void warn_of_leaving_out(const Device& device, const Error& error) {
    log::warning(fmt::format("device {} is left out: {}", device.index, error.what()));
}

DeviceGroup::DeviceGroup(std::span<const DeviceChoice> devices, const Scene& scene, const View& view,
                         const RenderOptions& options)
    : renderers_(devices.size()) {
    for (const auto& [context, strategy] : devices) {
        work_.push_back({context.device(), strategy});
        compile_clocks_.push_back(context.compile_clock());
    }
    RenderOptions for_view = options;
    for_view.extra_layers = view.extra_layers;
    for_view.denoises = view.denoises;
    for_view.denoiser = view.denoiser;
    for_each_device([&](size_t i) {
        renderers_[i] =
            std::make_unique<Renderer>(devices[i].context, scene, devices[i].strategy, view.trace, for_view);
    });
    const auto texture_side = [](const std::unique_ptr<Renderer>& renderer) {
        return renderer ? renderer->texture_limit().value_or(INT32_MAX) : 0;
    };
    const int largest = texture_side(*std::ranges::max_element(renderers_, {}, texture_side));
    for_each_device([&](size_t i) {
        if (texture_side(renderers_[i]) < largest) throw Error("it has less room for the textures than another device");
    });
}

double DeviceGroup::compile_seconds() const {
    double longest_ms = 0;
    for (const auto& clock : compile_clocks_) longest_ms = std::max(longest_ms, clock->milliseconds());
    return longest_ms / 1000;
}

std::vector<std::string> DeviceGroup::warnings() const {
    std::vector<std::string> all;
    for (const auto& renderer : renderers_) {
        if (renderer) std::ranges::copy(renderer->warnings(), std::back_inserter(all));
    }
    return all;
}

void DeviceGroup::for_each_device(const std::function<void(size_t index)>& task) {
    std::vector<std::pair<size_t, std::future<void>>> tasks;
    for (size_t i = 0; i < work_.size(); ++i) {
        if (work_[i].has_failed) continue;
        tasks.emplace_back(i, std::async(tasks.empty() ? std::launch::deferred : std::launch::async, task, i));
    }
    size_t working = tasks.size();
    for (auto& [index, result] : tasks) {
        try {
            result.get();
        } catch (const Error& error) {
            if (--working == 0) throw;
            warn_of_leaving_out(work_[index].device, error);
            work_[index].has_failed = true;
            renderers_[index].reset();
        }
    }
}

void DeviceGroup::update(const Scene& scene) {
    for_each_device([&](size_t i) {
        renderers_[i]->update(scene);
        if (const auto repair = renderers_[i]->tree_repair(false)) repair();
    });
}

void DeviceGroup::look_ahead(const Scene& scene) {
    for_each_device([&](size_t i) { renderers_[i]->look_ahead(scene); });
}

size_t DeviceGroup::max_layers(const View& view) const {
    size_t layers = view.layers().size();
    for (const auto& renderer : renderers_) {
        if (renderer) layers = std::min(layers, renderer->max_layers(view));
    }
    return layers;
}

std::vector<double> DeviceGroup::speeds() const {
    std::vector<double> speeds;
    speeds.reserve(work_.size());
    for (const DeviceWork& work : work_) {
        // A device that has not been measured counts as very fast, so that it gets work and is measured.
        constexpr double untried = 1e12;
        speeds.push_back(work.has_failed ? 0 : work.seconds > 0 ? work.totals.samples / work.seconds : untried);
    }
    return speeds;
}

/// Reads the film of a device that has just rendered `totals`, and counts that work.
LayerSnapshots DeviceGroup::take_film(size_t index, StillTotals totals, uint32_t sample_count) {
    Renderer& renderer = *renderers_[index];
    const SampleSet samples(renderer.view().first_sample, sample_count);
    LayerSnapshots film;
    for (const Layer layer : renderer.view().layers()) film[layer] = {samples, renderer.read_layer(layer)};
    totals.samples *= film.size();
    work_[index].totals += totals;
    return film;
}

LayerSnapshots DeviceGroup::render_share(size_t index, View view, SampleSet share, const KeepGoing& keep_going) {
    const Stopwatch watch;
    LayerSnapshots sum;
    while (!share.empty() && (sum.empty() || keep_going(0))) {
        const SampleSet::Run run = share.runs()[0];
        view.first_sample = run.first;
        const int samples =
            std::min(run.size(), view.noise_level > 0 ? max_adaptive_samples_per_film : max_samples_per_film);
        const StillTotals totals = render_still(*renderers_[index], view, samples, keep_going);
        add_snapshots(sum, take_film(index, totals, totals.samples));
        if (renderers_[index]->noisy_share() == 0) break;
        share = share.without(sum.begin()->second.samples);
    }
    work_[index].seconds += watch.milliseconds() / 1000;
    return sum;
}

LayerSnapshots DeviceGroup::render_round(const View& view, const SampleSet& missing, const KeepGoing& keep_going) {
    const std::vector<SampleSet> shares = split_by_speed(missing, speeds());
    std::vector<LayerSnapshots> films(work_.size());
    std::mutex mutex;
    std::atomic<bool> one_is_done = false;
    for_each_device([&](size_t i) {
        if (shares[i].empty()) return;
        films[i] = render_share(i, view, shares[i], [&](uint32_t samples) {
            const std::scoped_lock lock(mutex);
            return keep_going(samples) && !one_is_done;
        });
        one_is_done = true;
    });
    LayerSnapshots sum;
    for (LayerSnapshots& film : films) add_snapshots(sum, std::move(film));
    return sum;
}

LayerSnapshots DeviceGroup::render_denoised(const View& view, int samples, const KeepGoing& keep_going) {
    Renderer& renderer = *renderers_.at(0);
    renderer.set_view(view);
    const StillTotals totals = add_samples(renderer, samples, keep_going);
    // If nothing has moved since the last frame, the film goes on from there, and may be clean enough already.
    return take_film(0, totals, totals.samples > 0 ? totals.samples : renderer.accumulated_samples());
}

Renderer& DeviceGroup::first_renderer() {
    return **std::ranges::find_if(renderers_, [](const auto& renderer) { return renderer != nullptr; });
}

}  // namespace rayscope
