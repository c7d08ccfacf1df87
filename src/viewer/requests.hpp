#pragma once

namespace rayscope::viewer {

/// What a key or a button asks for beyond a change of State.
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
    bool undo = false;
    bool redo = false;

    bool cancel = false;  ///< the work in the background
    bool leave = false;   ///< whatever is innermost: the help, that work, the selection, or the program
    bool quit = false;
};

}  // namespace rayscope::viewer
