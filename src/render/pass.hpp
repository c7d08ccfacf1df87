#pragma once

#include <any>
#include <functional>
#include <map>
#include <typeindex>

#include "compute/staging.hpp"
#include "render/device_scene.hpp"
#include "render/pack/view.hpp"
#include "render/waves.hpp"
#include "shared/guide.h"

/// A frame is a list of passes (passes/frame.cpp). A pass names its kernels and the buffers that it reads and writes,
/// and has a function that enqueues its work. From that declaration the renderer compiles the kernels, allocates the
/// buffers, checks the order of the list, and gives each kernel parameter the buffer of the same name.
namespace rayscope {

/// Says how many elements a PassBuffer has. Tiles and pixels are counted for all the views of a batch.
enum class Per {
    frame,         ///< there is a single element
    view,          ///< each view of a batch, and one more
    path,          ///< each path of the largest wave
    layer_path,    ///< each of those paths in each sampled layer
    tile,          ///< each tile that the film's bounds touch, and a few more
    pixel,         ///< each pixel of the full image
    padded_pixel,  ///< each pixel of the full image, padded as the denoising network needs it
    film_pixel,    ///< each pixel of the film's bounds, which may be only the region
    layer_pixel,   ///< each of those pixels in each rendered layer
};

/// Describes a device buffer that passes use. The buffer is made when a pass first needs it, and keeps its contents
/// from frame to frame unless it has to grow. A new buffer holds zeros, unless it has an element for each path.
struct PassBuffer {
    std::string_view name;         ///< identifies the buffer; a kernel parameter of this name receives it
    std::string_view description;  ///< names the buffer in error messages
    Per per = Per::frame;
    size_t element_bytes = 0;

    bool operator==(const PassBuffer&) const = default;
    bool holds_paths() const { return per == Per::path || per == Per::layer_path; }
};

/// The top left pixel of each tile of a sparse wave, as two 16-bit numbers. Every kernel may read it.
inline constexpr PassBuffer active_tiles_buffer{"active_tiles", "the list of noisy tiles", Per::tile, sizeof(uint32_t)};

/// The cameras of a batch, and then the next camera. Every kernel may read it.
inline constexpr PassBuffer batch_views_buffer{"batch_views", "the cameras", Per::view, sizeof(gpu::BatchView)};

/// The film holds the sums of each pixel's samples. Its contents are in the buffers `sums` and `dropped`.
struct Film {
    Region bounds;                           ///< the pixels that its buffers hold
    uint32_t first_sample = 0;               ///< the index of its first sample in each pixel's sequence
    uint32_t samples = 0;                    ///< per pixel, including those of the frames in flight
    SceneLight light;                        ///< of the scene that the samples are from
    uint64_t number = 0;                     ///< counts the films for which the network has had samples
    std::optional<uint32_t> loaded_samples;  ///< if its only sample is a mean from the host, of how many
};

/// Each counter rises whenever something changes. A pass that keeps results from earlier frames compares the counters
/// with those that it last saw.
struct Revisions {
    uint64_t view = 0;
    uint64_t scene = 0;
    uint64_t history = 0;  ///< rises when nothing from earlier frames may be used any more
};

/// Everything that the passes of a frame work on. One object serves all the frames of a renderer.
class FrameState {
public:
    /// `frames_in_flight` is the most frames that may be on the device while another is enqueued.
    FrameState(const Context& device_context, size_t frames_in_flight, std::shared_ptr<BufferPool> pool = {});

    const Context context;
    Staging staging;
    Queue queue;  ///< comes after `staging`, so that its commands finish before their memory is freed

    const DeviceScene* scene = nullptr;  ///< null if the passes only show a film
    KernelLibrary* kernels = nullptr;
    View view;  ///< if it upscales, its size is the one that is traced
    ivec2 upscaled_size{0};
    Strategy strategy;
    Film film;
    Revisions revisions;

    FrameRequest request;
    uint32_t step_samples = 0;  ///< the samples per pixel that the waves now being enqueued add to the film
    bool wants_guide = false;   ///< whether those samples would gain from the guide
    bool is_guided = false;     ///< whether they follow it, for which its kernels must also be built
    WaveLimit wave_limit;
    WaveLaunch wave;  ///< the wave that is being enqueued

