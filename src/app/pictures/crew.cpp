#include "app/pictures/crew.hpp"

#include <future>
#include <mutex>

#include "core/stopwatch.hpp"

namespace rayscope {
namespace {

/// A film's sums are floats, which would round away ever more of each new sample.
constexpr uint32_t most_samples_a_film = 4096;

Tally render_share(Crew::Member& member, View view, SampleSet share, const KeepGoing& keep_going) {
    const Stopwatch watch;
    Tally tally;
    while (!share.empty() && (tally.samples.empty() || keep_going(0))) {
        const SampleSet::Run run = share.runs()[0];
        view.first_sample = run.first;
        member.totals += render_still(*member.renderer, view, std::min(run.size(), most_samples_a_film), keep_going);
        tally.add(member.renderer->read_tally());
        share = share.without(tally.samples);
    }
    member.seconds += watch.milliseconds() / 1000;
    return tally;
}

}  // namespace

Crew::Crew(std::span<const Context> contexts, const DeviceOptions& options, const Scene& scene,
           const TraceSettings& trace) {
    for (const Context& context : contexts) members_.push_back({context.device(), options.strategy(context.device())});
    for_each_at_once([&](size_t i) {
        members_[i].renderer =
            std::make_unique<Renderer>(contexts[i], scene, members_[i].strategy, trace, options.render);
    });
}

void Crew::for_each_at_once(const std::function<void(size_t index)>& task) {
    std::vector<std::pair<Member*, std::future<void>>> tasks;
    for (size_t i = 0; i < members_.size(); ++i) {
        if (members_[i].has_failed) continue;
        tasks.emplace_back(&members_[i],
                           std::async(tasks.empty() ? std::launch::deferred : std::launch::async, task, i));
    }
    size_t working = tasks.size();
    for (auto& [member, result] : tasks) {
        try {
            result.get();
        } catch (const Error& error) {
            if (--working == 0) throw;
            warn_of_leaving_out(member->device, error);
            member->has_failed = true;
            member->renderer.reset();
        }
    }
}

void Crew::update(const Scene& scene) {
    for_each_at_once([&](size_t i) { members_[i].renderer->update(scene); });
}

std::vector<double> Crew::speeds() const {
    std::vector<double> speeds;
    speeds.reserve(members_.size());
    for (const Member& member : members_) {
        // One that is not yet measured gets the work, so that it will be.
        constexpr double untried = 1e12;
        speeds.push_back(member.has_failed ? 0 : member.seconds > 0 ? member.totals.samples / member.seconds : untried);
    }
    return speeds;
}

Tally Crew::render_round(const View& view, const SampleSet& missing, const KeepGoing& keep_going) {
    const std::vector<SampleSet> shares = split_by_speed(missing, speeds());
    std::vector<Tally> tallies(members_.size());
    std::mutex mutex;
    std::atomic<bool> one_is_done = false;
    for_each_at_once([&](size_t i) {
        if (shares[i].empty()) return;
        tallies[i] = render_share(members_[i], view, shares[i], [&](uint32_t samples) {
            const std::scoped_lock lock(mutex);
            return keep_going(samples) && !one_is_done;
        });
        one_is_done = true;
    });
    Tally sum;
    for (Tally& tally : tallies) sum.add(std::move(tally));
    return sum;
}

Tally Crew::render_denoised(const View& view, int samples, const KeepGoing& keep_going) {
    lead().set_view(view);
    const StillTotals totals = add_samples(lead(), samples, keep_going);
    members_[0].totals += totals;
    Tally tally = lead().read_tally();
    tally.samples = SampleSet(0, totals.samples);
    return tally;
}

Renderer& Crew::lead() {
    return *std::ranges::find(members_, false, &Member::has_failed)->renderer;
}

}  // namespace rayscope
