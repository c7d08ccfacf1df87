#pragma once

#include <memory>

#include "image/image.hpp"
#include "support/process.hpp"

namespace rayscope::test {

/// A virtual X display of its own, for one window. There is no window manager, so that lies at the top left.
class Desktop {
public:
    /// Logs go to `folder`.
    explicit Desktop(const std::filesystem::path& folder);
    ~Desktop();

    /// `command`, made to run on this display.
    std::vector<std::string> on_display(std::vector<std::string> command) const;

    /// For windows opened later.
    void set_dpi(int dpi);

    /// Runs xdotool with the words of `script`, in which %1 is the window.
    void xdotool(const std::string& script) const;

    /// Empty while no window is shown.
    ByteImage window_pixels() const;

    /// As a file manager does.
    void drop(const std::filesystem::path& file);

    /// Tells the window so, as a window manager does, but leaves it on the screen.
    void set_minimised(bool is_minimised);

    /// As a window manager's close button does.
    void ask_to_close();

private:
    struct Connection;

    std::filesystem::path folder_;
    Process server_;
    std::string name_;
    std::unique_ptr<Connection> x_;
};

}  // namespace rayscope::test
