#pragma once

#include <utility>

#include "export/restructuring.hpp"
#include "viewer/work/document_store.hpp"
#include "viewer/work/kernel_reloader.hpp"
#include "viewer/work/render_process.hpp"
#include "viewer/work/renderer_builder.hpp"
#include "viewer/work/viewport.hpp"

namespace rayscope::viewer {

/// What has happened since the last call of Workspace::collect.
struct WorkspaceEvents {
    bool task_ended = false;
    bool new_picture = false;
};

/// Holds the open document and the device, and decides when either is replaced or a new renderer is needed. The slow
/// work runs in the background, while the document can still be edited. Work that fails or is cancelled changes
/// nothing.
class Workspace {
public:
    Workspace(const ViewerOptions& options, State& state, Notices& notices, const OpenDevice& device,
              const FutureDocument& first_scene);

    /// Loads a scene to replace the open one. The caller has dealt with any edits that are unsaved now.
    void open(const std::optional<std::filesystem::path>& file);

    /// If the open scene was edited while another was loading, the new one is held back. This then returns, once, the
    /// function that switches to it, so that the caller can first ask what is to become of those edits.
    std::function<void()> take_held_scene() { return std::exchange(held_scene_, nullptr); }

    /// Loads the open scene's file again. The view and the settings stay, unless the file has changed them.
    void reload();

    /// Makes an edit that changes which objects, materials or images the scene has, in the background. `description`
    /// must be a literal. `select` then gets the new scene. Only one such edit runs at a time.
    using StructureEdit = std::function<void(Restructuring&)>;
    using Selector = std::function<Selection(const Scene&)>;
    void restructure(std::string_view description, const StructureEdit& edit, const Selector& select = {});
    bool is_restructuring() const { return tasks_.is_running(BackgroundTasks::Kind::restructure); }

    /// Starts the render that State::render describes.
    void start_render();
    void cancel_render();
    const std::optional<RenderProcess>& render() const { return render_; }

    void load_environment(const std::filesystem::path& image);
    void switch_device(const Device& device);

    /// Loads and builds can be cancelled, except for those of the first scene.
    bool can_cancel() const;
    void cancel();

    /// Takes in the frames and the background work that have finished. Throws if the first scene fails to load.
    WorkspaceEvents collect(const Screen& screen);

    /// Sends the edits to the renderer and submits frames. If an edit needs a new renderer, building that waits until
    /// the gesture has ended.
    void submit(ivec2 window_size, bool is_mid_gesture);

    /// Returns how long the caller may sleep if the user does nothing.
    double idle_seconds() const;

    /// Describes the work in progress for the user, or returns an empty string.
    std::string activity() const;

    /// Both are null until the first scene is open.
    Document* document() const { return document_.get(); }
    FrameStream* stream() const { return viewport_.current(); }

    DocumentStore& store() { return store_; }
    const Viewport& viewport() const { return viewport_; }
    const Presentation& presentation() const { return *presentation_; }
    const std::vector<Device>& devices() const { return devices_; }
    const std::vector<std::string>& warnings() const { return warnings_; }
    const std::string& build_log() const { return kernels_.build_log(); }

private:
    BuildTarget current_target() const { return {presentation_, state_.active_side().method.strategy}; }
    bool is_building_or_saving() const { return builder_.is_building() || store_.is_saving(); }
    std::string describe_work() const;
    void report_failure(const std::exception& error);

    void start_opening(const std::optional<std::filesystem::path>& file, const FutureDocument& document);
    bool has_unsaved_edits_after(uint64_t revision) const;
    void show_opened(const std::shared_ptr<Document>& document, const BuiltRenderer& built);
    void show_reloaded(const std::shared_ptr<Document>& document, const BuiltRenderer& built);
    void replace_document(const std::shared_ptr<Document>& document, const BuiltRenderer& built);

    void rebuild(std::string description, const BuildTarget& target);
    void use_renderer(const BuiltRenderer& built);
    void finish_device_switch();
    void poll_files();
    bool poll_render();
    void send_edits(bool is_mid_gesture);

    const ViewerOptions& options_;
    State& state_;
    Notices& notices_;

    std::vector<Device> devices_;
    std::shared_ptr<const Presentation> presentation_;
    std::optional<DeviceStart> next_device_;

    std::shared_ptr<Document> document_;
    std::function<void()> held_scene_;
    std::vector<std::string> warnings_;
    std::optional<uint64_t> attempted_revision_;  ///< whose rebuild was last started or cancelled, so it is not retried
    Stopwatch since_polling_files_;

    Viewport viewport_;
    DocumentStore store_;
    std::optional<RenderProcess> render_;
    KernelReloader kernels_;
    RendererBuilder builder_;
    BackgroundTasks tasks_;  ///< last, so that its threads end before the members that they use are destroyed
};

}  // namespace rayscope::viewer
