#pragma once

#include "viewer/overlay/picture_area.hpp"
#include "viewer/state.hpp"
#include "viewer/window.hpp"

namespace rayscope::viewer {

/// The handles in the picture that move, rotate and scale the selection, and the markers of the lights.
class Gizmo {
public:
    /// Draws them, and follows a press of the left button, whose positions are measured in the picture. Returns whether
    /// the press is the gizmo's.
    bool show(Document& document, State& state, const PictureArea& area, const std::optional<LeftPress>& press);

    bool is_dragging() const { return drag_.has_value(); }

    /// A box around the selection.
    const Box& bounds(const Document& document, const Selection& selection);

    struct Handle {
        enum class Kind { arrow, plane, ring, scale };

        std::string name;
        Kind kind = Kind::plane;
        vec3 axis{0};  ///< or a plane's normal; a handle that scales evenly has none
        ImU32 color = 0;
        std::vector<vec2> points;  ///< of a line, which can be grabbed anywhere
        std::optional<Item> marked;
        vec2 overshoot{0};  ///< from a marker at the picture's edge to its light
    };

private:
    struct Drag {
        Handle handle;
        Move move;
        Box bounds;
        vec2 grabbed;  ///< in the window
        vec2 along;    ///< the direction of the handle's line there
        mat4 change{1};
        uint64_t structure = 0;
    };

    std::vector<Handle> handles(const Document& document, const State& state, const PictureArea& area);
    mat4 change_for(const PictureArea& area, vec2 cursor, bool snaps) const;

    std::optional<Drag> drag_;
    bool is_pressed_ = false;
    SelectionBounds measurer_;
    std::tuple<const Scene*, uint64_t, float> pose_;
    std::tuple<uint64_t, std::vector<Item>> measured_;
    Box bounds_;
    Box outline_;  ///< in the space of the selection's first instance, so that it turns with a model
    mat4 outline_to_world_{1};
};

}  // namespace rayscope::viewer
