#pragma once

#include <nlohmann/json.hpp>

#include "desktop.hpp"

namespace rayscope::test {

/// Uses the viewer's widgets by name, with real mouse and key events. Each step waits until the viewer has seen it, and
/// throws an Error if that never happens.
class Widgets {
public:
    /// `file` is the viewer's RAYSCOPE_WIDGET_LIST.
    Widgets(Desktop& desktop, std::filesystem::path file) : desktop_(desktop), file_(std::move(file)) {}

    const std::filesystem::path& file() const { return file_; }

    /// The left, top, right and bottom edges of a widget that is shown now.
    std::optional<vec4> find(const std::string& name) const;
    vec4 wait_for(const std::string& name) const;
    void wait_for_no(const std::string& name) const;

    /// Waits until nothing runs in the background.
    void wait_for_rest() const;

    void move_to(ivec2 position) const;
    void press(bool is_down) const;

    /// Returns the cursor's position.
    ivec2 hover(const std::string& name) const;

    /// A name such as "Add/Floor" is an entry of a menu.
    void click(const std::string& name) const;
    void click_at(ivec2 position) const;
    void choose(const std::string& list, const std::string& entry) const;
    void drag(const std::string& name, ivec2 offset, bool releases = true) const;

    /// Types into the field that has the focus, and presses Return.
    void type(const std::string& words) const;
    void type_into(const std::string& name, const std::string& words) const;

private:
    nlohmann::json read() const;
    void wait(const std::string& what, const std::function<bool(const nlohmann::json&)>& condition) const;

    Desktop& desktop_;
    std::filesystem::path file_;
};

}  // namespace rayscope::test
