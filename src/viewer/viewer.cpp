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
    viewer::FutureDocument first_scene = viewer::read_document(options, options.scene);
    viewer::DeviceStart device_start(options, options.device);
    viewer::Window window;
    viewer::EventLoop loop(options, window, device_start.finish(), first_scene);
    first_scene = {};
    loop.run();
}

}  // namespace rayscope
