#include "job/snapshot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"
#include "shared/frame.h"

namespace rayscope {

SampleSet::SampleSet(uint32_t first, uint32_t count) {
    if (count > 0) runs_.push_back({first, first + count});
}

uint32_t SampleSet::size() const {
    uint32_t count = 0;
    for (const Run& run : runs_) count += run.size();
    return count;
}

void SampleSet::add(const SampleSet& other) {
    std::vector<Run> all;
    std::ranges::merge(runs_, other.runs_, std::back_inserter(all), {}, &Run::first, &Run::first);
    runs_.clear();
    for (const Run& run : all) {
        if (runs_.empty() || run.first > runs_.back().end) runs_.push_back(run);
        runs_.back().end = std::max(runs_.back().end, run.end);
    }
}

SampleSet SampleSet::without(const SampleSet& other) const {
    SampleSet rest;
    for (Run run : runs_) {
        for (const Run& hole : other.runs_) {
            if (hole.end <= run.first || hole.first >= run.end) continue;
            if (hole.first > run.first) rest.runs_.push_back({run.first, hole.first});
            run.first = hole.end;
        }
        if (run.first < run.end) rest.runs_.push_back(run);
    }
    return rest;
}

SampleSet SampleSet::take(uint32_t count) {
    SampleSet taken;
    for (const Run& run : runs_) taken.add({run.first, std::min(run.size(), count - taken.size())});
    *this = without(taken);
    return taken;
}

std::string SampleSet::text() const {
    std::string list;
    for (const Run& run : runs_) {
        list += fmt::format("{}{}", list.empty() ? "" : ",", run.first);
        if (run.size() > 1) list += fmt::format("-{}", run.end - 1);
    }
    return list;
}

std::vector<SampleSet> split_by_speed(SampleSet samples, std::span<const double> speeds) {
    struct Worker {
        double speed;
        uint32_t count;
    };
    const double total_speed = std::reduce(speeds.begin(), speeds.end());
    std::vector<Worker> workers;
    int64_t left = samples.size();
    for (const double speed : speeds) {
        workers.push_back({speed, static_cast<uint32_t>(speed / total_speed * samples.size())});
        left -= workers.back().count;
    }
    const auto rate_with_one_more = [](const Worker& worker) { return worker.speed / (worker.count + 1.0); };
    for (; left > 0; --left) ++std::ranges::max_element(workers, {}, rate_with_one_more)->count;
    std::vector<SampleSet> shares(workers.size());
    for (size_t i = 0; i < shares.size(); ++i) shares[i] = samples.take(workers[i].count);
    return shares;
}

void FilmSnapshot::add(FilmSnapshot more) {
    if (more.samples.empty()) return;
    // As on a film, the earliest sample decides what the light meter sees in a pixel. So the snapshot that has it comes
    // first.
    const auto rank = [](const FilmSnapshot& snapshot) {
        return std::pair(snapshot.image.dropped.empty(), snapshot.samples.runs()[0].first);
    };
    if (samples.empty() || rank(more) < rank(*this)) std::swap(*this, more);
    if (more.samples.empty()) return;

    if (image.reflectances.empty() && !more.image.reflectances.empty()) {
        image.reflectances = std::move(more.image.reflectances);
        image.light = more.image.light;
    }
    image.noise = std::move(more.image.noise);
    if (more.image.features.empty()) image.features = {};
    using Features = gpu::FilmFeatures;
    FloatImage& mean = image.mean;
    std::vector<uint32_t>& dropped = image.dropped;
    dropped.resize(mean.pixels.size());
    more.image.dropped.resize(mean.pixels.size());
    const double own_count = samples.size(), other_count = more.samples.size();
    parallel_chunks(mean.pixels.size(), 1 << 16, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            const uint32_t other_dropped = gpu::dropped_count(more.image.dropped[i]);
            const double own = own_count - gpu::dropped_count(dropped[i]), other = other_count - other_dropped;
            const glm::dvec4 sum = own * glm::dvec4(mean.pixels[i]) + other * glm::dvec4(more.image.mean.pixels[i]);
            mean.pixels[i] = sum / std::max(own + other, 1.0);
            dropped[i] += other_dropped;
            if (image.features.empty()) continue;
            for (const auto member : {&Features::color_root, &Features::emission_gloss, &Features::normal_depth}) {
                vec4& feature = image.features[i].*member;
                feature += static_cast<float>(other_count / (own_count + other_count)) *
                           (more.image.features[i].*member - feature);
            }
        }
    });
    samples.add(more.samples);
}

bool FilmSnapshot::has_dropped_samples() const {
    return std::ranges::any_of(image.dropped, [](uint32_t count) { return gpu::dropped_count(count) > 0; });
}

FloatImage FilmSnapshot::sample_counts() const {
    FloatImage counts(image.mean.width, image.mean.height);
    const uint32_t all = samples.size();
    for (size_t i = 0; i < counts.pixels.size(); ++i) {
        const uint32_t dropped = image.dropped.empty() ? 0 : gpu::dropped_count(image.dropped[i]);
        counts.pixels[i] = vec4(vec3(static_cast<float>(all - dropped)), 1);
    }
    return counts;
}

double FilmSnapshot::mean_sample_count() const {
    uint64_t dropped = 0;
    for (const uint32_t count : image.dropped) dropped += gpu::dropped_count(count);
    return samples.size() - static_cast<double>(dropped) / static_cast<double>(image.mean.pixels.size());
}

void add_snapshots(LayerSnapshots& sum, LayerSnapshots more) {
    // This moves the layers that `sum` lacks, and leaves the others.
    sum.merge(more);
    for (auto& [layer, snapshot] : more) {
        // Two devices may disagree about an edge, and a blend of their ids would be no id.
        if (is_exact(layer)) {
            sum[layer].samples.add(snapshot.samples);
        } else {
            sum[layer].add(std::move(snapshot));
        }
    }
}

}  // namespace rayscope
