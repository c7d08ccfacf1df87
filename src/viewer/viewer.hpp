#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "export/save.hpp"
#include "render/interface.hpp"
#include "scene/scene.hpp"
#include "viewer/sides.hpp"

namespace rayscope {

/// What the command line gives the viewer. The viewer calls the functions that read and write files on its
/// background threads.
struct ViewerOptions {
    /// The file to open first. Without one, the viewer opens the default scene.
    std::optional<std::filesystem::path> scene;

    /// Loads a scene, applies the command line's options to it, and logs its warnings. The result must have at least
    /// one camera. Its `settings.size` sets the window's size, and rendering pauses after `settings.samples` samples
    /// per pixel.
    std::function<Scene(const std::optional<std::filesystem::path>& file)> load;

    /// Writes `edited`, which was loaded from `source`, to the scene file `target`.
    std::function<void(const std::filesystem::path& target, const SceneSource& source, const Scene& edited)> save =
        save_scene;

    /// The options with which `load` reads that file.
    std::function<LoadOptions(const std::optional<std::filesystem::path>& file)> load_options = [](auto&) {
        return LoadOptions();
    };

    std::function<Environment(const std::filesystem::path& image)> load_environment;

    /// The extensions of the files that `load` reads.
    std::vector<std::string> extensions;

    std::string device;                               ///< the text of --device, as select_device takes it
    std::function<Strategy(const Device&)> strategy;  ///< returns side A's, from --set and the tuned profile
    std::optional<viewer::Present> present;           ///< side A's, if --set names one
    viewer::SideChoices side_b;                       ///< how side B differs from side A at the start
    RenderOptions render;
    std::optional<int> sample_limit;  ///< overrides the scene's `settings.samples`
    bool adds_floor = false;          ///< to each scene that is opened
    bool vsync = true;
    bool denoises = true;
    std::optional<Denoiser> denoiser;
};

/// Whether the environment names an X11 or Wayland display.
bool has_display();

/// Opens the viewer's window, and returns when it is closed.
void run_viewer(const ViewerOptions& options);

}  // namespace rayscope
