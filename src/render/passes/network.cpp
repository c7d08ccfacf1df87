// The passes of the denoising network, which docs/denoising.md describes. It denoises the film as a whole, however many
// samples that has. In a live view it also has a history, which is what it made of the previous film.

#include "render/network_weights.hpp"
#include "render/passes/passes.hpp"

namespace rayscope {
namespace {

constexpr KernelName features_kernel{"features", "accumulate_features"};
constexpr KernelName measure_light_kernel{"network", "measure_light"};
constexpr KernelName encode_kernel{"network", "encode_inputs"};
constexpr KernelName add_to_history_kernel{"network", "add_to_history"};
constexpr KernelName downsample_kernel{"network", "downsample"};
constexpr KernelName filter_level_kernel{"network", "filter_level"};
constexpr KernelName filter_picture_kernel{"network", "filter_picture"};
constexpr KernelName blend_kernel{"network", "blend_picture"};
constexpr KernelName embed_kernel{"convolution", "embed_inputs"};
constexpr KernelName convolve_kernel{"convolution", "convolve_3x3"};
constexpr KernelName predict_kernel{"convolution", "predict_outputs"};

constexpr PassBuffer padded_image(std::string_view name, size_t bytes) {
    return {name, buffers::denoised.description, Per::padded_pixel, bytes};
}

namespace network {
constexpr PassBuffer block_roots{"block_roots", buffers::denoised.description, Per::tile, sizeof(float)};
constexpr PassBuffer history = padded_image("history", sizeof(gpu::ModulatedLight));
constexpr PassBuffer warped_pictures = padded_image("warped_pictures", sizeof(vec4));

/// All the levels together have less than a third of the picture's pixels.
constexpr PassBuffer pyramid = padded_image("pyramid", sizeof(gpu::ModulatedLight) / 3 + 1);
constexpr PassBuffer filtered_pyramid = padded_image("filtered_pyramid", pyramid.element_bytes);

/// This holds the inputs, and the output of every layer.
constexpr PassBuffer activations = padded_image("activations", network_activation_bytes);
}  // namespace network

/// A change to the scene counts as recent for this many samples.
constexpr float samples_after_change = 8;

/// With fewer samples than this, further runs of the network would take longer than the samples themselves are worth.
constexpr uint32_t samples_for_more_runs = 4;

struct NetworkState {
    NetworkWeights weights;
    uint64_t films = 0;
    bool has_history = false;
    uint64_t scene_revision = 0;
    float scene_change = 0;
    uint32_t denoised_samples = 0;  ///< that the film had when it was last denoised
    uint32_t run = 0;

    std::array<gpu::PyramidLevel, NETWORK_LEVELS> levels{};
    uint32_t pixel_outputs = 0;  ///< the offset in `activations` of the first level's outputs
};

glm::uvec2 padded_size_of(FrameState& frame) {
    return padded_size(frame.view.size + static_cast<int>(frame.state<NetworkState>().run * NETWORK_SHIFT));
}

Range range_over(const PassContext& pass, glm::uvec2 size) {
    return {{size.x, size.y, pass.frame.view.view_count()}, {NETWORK_GROUP_WIDTH, NETWORK_GROUP_HEIGHT, 1}};
}

Pass encode_inputs() {
    const auto enqueue = [](PassContext& pass) {
        const gpu::NetworkFrame frame = describe_network_frame(pass.frame);
        const glm::uvec2 size = padded_size_of(pass.frame);
        pass.launch(measure_light_kernel,
                    {{size.x, size.y / NETWORK_BLOCK, pass.frame.view.view_count()}, {NETWORK_BLOCK, 1, 1}},
                    {{"frame", frame}});
        pass.launch(encode_kernel, range_over(pass, size), {{"frame", frame}});
    };
    return {.name = "reproject",
            .kernels = {measure_light_kernel, encode_kernel},
            .reads = {buffers::sums, buffers::dropped, buffers::film_features, buffers::flows,
                      buffers::previous_history, buffers::previous_denoised},
            .writes = {network::block_roots, network::history, network::warped_pictures, network::activations},
            .enqueue = enqueue};
}

/// Launches the layers in their order, and gives each one's output the next place in `activations`.
class LayerLauncher {
public:
    LayerLauncher(PassContext& pass, const NetworkWeights& weights)
        : pass_(pass), weights_(weights), end_(pixels_of(0) * 4 * PIXEL_CHANNELS / 8) {}

    uint32_t views() const { return pass_.frame.view.view_count(); }
    glm::uvec2 size_of(int level) const { return padded_size_of(pass_.frame) / (2u << level); }
    uint32_t pixels_of(int level) const { return views() * size_of(level).x * size_of(level).y; }

