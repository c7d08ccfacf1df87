#include "accel/wide_tree.hpp"

#include <array>
#include <bit>

namespace rayscope {
namespace {

constexpr int width = 4;

class Collapser {
public:
    Collapser(const BinaryTree& tree, uint32_t filler) : tree_(tree), filler_(filler), costs_(tree.size()) {}

    WideTree run() {
        find_costs(0);
        result_.bounds = tree_[0].box;
        result_.nodes.resize(1);
        result_.stack_size = emit(0, 0);
        return std::move(result_);
    }

private:
    struct Children {
        std::array<uint32_t, width> nodes{};
        int count = 0;
    };

    /// The least area of wide nodes with which a subtree can fill at most `places` of its parent's children.
    float& cost(uint32_t node, int places) { return costs_[node][places - 1]; }

    /// How many of `places` the left child should get, and the cost then.
    std::pair<int, float> share(const BinaryNode& node, int places) {
        std::pair best(1, infinity);
        for (int left = 1; left < places; ++left) {
            const float total = cost(node.left, left) + cost(node.right, places - left);
            if (total < best.second) best = {left, total};
        }
        return best;
    }

    void find_costs(uint32_t index) {
        const BinaryNode& node = tree_[index];
        if (node.is_leaf()) return;
        find_costs(node.left);
        find_costs(node.right);
        cost(index, 1) = node.box.half_area() + share(node, width).second;
        for (int places = 2; places < width; ++places) {
            cost(index, places) = std::min(cost(index, 1), share(node, places).second);
        }
    }

    void gather(uint32_t index, int places, Children& children) {
        const BinaryNode& node = tree_[index];
        if (node.is_leaf() || places == 1 || (places < width && cost(index, 1) < share(node, places).second)) {
            children.nodes[children.count++] = index;
            return;
        }
        const int left = share(node, places).first;
        gather(node.left, left, children);
        gather(node.right, places - left, children);
    }

    /// Siblings become neighbours in memory. Returns the stack that the subtree needs.
    int emit(uint32_t index, size_t place) {
        Children children;
        gather(index, width, children);
        gpu::FullNode wide = empty_node(filler_);
        for (int i = 0; i < children.count; ++i) {
            const BinaryNode& child = tree_[children.nodes[i]];
            for (int axis = 0; axis < 3; ++axis) {
                wide.planes[2 * axis][i] = child.box.min[axis];
                wide.planes[2 * axis + 1][i] = child.box.max[axis];
            }
            wide.children[i] = child.is_leaf() ? child.right : static_cast<uint32_t>(result_.nodes.size());
            if (!child.is_leaf()) result_.nodes.emplace_back();
        }
        result_.nodes[place] = wide;
        int below = 0;
        for (int i = 0; i < children.count; ++i) {
            if (!tree_[children.nodes[i]].is_leaf()) below = std::max(below, emit(children.nodes[i], wide.children[i]));
        }
        return below + width - 1;
    }

    const BinaryTree& tree_;
    uint32_t filler_;
    std::vector<std::array<float, width - 1>> costs_;
    WideTree result_;
};

struct QuantizedAxis {
    float origin = 0;
    float step = 0;
    uint32_t lows = 0;
    uint32_t highs = 0;
};

QuantizedAxis quantize(vec4 lows, vec4 highs) {
    constexpr double spare_steps = 1.0 / 64;
    const double low = std::min({lows.x, lows.y, lows.z, lows.w}),
                 high = std::max({highs.x, highs.y, highs.z, highs.w});
    if (low > high) return {0, 1, 0xFFFFFFFF, 0};

    QuantizedAxis axis;
    axis.origin = std::nextafter(static_cast<float>(low - (high - low) * spare_steps / 128), -infinity);
    axis.step = static_cast<float>((high - axis.origin) / (255 - 2 * spare_steps));
    for (int i = 0; i < width; ++i) {
        const auto steps_to = [&](double plane) { return (plane - axis.origin) / axis.step; };
        const bool used = lows[i] <= highs[i];
        const double first = used ? std::max(0.0, std::floor(steps_to(lows[i]) - spare_steps)) : 255;
        const double last = used ? std::min(255.0, std::ceil(steps_to(highs[i]) + spare_steps)) : 0;
        axis.lows |= static_cast<uint32_t>(first) << 8 * i;
        axis.highs |= static_cast<uint32_t>(last) << 8 * i;
    }
    return axis;
}

}  // namespace

WideTree collapse(const BinaryTree& tree, uint32_t filler) {
    return Collapser(tree, filler).run();
}

gpu::FullNode empty_node(uint32_t filler) {
    const vec4 low(infinity), high(-infinity);
    return {{low, high, low, high, low, high}, glm::uvec4(filler), glm::uvec4(0)};
}

gpu::CompressedNode compress(const gpu::FullNode& node) {
    const QuantizedAxis x = quantize(node.planes[0], node.planes[1]);
    const QuantizedAxis y = quantize(node.planes[2], node.planes[3]);
    const QuantizedAxis z = quantize(node.planes[4], node.planes[5]);
    return {{x.origin, y.origin, z.origin, x.step},
            {x.lows, x.highs, y.lows, y.highs},
            {z.lows, z.highs, std::bit_cast<uint32_t>(y.step), std::bit_cast<uint32_t>(z.step)},
            node.children};
}

}  // namespace rayscope
