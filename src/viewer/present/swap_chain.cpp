#include "viewer/present/swap_chain.hpp"

namespace rayscope::viewer {

SwapChain::SwapChain(const Presentation& presentation, size_t frames_in_flight)
    : presentation_(presentation), length_(frames_in_flight + 2) {}

std::optional<FrameTarget> SwapChain::begin_frame(Present way, ivec2 size, ivec2 full_size) {
    Slot& slot = slots_.try_emplace(way, length_).first->second[frames_begun_ % length_];
    if (!slot.last_draw.has_passed()) return std::nullopt;
    if (!slot.surface || slot.surface->size() != full_size) {
        slot.surface.reset();
        slot.surface = presentation_.create_surface(way, full_size);
    }
    slot.picture_size = size;
    ++frames_begun_;
    in_flight_.push_back(&slot);
    return slot.surface->give_to_opencl();
}

void SwapChain::complete_frame() {
    shown_ = in_flight_.front();
    in_flight_.pop_front();
    shown_->surface->give_to_opengl(shown_->picture_size);
}

void SwapChain::hold_picture() {
    if (held_ || !shown_) return;
    const ByteImage picture = read_picture();
    held_size_ = shown_->picture_size;
    held_.emplace().allocate(held_size_, picture.pixels.data());
}

ByteImage SwapChain::read_picture() const {
    if (held_) return held_->read();
    const ByteImage whole = shown_->surface->texture().read();
    ByteImage picture(picture_size().x, picture_size().y);
    for (int y = 0; y < picture.height; ++y) std::copy_n(&whole.at(0, y), picture.width, &picture.at(0, y));
    return picture;
}

void SwapChain::draw(Screen& screen) {
    if (held_) return screen.draw_picture(*held_, held_size_);
    if (!shown_) return;
    screen.draw_picture(shown_->surface->texture(), shown_->picture_size);
    shown_->last_draw.insert();
}

}  // namespace rayscope::viewer
