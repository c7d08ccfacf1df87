#pragma once

#include <memory>
#include <optional>

#include "compute/context.hpp"
#include "compute/queue.hpp"
#include "render/frame.hpp"
#include "render/method.hpp"
#include "render/options.hpp"
#include "render/scene_changes.hpp"
#include "render/tally.hpp"
#include "render/view.hpp"
#include "scene/scene.hpp"

namespace rayscope {

/// Accumulates samples of one scene on one device, several frames at a time. It may be built on one thread and then
/// used on another.
class Renderer {
public:
    /// Builds the BVH and the kernels that `strategy` and `trace` need, and uploads the scene, which it does not keep.
    Renderer(const Context& context, const Scene& scene, const Strategy& strategy, const TraceSettings& trace,
             const RenderOptions& options = {});
    ~Renderer();

    /// Both take effect with the next frame, and leave those in flight alone. Kernels that they need for the first
    /// time are built here. A change of method keeps the film, unless it moves a region's buffer.
    void set_view(const View& view);
    void set_method(const Method& method);
    const View& view() const;
    const Method& method() const;

    /// Follows the scene that it was built from, with RenderOptions::movers, and empties the film. Where `can_follow`
    /// is false, the scene needs a new renderer.
    void update(const Scene& scene, const SceneChanges& changes = {.pose = true});
    bool can_follow(const Scene& scene) const;

    /// Other kernels, from kernel_files, for a Method. Any thread may call this and `prepare`, at any time.
    std::shared_ptr<KernelLibrary> load_kernels(TextFiles files) const;

    /// Builds the kernels that `method` needs, so that setting it takes no time.
    void prepare(const Method& method, const View& view) const;

    /// Builds those for picking and for moving geometry.
    void prepare_for_editing() const;

    /// Whether the two would send the same code and the same commands to the device.
    bool run_alike(const Method& a, const Method& b, const View& view) const;

    /// Of the current method.
    std::vector<KernelMemory> kernel_memory() const;

    const Device& device() const;

    /// What the scene takes on the device.
    uint64_t scene_bytes() const;

    /// Empties the film, and the denoiser forgets its history. A new view or an update leaves it that.
    void restart();

    /// Enqueues a frame and returns its number. At most max_frames_in_flight may be uncollected.
    uint64_t submit(const FrameRequest& request);
    static constexpr size_t max_frames_in_flight = 4;
    size_t frames_in_flight() const;

    /// The oldest frame in flight, if it has finished. Never blocks.
    std::optional<FrameReport> poll();

    /// Waits for the oldest frame in flight.
    FrameReport wait();

    /// Waits for all of them, and reports on none. It never throws.
    void abandon_frames();

    /// A pixel, with the frames in flight counted.
    uint32_t accumulated_samples() const;

    /// The film once the frames in flight have finished: linear, or as the screen shows it.
    FloatImage read_radiance();
    ByteImage read_picture(const DisplaySettings& display);

    /// The linear film, with what it takes to add it to another.
    Tally read_tally();

    /// As read_picture, of samples from anywhere. They take the place of the view and the film.
    ByteImage develop(const Tally& tally, Layer layer, const DisplaySettings& display);

    /// What had to give way for the scene to fit the device.
    const std::vector<std::string>& warnings() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace rayscope
