// The passes of a view that upscales. All the others see only the half size that is traced, so the result becomes a
// film of its own, which takes the place of the real one while it is shown or read.

#include <utility>

#include "render/passes/passes.hpp"

namespace rayscope {
namespace {

constexpr KernelName upscale_kernel{"upscale", "upscale"};

template <class Pixel>
constexpr PassBuffer fine_image(std::string_view name) {
    return {name, buffers::denoised.description, Per::pixel, 4 * sizeof(Pixel)};
}

namespace fine {
constexpr PassBuffer details = fine_image<vec4>("details");
constexpr PassBuffer ages = fine_image<float>("detail_ages");
constexpr PassBuffer previous_details = fine_image<vec4>("previous_details");
constexpr PassBuffer previous_ages = fine_image<float>("previous_detail_ages");
constexpr PassBuffer sums = fine_image<vec4>("upscaled_sums");
constexpr PassBuffer dropped = fine_image<uint32_t>("upscaled_dropped");
constexpr PassBuffer reflectances = fine_image<float>("upscaled_reflectances");
}  // namespace fine

struct UpscaleState {
    uint64_t film_number = 0;  ///< of the film that was upscaled last
    bool has_details = false;
};

/// Puts the upscaled film in the place of the real one for as long as it lives.
class ShownFilm {
public:
    explicit ShownFilm(FrameState& frame) : frame_(frame), view_(frame.view), film_(frame.film) {
        view_.size = frame.upscaled_size;
        view_.denoises = view_.upscales = false;
        view_.noise_level = 0;
        film_.bounds = {.size = view_.size};
        film_.samples = std::min(film_.samples, 1u);
        exchange();
    }
    ShownFilm(const ShownFilm&) = delete;
    ShownFilm& operator=(const ShownFilm&) = delete;
    ~ShownFilm() { exchange(); }

private:
    void exchange() {
        std::swap(frame_.view, view_);
        std::swap(frame_.film, film_);
        frame_.swap(buffers::sums, fine::sums);
        frame_.swap(buffers::dropped, fine::dropped);
        frame_.swap(buffers::reflectances, fine::reflectances);
    }

    FrameState& frame_;
    View view_;
    Film film_;
};

}  // namespace

Pass upscale() {
    const auto enqueue = [](PassContext& pass) {
        FrameState& frame = pass.frame;
        if (!frame.view.upscales) return;
        const gpu::NetworkFrame described = describe_network_frame(frame);
        auto& state = frame.state<UpscaleState>();
        if (state.film_number != frame.film.number) {
            state = {frame.film.number, state.film_number + 1 == frame.film.number};
            frame.swap(fine::details, fine::previous_details);
            frame.swap(fine::ages, fine::previous_ages);
        }
        const uint32_t has_details = state.has_details && described.previous_width > 0;
        const glm::uvec2 size = 2 * frame.view.size;
        pass.launch(
            upscale_kernel, {{size.x, size.y, 1}, {16, 4, 1}},
            {{"frame", described}, {"shown", pack_rect({.size = frame.upscaled_size})}, {"has_details", has_details}});
    };
    return {.name = "upscale",
            .kernels = {upscale_kernel},
            .reads = {buffers::film_features, buffers::flows, buffers::fine_features, buffers::fine_counts,
                      buffers::dropped, buffers::reflectances, buffers::previous_history, buffers::filtered_picture,
                      buffers::denoised},
            .writes = {fine::details, fine::ages, fine::previous_details, fine::previous_ages, fine::sums,
                       fine::dropped, fine::reflectances},
            .enqueue = enqueue};
}

void use_shown_film(FrameState& frame, const std::function<void()>& use) {
    if (!frame.view.upscales) return use();
    const ShownFilm shown(frame);
    use();
}

Pass on_shown_film(Passes body) {
    const auto enqueue = [](PassContext& pass) { use_shown_film(pass.frame, [&] { pass.enqueue_body(); }); };
    return {.name = "shown film", .enqueue = enqueue, .body = std::move(body)};
}

}  // namespace rayscope
