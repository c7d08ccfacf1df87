#include "viewer/viewer.hpp"

#include <cstdlib>

#include "viewer/event_loop.hpp"

namespace rayscope {

bool has_display() {
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY"}, [](const char* variable) {
        const char* value = std::getenv(variable);
        return value && *value;
    });
}

void run_viewer(const ViewerOptions& options) {
    // The first two go on in the background while the window opens.
    viewer::Loading first_scene(options, options.scene);
    viewer::DeviceStart device_start(options);
    viewer::Window window;
    const viewer::OpenDevice device = device_start.finish();
    viewer::EventLoop(options, window, device, std::move(first_scene)).run();
}

}  // namespace rayscope
