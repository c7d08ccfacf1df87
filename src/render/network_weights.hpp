#pragma once

#include <vector>

#include "compute/context.hpp"

/// The trained weights of the denoising network, which are embedded in the program. training/ makes them.
namespace rayscope {

/// The numbers of 3 x 3 convolutions at each level on the way down, and at each but the coarsest on the way up.
inline constexpr std::array encoder_convolutions{1, 2, 2, 3};
inline constexpr int decoder_convolutions = 2;

struct NetworkLayer {
    uint32_t inputs = 0;
    uint32_t taps = 0;
    uint32_t outputs = 0;
    uint32_t first_weight = 0;  ///< these two are as in a gpu::Convolution
    uint32_t first_bias = 0;
};

struct NetworkWeights {
    std::vector<NetworkLayer> layers;  ///< the embedding, the 3 x 3 convolutions, and then the head of each level
    Memory weights, biases;
};

/// Lays the weights out as kernels/entry/convolution.cl reads them on the context's device.
NetworkWeights upload_network_weights(const Context& context);

}  // namespace rayscope