    std::optional<ActiveTiles> active_tiles;  ///< if this is set, only those tiles get samples

    /// These are called with the frame's report when the frame has finished on the device.
    std::vector<std::function<void(FrameReport&)>> on_completion;

    /// The index of the sample that comes next in each pixel's sequence.
    uint32_t next_sample() const { return film.first_sample + film.samples; }

    /// Makes or grows the buffer if the current view needs that.
    const Memory& buffer(const PassBuffer& which);

    /// Exchanges the memory of two buffers, without copying.
    void swap(const PassBuffer& a, const PassBuffer& b);

    void release_large_buffers() { large_buffers_->clear(); }

    /// What a pass keeps on the host from frame to frame. There is one object of each type, made on first use.
    template <class State>
    State& state() {
        std::any& stored = states_[typeid(State)];
        return stored.has_value() ? std::any_cast<State&>(stored) : stored.emplace<State>();
    }

private:
    size_t element_count(Per per) const;
    Memory& slot_of(const PassBuffer& which);

    BufferPool small_buffers_;
    std::shared_ptr<BufferPool> large_buffers_;
    std::map<std::type_index, std::any> states_;
};

class PassContext;

struct Pass {
    std::string_view name;  ///< the stage under which the overlay and the reports show its time
    std::vector<KernelName> kernels;
    std::vector<PassBuffer> reads;   ///< an earlier pass must write these
    std::vector<PassBuffer> writes;  ///< the pass may read these too; list them in `reads` as well to check the order
    std::function<void(PassContext&)> enqueue;

    /// How the pass's kernels are compiled, if that does not simply follow from the frame's strategy and view.
    std::function<KernelVariant(const FrameState&)> variant;

    /// The passes that this one repeats, if it is a loop.
    std::vector<Pass> body;
    bool repeats_for_waves = false;  ///< if so, the buffers of paths hold a wave's data only inside its body
};

using Passes = std::vector<Pass>;

/// Returns `pass` if the condition holds, and otherwise a pass that does nothing.
inline Pass only_if(bool condition, Pass pass) {
    return condition ? std::move(pass) : Pass();
}

/// The argument of Pass::enqueue, through which a pass launches its kernels.
class PassContext {
public:
    PassContext(FrameState& current, const Pass& pass);

    FrameState& frame;

    /// Enqueues one of the pass's kernels. Each parameter of the kernel gets the first of these that has its name: one
    /// of `arguments`, a buffer that the pass declares, one of the scene's arrays, `view` (a gpu::View), `wave` (the
    /// current gpu::Wave), `active_tiles`, `batch_views` or `guide_view`. It throws an Error that names the parameter
    /// if there is none, or if the kernel could write to a buffer that the pass only reads.
    void launch(KernelName kernel, const Range& range, std::span<const KernelArgument> arguments);
    void launch(KernelName kernel, const Range& range, std::initializer_list<KernelArgument> arguments = {}) {
        launch(kernel, range, std::span(arguments.begin(), arguments.size()));
    }

    /// One of the pass's kernels, as it is compiled for this frame.
    Kernel& kernel(KernelName name);

    /// Enqueues the passes of a loop's body once.
    void enqueue_body();

private:
    void bind(Kernel& kernel, const KernelParameter& parameter);

    const Pass& pass_;
    gpu::View view_;
    gpu::GuideView guide_view_;
    std::vector<KernelArgument> shared_arguments_;
};

void enqueue_passes(FrameState& frame, const Passes& passes);

/// The names of the passes, including those in loops.
std::vector<std::string_view> names_of(const Passes& passes);

/// The kernels that the passes list, without duplicates.
std::vector<KernelName> kernels_of(const Passes& passes);

/// Throws an Error that names the pass and the buffer if two different buffers have one name, if a pass reads a buffer
/// that no pass before it writes, or if a pass modifies the data of a wave's paths and no later pass reads the result.
void check_passes(const Passes& passes);

/// Rounds up to a multiple of NETWORK_BLOCK.
ivec2 padded_size(ivec2 size);

/// The size of the network's largest images for this view.
ivec2 largest_padded_size(const View& view);

/// The `guide_view` that kernels get.
gpu::GuideView pack_guide_view(const FrameState& frame);

}  // namespace rayscope
