#include "render/network_weights.hpp"

#include <glm/gtc/packing.hpp>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "shared/network.h"

asm(".pushsection .rodata\n"
    ".balign 2\n"
    "rayscope_weights: .incbin \"" RAYSCOPE_WEIGHTS
    "\"\n"
    "rayscope_weights_end:\n"
    ".popsection");
extern "C" const uint16_t rayscope_weights[], rayscope_weights_end[];

namespace rayscope {
namespace {

constexpr uint32_t channels = NETWORK_CHANNELS;

std::vector<NetworkLayer> list_layers() {
    std::vector<NetworkLayer> layers{{4 * PIXEL_CHANNELS, 1, channels}};
    const int convolutions = std::reduce(encoder_convolutions.begin(), encoder_convolutions.end()) +
                             decoder_convolutions * (NETWORK_LEVELS - 1);
    layers.insert(layers.end(), convolutions, {channels, 9, channels});
    layers.push_back({channels, 1, 2 * channels});
    layers.insert(layers.end(), NETWORK_LEVELS - 1, {channels, 1, channels});
    return layers;
}

// The next two take the half floats of 64 outputs, each of which has a row of weights for all its taps and inputs.

/// Each lane of a warp gets four pairs of weights of one output at a time. In a 1 x 1 convolution they are consecutive,
/// and in a larger one they are from four consecutive groups.
void append_fragments(std::span<const uint16_t> rows, bool is_1x1, std::vector<uint32_t>& words) {
    const size_t length = rows.size() / channels;
    for (size_t first = 0; first < length; first += 32) {
        for (size_t fragment = 0; fragment < 8; ++fragment) {
            for (size_t lane = 0; lane < 32; ++lane) {
                const size_t output = fragment / 4 * 32 + lane / 8 * 8 + fragment % 4 * 2 + lane / 4 % 2;
                for (size_t i = 0, quarter = lane % 4; i < 4; ++i) {
                    const size_t at = output * length + first + (is_1x1 ? 8 * quarter + 2 * i : 8 * i + 2 * quarter);
                    words.push_back(rows[at] | uint32_t{rows[at + 1]} << 16);
                }
            }
        }
    }
}

void append_transposed_floats(std::span<const uint16_t> rows, std::vector<uint32_t>& words) {
    const size_t length = rows.size() / channels;
    for (size_t i = 0; i < rows.size(); ++i) {
        words.push_back(gpu::as_uint(glm::unpackHalf1x16(rows[i % channels * length + i / channels])));
    }
}

}  // namespace

NetworkWeights upload_network_weights(const Context& context) {
    std::span<const uint16_t> file(rayscope_weights, rayscope_weights_end);
    const auto take = [&](size_t count) {
        if (count > file.size()) throw std::logic_error("the embedded weights are those of another network");
        return std::exchange(file, file.subspan(count)).first(count);
    };
    std::vector<NetworkLayer> layers = list_layers();
    std::vector<uint32_t> words;
    std::vector<float> biases;
    for (NetworkLayer& layer : layers) {
        layer.first_weight = words.size() / 4;
        layer.first_bias = biases.size();
        for (uint32_t done = 0; done < layer.outputs; done += channels) {
            const auto rows = take(size_t{channels} * layer.taps * layer.inputs);
            if (context.device().has_tensor_cores) {
                append_fragments(rows, layer.taps == 1, words);
            } else {
                append_transposed_floats(rows, words);
            }
        }
        for (const uint16_t bias : take(layer.outputs)) biases.push_back(glm::unpackHalf1x16(bias));
    }
    constexpr std::string_view purpose = "the denoiser's weights";
    return {std::move(layers), context.create_buffer_from(purpose, words), context.create_buffer_from(purpose, biases)};
}

}  // namespace rayscope
