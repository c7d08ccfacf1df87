#pragma once

#include <array>
#include <cstdint>

/// What the program rayscope-vdb sends to its parent: each grid and then its blocks, and at last `end` or `error`.
namespace rayscope::import::vdb {

inline constexpr int block_side = 8;

enum class Message : int32_t {
    density_grid,   ///< a GridHeader follows
    emission_grid,  ///< likewise
    block,          ///< a Block of the last grid follows
    error,          ///< the rest is its text
    end
};

struct GridHeader {
    std::array<double, 16> index_to_world{};  ///< column by column
    std::array<int32_t, 3> first{}, last{};
    int32_t is_temperature = 0;
    int32_t unused = 0;
};

struct Block {
    std::array<int32_t, 3> corner{};
    std::array<float, block_side * block_side * block_side> values{};  ///< x changes fastest
};

}  // namespace rayscope::import::vdb
