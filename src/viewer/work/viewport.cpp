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
    while (has_old_streams() && streams_[0].get() != shown() && streams_[0]->is_idle()) {
        streams_.erase(streams_.begin());
        // Each load allocates on other threads, whose heaps would otherwise each keep a scene's worth of free memory.
        if (!releasing_memory_.valid() || is_ready(releasing_memory_)) {
            releasing_memory_ = in_background(system::release_free_memory);
        }
    }
    return has_new_picture;
}

}  // namespace rayscope::viewer