    /// Returns the offset of the output.
    uint32_t launch(KernelName kernel, int level, uint32_t input, uint32_t source = gpu::INPUT_PLAIN,
                    uint32_t coarser = 0) {
        const NetworkLayer& layer = weights_.layers.at(next_layer_++);
        const glm::uvec2 size = size_of(level);
        const gpu::Convolution convolution{size.x,
                                           size.y,
                                           source,
                                           input,
                                           coarser,
                                           end_,
                                           layer.outputs / 8,
                                           layer.first_weight,
                                           layer.first_bias,
                                           kernel != predict_kernel};
        end_ += pixels_of(level) * (layer.outputs / 8);
        pass_.launch(kernel, range_of(size, layer.outputs),
                     {{"layer", convolution}, {"weights", weights_.weights}, {"biases", weights_.biases}});
        return convolution.output;
    }

private:
    Range range_of(glm::uvec2 size, uint32_t outputs) const {
        const Device& device = pass_.frame.context.device();
        if (device.has_tensor_cores) {
            const glm::uvec2 tiles(divide_up<uint32_t>(size.x, CONVOLUTION_WIDTH),
                                   divide_up<uint32_t>(size.y, CONVOLUTION_HEIGHT));
            return {{size_t{tiles.x} * CONVOLUTION_GROUP, tiles.y, views() * outputs / NETWORK_CHANNELS},
                    {CONVOLUTION_GROUP, 1, 1}};
        }
        return {{divide_up<size_t>(size.x, CONVOLUTION_RUN), size.y,
                 views() * outputs / (device.is_cpu ? NETWORK_CHANNELS : 16)},
                {8, 4, 1}};
    }

