#pragma once

#include "viewer/controls/commands.hpp"

namespace rayscope::viewer {

/// Lists the scene's objects with their parts, and its lights.
void show_outline(Workspace& workspace, Selection& selection, bool scrolls_to_selection);

/// Edits the selected surfaces' position, rotation and scale.
class TransformFields {
public:
    void show(Document& document, const Selection& selection, const Box& bounds);

private:
    void show_instance(Document& document, uint32_t instance);
    void show_group(Document& document, const Selection& selection, const Box& bounds);

    /// Several sets of angles give the same rotation. So that the fields do not jump between them, the angles are
    /// computed from the matrix only when something else has changed it.
    mat3 last_matrix_{1};
    vec3 degrees_{0};

    /// Several instances have no one transform, so theirs are shown relative to where the first stood when they were
    /// selected.
    std::vector<Item> group_;
    mat3 group_start_{1};
};

/// Edits one of the materials that the selection uses.
void show_material(const CommandTarget& target, std::span<const uint32_t> instances);

/// Edits a light or an area light.
void show_light(Document& document, Item item);

void show_environment(Document& document, Requests& requests);
void show_camera(Document& document, State& state, std::string& new_name);
void show_picture_settings(Document& document, ivec2 picture_size, State& state);

inline float size_of(const Document& document) {
    return document.bounds().empty() ? 10 : std::max(max_component(document.bounds().size()), 1e-9f);
}

/// Returns how far, in world units, dragging a field by one pixel moves something.
inline float drag_step(const Document& document) {
    return 0.001f * size_of(document);
}

/// The panel at the right, which changes the document.
class Editor {
public:
    /// `bounds` is a box around the selection.
    void show(const CommandTarget& target, const Box& bounds);

private:
    void show_selected(const CommandTarget& target, const Box& bounds);

    std::vector<Item> shown_items_;
    TransformFields transform_;
    std::string view_name_;
};

}  // namespace rayscope::viewer
