#pragma once

#include <span>

#include "viewer/state.hpp"
#include "viewer/window/input.hpp"

namespace rayscope::viewer {

/// What a key asks for beyond a change of State.
struct Requests {
    bool restart = false;
    bool test = false;  ///< starts the A/B test, or ends it
    bool save_picture = false;
    bool save_window = false;
    bool quit = false;
};

struct ShortcutTarget {
    State& state;
    const SceneSummary* scene;  ///< null until one is open
    Requests& requests;
};

/// A row of the help panel.
struct Shortcut {
    const char* keys = "";
    const char* help = "";
    KeyPress press;
    void (*act)(const ShortcutTarget&) = nullptr;  ///< null for what Navigation or the window handles
};

std::span<const Shortcut> shortcuts();

void press_key(KeyPress press, const ShortcutTarget& target);

}  // namespace rayscope::viewer
