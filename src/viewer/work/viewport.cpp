#include "viewer/work/viewport.hpp"

#include "core/system.hpp"

namespace rayscope::viewer {

void Viewport::add_stream(const BuiltRenderer& built, Present present) {
    if (current()) current()->stop_upgrades();
    streams_.push_back(
        std::make_unique<FrameStream>(built.renderer, built.scene_version, built.target.presentation, present));
}

FrameStream* Viewport::shown() const {
    FrameStream* newest = nullptr;
    for (const auto& stream : streams_) {
        if (stream->has_picture()) newest = stream.get();
    }
    return newest;
}

bool Viewport::collect(const Screen& screen) {
    bool has_new_picture = false;
    for (const auto& stream : streams_) has_new_picture |= stream->collect(screen.draw_ms());
    const FrameStream *on_screen = shown(), *newest = current();
    const size_t dropped = std::erase_if(streams_, [&](const auto& stream) {
        if (stream.get() == on_screen || stream.get() == newest) return false;
        // The compiler may keep the stream for a minute, in which many more could pile up behind it.
        stream->release_frame_buffers();
        return stream->is_idle();
    });
    // Each load allocates on other threads, whose heaps would otherwise each keep a scene's worth of free memory.
    if (dropped > 0 && has_ended(releasing_memory_)) releasing_memory_ = in_background(system::release_free_memory);
    return has_new_picture;
}

}  // namespace rayscope::viewer
