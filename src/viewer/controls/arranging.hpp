#pragma once

#include "viewer/work/workspace.hpp"

/// The commands that add things to the open scene, or act on the selection. The workspace must have a document.
namespace rayscope::viewer {

void add_shape(Workspace& workspace, State& state, std::string_view shape);
void add_model(Workspace& workspace, State& state, const std::filesystem::path& file);
void add_floor(Workspace& workspace);

/// A new light shines on the scene from above and to the left of the view.
void add_light(Workspace& workspace, State& state, LightType type);
void add_area_light(Workspace& workspace, const State& state, LightShape shape);

void duplicate_selection(Workspace& workspace, State& state);
void delete_selection(Workspace& workspace, State& state);

/// Shows the selected objects again if they are all hidden.
void hide_selection(Workspace& workspace, State& state);

/// The floor is the scene's shadow catcher, or else the lowest point of the other objects.
void drop_selection(Workspace& workspace, State& state);

/// Moves the view along its axis until it just shows the selection, or everything if nothing is selected.
void frame_selection(Workspace& workspace, State& state);

}  // namespace rayscope::viewer
