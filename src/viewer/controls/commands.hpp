#pragma once

#include <span>

#include "viewer/window.hpp"
#include "viewer/work/workspace.hpp"

namespace rayscope::viewer {

struct CommandTarget {
    State& state;
    Workspace& workspace;
    Requests& requests;
};

/// An entry of the menus, with its key.
struct Command {
    std::string_view menu;
    const char* label = "";
    const char* keys = "";
    Keystroke press;
    std::function<void(const CommandTarget&)> action;
    std::function<bool(const CommandTarget&)> is_enabled;  ///< if this is empty, it always is
    bool State::*flag = nullptr;                           ///< that it switches
    bool starts_group = false;

    bool can_run(const CommandTarget& target) const { return !is_enabled || is_enabled(target); }
};

/// In the order of the menus.
std::span<const Command> commands();

/// What the mouse and the held keys do, for the help.
std::span<const std::pair<const char*, const char*>> gestures();

/// Returns false if the key has a command that cannot run now.
bool press_key(Keystroke press, const CommandTarget& target);

}  // namespace rayscope::viewer
