#pragma once

#include <optional>
#include <string>

#include "core/stopwatch.hpp"
#include "render/interface.hpp"
#include "viewer/sides.hpp"
#include "viewer/work/document.hpp"

/// What the controls, the overlay and the workspace share, besides the document.
namespace rayscope::viewer {

class Presentation;

inline constexpr float min_render_scale = 0.125f;

/// The layers that the viewer offers. It leaves out `samples`, because it gives every pixel the same number, and the
/// exact layers, which follow that in `Layer`.
inline Names viewable_layers() {
    return names_of(Layer{}).first(static_cast<size_t>(Layer::samples));
}

/// A rectangle in the coordinates of the window or of the picture, which run from (0, 0) at the top left to (1, 1) at
/// the bottom right.
struct WindowRectangle {
    vec2 low{0}, high{0};

    /// Returns the pixels that it covers in an image of this size, and always at least one.
    Region pixels_in(ivec2 size) const;
};

enum class Tool { move, rotate, scale };

/// What the Render panel asks for.
struct RenderChoices {
    ivec2 size{1920, 1080};
    int samples = 128;
    bool has_time_limit = false;
    float seconds = 10;  ///< for each picture
    bool denoises = true;
    bool is_turntable = false;
    float turn_seconds = 4;
    std::string file;  ///< a relative path starts at the scene's folder

    std::filesystem::path path_for(const Document& document) const {
        return document.source().value_or("scene").parent_path() / file;
    }
};

/// The viewer's settings, which the keys, the mouse and the overlay change directly.
struct State {
    Camera camera;
    size_t camera_index = 0;  ///< which of the scene's cameras the view started from
    float flying_speed = 1;   ///< in world units per second

    TraceSettings trace;
    DisplaySettings display;
    bool denoises = true;
    std::optional<Denoiser> denoiser;  ///< by default the network, unless it is too slow
    int samples_per_frame = 1;
    int sample_limit = 0;                   ///< rendering pauses after this many samples per pixel
    std::optional<int> given_sample_limit;  ///< from the command line; it is not saved with the scene
    float render_scale = 1;                 ///< the picture's size divided by the window's
    float frame_target_ms = 0;              ///< the target of dynamic resolution; 0 turns that off

    std::optional<WindowRectangle> region;  ///< while the camera is still, only this is rendered

    SidePair sides;
    size_t side_index = 0;

    float picture_aspect = 1;         ///< of the part of the window that shows the picture
    bool wants_full_picture = false;  ///< overrides the render scale and the frame target, until F12's picture is saved
    bool yields_device = false;       ///< keeps the samples few, while a render or a load needs the device
    RenderChoices render;

    Selection selection;
    Tool tool = Tool::move;
    bool snaps = false;
    bool picks_parts = false;  ///< whether a click selects one part of a model, instead of all of it
    bool is_playing = false;
    bool camera_follows = true;  ///< whether the view follows the camera path or an animated camera
    std::optional<Stopwatch> since_last_pose;

    bool vsync = true;
    bool shows_overlay = true;   ///< the menu bar and the timings
    bool shows_details = false;  ///< of the timings
    bool shows_editor = true;
    bool shows_render_panel = false;
    bool shows_markers = true;
    bool shows_help = false;
    bool shows_runtime = false;
    bool inspects_pixel = false;

    const Side& active_side() const { return sides[side_index]; }
    Look look() const { return {display, trace.transparent_background, trace.transparent_glass, trace.filter}; }

    /// Takes a device's defaults, and sets up both sides. Side A gets the strategy `a`, and `present` if that works.
    /// Side B differs from it by `side_b`, or if that is empty, by its `camera` strategy.
    void use_device(const Presentation& presentation, const Strategy& a, std::optional<Present> present,
                    const SideChoices& side_b);

    /// Moves the view to one of the scene's cameras. `index` wraps around.
    void use_camera(const Document& document, size_t index);

    void use_settings(const Settings& settings);

    /// Returns a scene's `settings` with the user's changes applied.
    Settings settings_over(Settings settings) const;

    /// Poses the document, and moves the view with it if `camera_follows` is set.
    void go_to_time(Document& document, float seconds);

    /// If the animation is playing, advances it by the time that has passed since the last call.
    void play(Document& document);
};

/// Commands that keys and buttons gave during one turn of the event loop, which then carries them out.
struct Requests {
    bool restart = false;
    bool test = false;  ///< starts the A/B test, or ends it
    bool save_picture = false;
    bool save_window = false;

    bool open = false;
    bool reload = false;
    bool save = false;
    bool save_as = false;
    bool choose_environment = false;
    bool add_model = false;
    std::optional<TextureSlot> choose_texture;  ///< for the selection's material
    bool undo = false;
    bool redo = false;

    bool cancel = false;  ///< cancels the background tasks
    bool escape = false;  ///< does the first that applies: close a panel, cancel, deselect, or quit
    bool quit = false;
};

/// The latest message for the user, which the overlay shows for some seconds. Each message is also logged.
class Notices {
public:
    void note(std::string message);
    void fail(std::string message);
    void clear() { message_.clear(); }

    bool has_message() const;
    const std::string& message() const { return message_; }
    bool is_error() const { return is_error_; }

private:
    void show(std::string message, bool is_error);

    std::string message_;
    bool is_error_ = false;
    Stopwatch age_;
};

}  // namespace rayscope::viewer