    PassContext& pass_;
    const NetworkWeights& weights_;
    size_t next_layer_ = 0;
    uint32_t end_;
};

/// A U-Net, with an output at each level.
void enqueue_layers(PassContext& pass) {
    auto& state = pass.frame.state<NetworkState>();
    if (state.weights.layers.empty()) state.weights = upload_network_weights(pass.frame.context);
    LayerLauncher layers(pass, state.weights);
    std::array<uint32_t, NETWORK_LEVELS> results{};
    uint32_t last = layers.launch(embed_kernel, 0, 0);
    for (int level = 0; level < NETWORK_LEVELS; ++level) {
        for (int i = 0; i < encoder_convolutions[level]; ++i) {
            last =
                layers.launch(convolve_kernel, level, last, level > 0 && i == 0 ? gpu::INPUT_POOLED : gpu::INPUT_PLAIN);
        }
        results[level] = last;
    }
    for (int level = NETWORK_LEVELS - 2; level >= 0; --level) {
        last = layers.launch(convolve_kernel, level, results[level], gpu::INPUT_PLUS_COARSER, last);
        for (int i = 1; i < decoder_convolutions; ++i) last = layers.launch(convolve_kernel, level, last);
        results[level] = last;
    }
    uint32_t first_pixel = 0;
    for (int level = 0; level < NETWORK_LEVELS; ++level) {
        const glm::uvec2 size = layers.size_of(level);
        const uint32_t outputs = layers.launch(predict_kernel, level, results[level]);
        state.levels[level] = {size.x, size.y, first_pixel, level + 1 < NETWORK_LEVELS, outputs, NETWORK_CHANNELS / 8};
        first_pixel += layers.pixels_of(level);
    }
    // The first level has outputs for the picture's pixels before its own.
    gpu::PyramidLevel& first = state.levels[0];
    state.pixel_outputs = first.outputs;
    first.outputs += 4 * PIXEL_CHANNELS / 8;
    first.output_groups *= 2;
}

Pass run_layers() {
    return {.name = "network",
            .kernels = {embed_kernel, convolve_kernel, predict_kernel},
            .reads = {network::activations},
            .writes = {network::activations},
            .enqueue = enqueue_layers};
}

Pass filter_film() {
    const auto enqueue = [](PassContext& pass) {
        const auto& state = pass.frame.state<NetworkState>();
        const gpu::NetworkFrame frame = describe_network_frame(pass.frame);
        const std::initializer_list<KernelArgument> arguments{{"frame", frame}, {"outputs", state.pixel_outputs}};
        const glm::uvec2 size = padded_size_of(pass.frame);
        pass.launch(add_to_history_kernel, range_over(pass, size), arguments);
        for (const gpu::PyramidLevel& level : std::span(state.levels).first(NETWORK_LEVELS - 1)) {
            pass.launch(downsample_kernel, range_over(pass, {level.width / 2, level.height / 2}), {{"level", level}});
        }
        for (int index = NETWORK_LEVELS - 1; index >= 0; --index) {
            const gpu::PyramidLevel& level = state.levels[index];
            pass.launch(filter_level_kernel, range_over(pass, {level.width, level.height}), {{"level", level}});
        }
        pass.launch(filter_picture_kernel, range_over(pass, size), arguments);
    };
    return {.name = "filter",
            .kernels = {add_to_history_kernel, downsample_kernel, filter_level_kernel, filter_picture_kernel},
            .reads = {buffers::sums, buffers::dropped, buffers::film_features, network::activations},
            .writes = {network::history, network::pyramid, network::filtered_pyramid, buffers::filtered_picture},
            .enqueue = enqueue};
}

Pass blend_picture() {
    const auto enqueue = [](PassContext& pass) {
        pass.launch(blend_kernel, range_over(pass, pass.frame.view.size),
                    {{"frame", describe_network_frame(pass.frame)},
                     {"outputs", pass.frame.state<NetworkState>().pixel_outputs}});
    };
    return {.name = "anti-alias",
            .kernels = {blend_kernel},
            .reads = {buffers::sums, buffers::dropped, buffers::film_features, network::activations,
                      network::warped_pictures, buffers::filtered_picture},
            .writes = {buffers::denoised},
            .enqueue = enqueue};
}

}  // namespace

gpu::NetworkFrame describe_network_frame(FrameState& frame) {
    const gpu::Projection& previous = denoiser_step(frame).previous;
    const glm::uvec2 size = frame.view.size;
    return {.width = size.x,
            .height = size.y,
            .previous_width = frame.state<NetworkState>().has_history ? previous.width : 0,
            .previous_height = previous.height,
            .film_samples = frame.film.samples,
            .samples = static_cast<float>(frame.film.loaded_samples.value_or(frame.film.samples)),
            .scene_change = frame.state<NetworkState>().scene_change,
            .run = frame.state<NetworkState>().run};
}

Pass start_network_film() {
    const auto enqueue = [](PassContext& pass) {
        FrameState& frame = pass.frame;
        if (frame.film.samples > 0) return;
        advance_denoiser(frame);
        frame.film.number = ++frame.state<NetworkState>().films;
        auto& state = frame.state<NetworkState>();
        const uint32_t last_samples = std::exchange(state.denoised_samples, 0);
        state.has_history = last_samples > 0 && frame.view.is_live;
        const bool has_changed = std::exchange(state.scene_revision, frame.revisions.scene) != frame.revisions.scene;
        state.scene_change = has_changed ? 1 : std::max(state.scene_change - last_samples / samples_after_change, 0.0f);
        if (!state.has_history) return;
        frame.swap(network::history, buffers::previous_history);
        frame.swap(buffers::denoised, buffers::previous_denoised);
    };
    return {.name = "history", .writes = {buffers::previous_history, buffers::previous_denoised}, .enqueue = enqueue};
}

Pass accumulate_features() {
    const auto enqueue = [](PassContext& pass) {
        FrameState& frame = pass.frame;
        const uint32_t starts_film = frame.wave.wave.first_sample == frame.film.first_sample;
        const uint32_t tracks_motion = frame.view.is_live;
        Range range = frame.wave.pixels;
        range.items[2] = frame.view.view_count();
        const uint32_t upscales = frame.view.upscales;
        // Any buffer will do for one that the kernel never touches.
        const auto buffer_if = [&](bool is_used, const PassBuffer& which) {
            return frame.buffer(is_used ? which : buffers::sums);
        };
        pass.launch(features_kernel, range,
                    {{"flows", buffer_if(tracks_motion, buffers::flows)},
                     {"fine_features", buffer_if(upscales, buffers::fine_features)},
                     {"fine_counts", buffer_if(upscales, buffers::fine_counts)},
                     {"upscales", upscales},
                     {"step", denoiser_step(frame)},
                     {"film_bounds", pack_rect(frame.film.bounds)},
                     {"starts_film", starts_film},
                     {"tracks_motion", tracks_motion},
                     {"previous_vertices", frame.scene->last_vertices()},
                     {"previous_instances", frame.scene->last_instances()}});
    };
    return {.name = "features",
            .kernels = {features_kernel},
            .reads = {buffers::camera_media, buffers::gbuffer, buffers::samples},
            .writes = {buffers::film_features, buffers::flows, buffers::fine_features, buffers::fine_counts},
            .enqueue = enqueue};
}

Pass denoise_film(Pass then) {
    const auto enqueue = [](PassContext& pass) {
        FrameState& frame = pass.frame;
        uint32_t& denoised_samples = frame.state<NetworkState>().denoised_samples;
        if (frame.film.samples == 0 || frame.film.samples == denoised_samples || frame.request.undenoised_share == 1) {
            return;
        }
        denoised_samples = frame.film.samples;
        const uint32_t samples = frame.film.loaded_samples.value_or(frame.film.samples);
        const uint32_t runs = frame.view.denoises_each_sample() || samples < samples_for_more_runs ? 1 : NETWORK_RUNS;
        uint32_t& run = frame.state<NetworkState>().run;
        for (run = 0; run < runs; ++run) pass.enqueue_body();
        run = 0;
    };
    return {.name = "denoise",
            .enqueue = enqueue,
            .body = {encode_inputs(), run_layers(), filter_film(), blend_picture(), std::move(then)}};
}

}  // namespace rayscope
