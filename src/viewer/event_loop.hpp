#pragma once

#include <memory>
#include <optional>

#include "viewer/controls/navigation.hpp"
#include "viewer/controls/shortcuts.hpp"
#include "viewer/frame_stream.hpp"
#include "viewer/loading.hpp"
#include "viewer/overlay/overlay.hpp"

namespace rayscope::viewer {

/// Joins the window, the overlay and the stream of frames. It sleeps unless one of them has something to do.
class EventLoop {
public:
    EventLoop(const ViewerOptions& options, Window& window, const OpenDevice& device, Loading first_scene);

    /// Until the window is closed. Throws if the first scene fails to load.
    void run();

private:
    void choose_present_ways();
    void fit_window(const Settings& settings);
    double sleep_seconds() const;
    std::string activity() const;
    void advance_loading();
    void open(LoadedScene loaded);
    Requests respond_to(const Input& input);
    void draw(const Requests& requests);
    void save(const ByteImage& image);
    void report(const std::exception& error);

    const ViewerOptions& options_;
    Window& window_;
    Context context_;
    State state_;
    std::optional<Loading> loading_;
    std::optional<std::filesystem::path> next_file_;  ///< dropped, and waiting for `loading_` to end

    Screen screen_;
    Overlay overlay_;
    Navigation navigation_;
    std::optional<Presentation> presentation_;
    std::optional<SceneSummary> scene_;
    std::optional<FrameStream> stream_;  ///< there with `scene_`

    bool is_window_fitted_ = false;
    bool has_shown_a_frame_ = false;
    std::optional<bool> applied_vsync_;
    int redraws_owed_ = 0;
    Stopwatch since_drawing_;
};

}  // namespace rayscope::viewer
