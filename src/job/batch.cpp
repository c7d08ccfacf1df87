#include "job/batch.hpp"

#include <cstring>

#include "core/cancellation.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "render/waves.hpp"

namespace rayscope {
namespace {

constexpr std::string_view read_back_stage = "read back";

/// The host stays a batch ahead of the device. Each batch is some frames that add samples, and a last one that only
/// carries its results away.
class BatchRun {
public:
    BatchRun(Renderer& renderer, const Scene& scene, const BatchJob& job, ReadBackMemory& read_back)
        : renderer_(renderer),
          scene_(scene),
          job_(job),
          read_back_(read_back),
          view_(job.view),
          pixels_(view_.rendered_region().pixel_count()) {
        view_.extra_layers.clear();
        for (const LayerArray& array : job.arrays) view_.extra_layers.insert(array.format.layer);
        view_.trace.layer = view_.extra_layers.extract(view_.extra_layers.begin()).value();
        view_.has_worlds = job.worlds.differ();
    }
    BatchRun(const BatchRun&) = delete;
    BatchRun& operator=(const BatchRun&) = delete;

    ~BatchRun() {
        try {
            renderer_.queue().wait();
        } catch (const Error&) {
            // The error that ended the job is the one to report.
        }
        renderer_.abandon_frames();
    }

    StillTotals run() {
        const size_t count = job_.cameras.size(), most = renderer_.max_batch(view_, job_.worlds);
        for (size_t first = 0; first < count; first += most) {
            start_batch(first, std::min(most, count - first));
            add_samples();
            send_results(first, read_back_[first / most % 2]);
        }
        collect_until(0);
        return totals_;
    }

private:
    void start_batch(size_t first, size_t count) {
        view_.batch.assign(job_.cameras.begin() + first, job_.cameras.begin() + first + count);
        view_.camera = view_.batch[0];
        const bool has_next = view_.renders(Layer::flow) && first + count < job_.cameras.size();
        view_.next_camera = has_next ? std::optional(job_.cameras[first + count]) : std::nullopt;
        if (view_.has_worlds) renderer_.set_worlds(scene_, job_.worlds.part(first, count + has_next));
        renderer_.set_view(view_);
        renderer_.restart();
    }

    /// A frame has only a few waves, so that the job can stop soon.
    void add_samples() {
        const size_t views = view_.batch.size(), paths_per_frame = size_t{8} * wave_capacity(renderer_.device());
        const int samples = view_.sampled_layer_mask() != 0 ? job_.samples : 1;
        const int most = std::clamp<size_t>(paths_per_frame / (views * pixels_), 1, 256);
        for (int done = 0; done < samples; done += most) {
            const int added = std::min(most, samples - done);
            collect_until(2);
            renderer_.submit({.samples = added});
            when_finished_.emplace_back([this, share = static_cast<double>(added) / samples * views] {
                views_done_ += share;
                if (job_.show_progress) job_.show_progress(views_done_ / job_.cameras.size());
            });
        }
    }

    void send_results(size_t first, PinnedMemory& pinned) {
        // The batch before the last has then left `pinned`.
        collect_until(2);
        Queue& queue = renderer_.queue();
        const size_t pixels = view_.batch.size() * pixels_;
        size_t host_bytes = 0;
        for (const LayerArray& array : job_.arrays) host_bytes += array.host ? pixels * array.format.pixel_bytes() : 0;
        if (pinned.bytes < host_bytes) pinned = queue.context().create_pinned("the results", host_bytes);

        std::vector<std::pair<std::span<std::byte>, std::byte*>> copies;
        std::byte* next = pinned.data.get();
        for (const auto& [format, host, device] : job_.arrays) {
            const Memory& packed = renderer_.pack_layer(format, job_.display);
            const size_t bytes = pixels * format.pixel_bytes(), offset = first * pixels_ * format.pixel_bytes();
            if (host) {
                queue.read(read_back_stage, packed, copies.emplace_back(std::span(next, bytes), host + offset).first);
                next += bytes;
            } else {
                queue.acquire(device);
                queue.copy(read_back_stage, packed, device, 0, bytes, offset);
                queue.release(device);
            }
        }
        renderer_.submit({.samples = 0});
        when_finished_.emplace_back([copies] {
            for (const auto& copy : copies) {
                parallel_chunks(copy.first.size(), 2 << 20, [&](size_t begin, size_t end) {
                    std::memcpy(copy.second + begin, &copy.first[begin], end - begin);
                });
            }
        });
    }

    void collect_until(size_t frames_left) {
        for (; renderer_.frames_in_flight() > frames_left; when_finished_.pop_front()) {
            const FrameReport report = renderer_.wait();
            totals_ += {0, report.rays, report.dropped_samples};
            when_finished_.front()();
            stop_if_cancelled();
        }
    }

    Renderer& renderer_;
    const Scene& scene_;
    const BatchJob& job_;
    ReadBackMemory& read_back_;
    View view_;
    size_t pixels_;                                    ///< of one view
    std::deque<std::function<void()>> when_finished_;  ///< for each frame in flight
    double views_done_ = 0;
    StillTotals totals_;
};

}  // namespace

StillTotals render_batches(Renderer& renderer, const Scene& scene, const BatchJob& job, ReadBackMemory& read_back) {
    return BatchRun(renderer, scene, job, read_back).run();
}

}  // namespace rayscope
