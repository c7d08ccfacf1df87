#include "tuning/picture_error.hpp"

namespace rayscope {
namespace {

double root_mean_square_difference(const ByteImage& a, const ByteImage& b) {
    double sum = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) {
        const vec3 difference = vec3(a.pixels[i]) - vec3(b.pixels[i]);
        sum += glm::dot(difference, difference);
    }
    return std::sqrt(sum / 3 / static_cast<double>(a.pixels.size()));
}

}  // namespace

ByteImage picture_of_side(Renderer& renderer, const SideOfTest& side) {
    FrameWorkload workload(renderer, side.settings, side.method);
    // The first run lets the guide learn.
    for (int run = 0; run < 2; ++run) {
        workload.start_run();
        for (int frame = 0; frame < frames_for_error; ++frame) {
            workload.submit();
            workload.wait();
        }
    }
    return renderer.read_picture(side.settings.display);
}

PictureErrors measure_errors(Renderer& renderer, const SideOfTest& base, int reference_samples,
                             const std::array<SideOfTest, 2>& sides) {
    View view = base.settings.view;
    view.denoises = view.upscales = view.is_live = false;
    ++view.trace.seed;
    renderer.set_method(base.method);
    render_still(renderer, view, reference_samples);
    PictureErrors errors{reference_samples, renderer.read_picture(base.settings.display)};
    for (size_t i = 0; i < sides.size(); ++i) {
        errors.pictures[i] = picture_of_side(renderer, sides[i]);
        errors.of_sides[i] = root_mean_square_difference(errors.pictures[i], errors.reference);
    }
    return errors;
}

ByteImage difference_image(const ByteImage& a, const ByteImage& b) {
    ByteImage image(a.width, a.height);
    for (size_t i = 0; i < image.pixels.size(); ++i) {
        const glm::ivec3 difference = glm::abs(glm::ivec3(a.pixels[i]) - glm::ivec3(b.pixels[i]));
        image.pixels[i] = {glm::min(difference_gain * difference, 255), 255};
    }
    return image;
}

}  // namespace rayscope
