#include "viewer/screenshot.hpp"

#include <fmt/core.h>

#include "image/write.hpp"

namespace rayscope::viewer {
namespace fs = std::filesystem;

fs::path save_screenshot(const ByteImage& image) {
    for (int number = 1;; ++number) {
        fs::path path = fs::absolute(fmt::format("rayscope-{:03}.png", number));
        if (fs::exists(fs::symlink_status(path))) continue;
        write_image(path, image);
        return path;
    }
}

}  // namespace rayscope::viewer
