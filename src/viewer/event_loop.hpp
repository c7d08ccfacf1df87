#pragma once

#include "viewer/controls/navigation.hpp"
#include "viewer/controls/picking.hpp"
#include "viewer/overlay/file_prompts.hpp"
#include "viewer/overlay/overlay.hpp"

namespace rayscope::viewer {

/// Joins the window, the overlay and the workspace. It sleeps unless one of them has something to do.
class EventLoop {
public:
    EventLoop(const ViewerOptions& options, Window& window, const OpenDevice& device,
              const FutureDocument& first_scene);

    /// Until the window is closed. Throws if the first scene fails to load, or the device fails.
    void run();

private:
    void turn();
    void fit_window(const Settings& settings);
    void describe_document();
    double sleep_seconds() const;
    bool has_status() const;
    Requests respond_to(const Input& input);
    void leave(Requests& requests);
    void grant(const Requests& requests);
    void draw(const Requests& requests);
    void save(const ByteImage& image);

    Window& window_;
    State state_;
    Preferences preferences_;
    Notices notices_;
    Screen screen_;
    Workspace workspace_;
    Overlay overlay_;
    FilePrompts prompts_;
    Navigation navigation_;
    Picking picking_;

    std::optional<ivec2> fitted_size_;  ///< that the window was given, once
    std::string title_;
    bool has_shown_a_frame_ = false;
    bool shows_status_ = false;
    bool is_over_ = false;
    std::optional<bool> applied_vsync_;
    int redraws_owed_ = 0;
    Stopwatch since_drawing_;
};

}  // namespace rayscope::viewer
