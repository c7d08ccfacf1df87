#include "render/sample_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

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

}  // namespace rayscope
