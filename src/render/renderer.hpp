#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>

#include "render/interface.hpp"
#include "scene/scene.hpp"

namespace rayscope {

class FrameState;
class SceneUpdater;
class WorldPacker;
struct DeviceScene;

/// Accumulates samples of one scene on one device, with several frames in flight. It may be built on one thread and
/// then used on another. passes/frame.cpp lists what a frame does.
class Renderer {
public:
    /// Builds the BVH and the kernels that `strategy` and `trace` need, and uploads the scene. It keeps no reference to
    /// the scene. It throws an Error if the scene is not valid.
    Renderer(const Context& context, const Scene& scene, const Strategy& strategy, const TraceSettings& trace,
             const RenderOptions& options = {});
    ~Renderer();

    /// These take effect with the next frame, and do not disturb the frames in flight. They build any kernels that are
    /// needed for the first time. A new method keeps the film's samples, unless it changes the film's bounds.
    void set_view(const View& view);
    void set_method(const Method& method);
    const View& view() const { return view_; }
    const Method& method() const { return method_; }

    /// Brings the device up to date with the scene that the renderer was built from, and empties the film. It needs
    /// RenderOptions::movers. If `can_follow` is false, the scene needs a new renderer instead.
    void update(const Scene& scene, const SceneChanges& changes = {.pose = true});
    bool can_follow(const Scene& scene) const;

    /// Follows the scene to the pose of the next frame, and keeps that for the layer `flow`. An update to the present
    /// pose must come after it.
    void look_ahead(const Scene& scene);

    /// Gives the views of the next batch their worlds. One more may follow them, for the layer `flow`. It needs
    /// RenderOptions::movers, which for worlds with poses must name every instance.
    void set_worlds(const Scene& scene, const Worlds& worlds);

    /// How many views like this one can go through the passes together. It is at least 1.
    size_t max_batch(const View& view, const Worlds& worlds) const;

    /// Empties the film, and makes the denoiser forget its history. A new view or an update keeps that history.
    void restart();

    /// Returns the work that would replace a BVH which motion has spoilt, or nothing if there is no need. The device
    /// rebuilds the spoilt parts. With `is_at_rest`, the host's builder then gets its turn again, if the method names
    /// it. Any thread may do the work while the renderer exists, and the frames after that use the new tree.
    std::function<void()> tree_repair(bool is_at_rest);

    // Any thread may call the functions from here to `kernels`, at any time.

    bool has_tree(Builder builder) const;
    void prepare_tree(Builder builder) const;

    /// Makes a library of other kernels for this scene, for use in a Method.
    std::shared_ptr<KernelLibrary> load_kernels(KernelSources sources) const;

    /// Builds the BVH and the kernels that the method needs for the view, so that setting them takes no time.
    void prepare(const Method& method, const View& view) const;

    /// Builds the kernels for picking and for moving geometry.
    void prepare_for_editing() const;

    /// Whether `kernels` would need no compiler.
    bool is_compiled(const Method& method, const View& view) const;

    /// The kernels that a frame launches with this method and view. It builds those that are missing. Those of the
    /// guide are included if the latest frame could use them.
    std::vector<const Kernel*> kernels(const Method& method, const View& view) const;

    /// Enqueues a frame and returns its number. At most max_frames_in_flight may be waiting to be collected.
    uint64_t submit(const FrameRequest& request);
    static constexpr size_t max_frames_in_flight = 4;
    size_t frames_in_flight() const { return in_flight_.size(); }

    /// Collects the oldest frame in flight if it has finished. It never blocks.
    std::optional<FrameReport> poll();

    /// Waits for the oldest frame in flight, and collects it.
    FrameReport wait();

    /// Waits for all the frames in flight, and discards their reports. It never throws.
    void abandon_frames();

    /// Frees the buffers of the paths and the pixels. No frame may be in flight, and none may follow.
    void release_frame_buffers();

    /// The queue of the frames. A command that a caller puts on it becomes part of the next frame.
    Queue& queue();

    /// For a view with a noise level. This waits for the frames in flight, and decides which tiles the next frames
    /// sample. It must be called again after the number of samples that it returns.
    NoiseCheck check_noise();
    double noisy_share() const { return noisy_share_; }

    /// Takes LayerImage::noise of the samples that come before the view's first. A restart keeps it.
    void load_noise(std::span<const gpu::PixelNoise> noise);

    /// The number of samples per pixel in the film, including those of the frames in flight.
    uint32_t accumulated_samples() const;

    /// These wait for the frames in flight, and read the view's region: one of its layers, the shown layer alone, or
    /// the shown layer as the screen would show it.
    LayerImage read_layer(Layer layer);
    FloatImage read_radiance() { return read_layer(view().trace.layer).mean; }
    ByteImage read_picture(const DisplaySettings& display);

    /// Enqueues the writing of one layer of all the views to the start of a buffer, which it returns. The next call
    /// overwrites that. The view must have no region, and must not upscale.
    const Memory& pack_layer(const LayerFormat& format, const DisplaySettings& display);

    SceneLight light() const;

    /// Waits for the frames in flight, and returns a value for DisplaySettings::held_light.
    float typical_light();

    /// The buffer `flows` of a live view that the network denoises, for its training.
    std::vector<vec4> read_flows();

    const Device& device() const;

    /// The kernels that the renderer was built with.
    std::shared_ptr<KernelLibrary> own_kernels() const;

    /// How many layers of this view the device has room for at once. It is at least 1.
    size_t max_layers(const View& view) const;

    /// The memory that the current method's kernels need besides their buffers.
    std::vector<KernelMemory> kernel_memory() const;

    /// The memory that the scene takes on the device.
    uint64_t scene_bytes() const;

    /// Says what was reduced so that the scene fits the device.
    const std::vector<std::string>& warnings() const;

    /// The longest side of any texture, if the textures were scaled down to fit the device.
    std::optional<int> texture_limit() const;

private:
    struct FrameInFlight {
        FrameReport report;
        Submission submission;
        std::vector<std::function<void(FrameReport&)>> on_completion;
    };

    KernelLibrary& library_of(const Method& method) const;
    bool picks_with(const Method& method) const;
    void use_latest_tree();
    void empty_film(const View& view, bool continues_sequence);
    FrameReport collect();
    void read_shown(const std::function<void()>& read);

    std::unique_ptr<DeviceScene> scene_;
    std::unique_ptr<FrameState> frame_;
    std::unique_ptr<SceneUpdater> updater_;  ///< null without RenderOptions::movers
    std::unique_ptr<WorldPacker> worlds_;
    Method first_method_;
    Method method_;
    View view_;
    std::deque<FrameInFlight> in_flight_;
    uint64_t submitted_ = 0;
    double noisy_share_ = 1;
    std::atomic<bool> wants_guide_ = false;  ///< as for the latest samples
};

}  // namespace rayscope
