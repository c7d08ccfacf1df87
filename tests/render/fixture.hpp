#pragma once

#include <mutex>

#include "core/log.hpp"
#include "image/image.hpp"
#include "render/still.hpp"
#include "support/device.hpp"
#include "support/files.hpp"

namespace rayscope::test {

/// The scene that this TOML describes. `version` is added.
Scene scene_from(const std::string& toml);

/// One build of the kernels then serves all tests.
inline const RenderOptions shared_kernels{.all_features = true};

inline Strategy default_strategy() {
    return strategy_for(test_context().device());
}

/// Through the scene's first camera.
View view_of(const Scene& scene, ivec2 size);

FloatImage render(const Scene& scene, ivec2 size, int samples, const RenderOptions& options = shared_kernels);

vec4 mean_of(const FloatImage& image);

/// The mean of a small picture's RGB.
inline vec3 mean_radiance(const Scene& scene, int samples = 256, const RenderOptions& options = shared_kernels) {
    return mean_of(render(scene, {8, 8}, samples, options));
}

inline testing::AssertionResult same_image(const FloatImage& a, const FloatImage& b) {
    const double share = agreeing_share(a, b);
    return testing::AssertionResult(share >= same_image_share) << 100 * share << "% of the pixels agree";
}

/// For FrameRequest::present. It reads the frame into `picture`, which has the view's size.
inline std::function<void(ToneMapper&)> read_into(ByteImage& picture) {
    return [&picture](ToneMapper& frame) {
        frame.queue().read("read back", frame.write_to_buffer(), std::as_writable_bytes(std::span(picture.pixels)));
    };
}

/// Collects the messages that are logged while it exists.
class CapturedLog {
public:
    CapturedLog()
        : previous_(log::set_sink([this](log::Level, std::string_view message) {
              const std::scoped_lock lock(mutex_);
              text_ += fmt::format("{}\n", message);
          })) {}
    ~CapturedLog() { log::set_sink(previous_); }

    const std::string& text() const { return text_; }

private:
    std::mutex mutex_;
    std::string text_;
    log::Sink previous_;
};

MATCHER_P2(is_rgb, expected, tolerance, "") {
    *result_listener << fmt::format("which is ({}, {}, {})", arg.x, arg.y, arg.z);
    const vec3 error = glm::abs(vec3(arg) - vec3(expected));
    return is_finite(error) && max_component(error) <= tolerance;
}

}  // namespace rayscope::test
