#include "viewer/present/swap_chain.hpp"

namespace rayscope::viewer {

// Besides those in flight, one surface is shown, and OpenGL may still be drawing the one before it. Frames complete
// in order, so the surface whose turn comes is never in flight or shown.
SwapChain::SwapChain(const Presentation& presentation, size_t frames_in_flight)
    : presentation_(presentation), length_(frames_in_flight + 2) {}

std::optional<FrameTarget> SwapChain::begin_frame(Present way, ivec2 size) {
    Slot& slot = slots_.try_emplace(way, length_).first->second[frames_begun_ % length_];
    if (!slot.last_draw.has_passed()) return std::nullopt;
    if (!slot.surface || slot.surface->size() != size) {
        slot.surface.reset();
        slot.surface = presentation_.create_surface(way, size);
    }
    ++frames_begun_;
    in_flight_.push_back(&slot);
    return slot.surface->give_to_opencl();
}

void SwapChain::complete_frame() {
    shown_ = in_flight_.front();
    in_flight_.pop_front();
    shown_->surface->give_to_opengl();
}

void SwapChain::draw(Screen& screen) {
    if (!shown_) return;
    screen.draw_picture(*picture());
    shown_->last_draw.place();
}

}  // namespace rayscope::viewer
