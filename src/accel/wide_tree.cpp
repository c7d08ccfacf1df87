#include "accel/wide_tree.hpp"

#include <array>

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

}  // namespace

WideTree collapse(const BinaryTree& tree, uint32_t filler) {
    return Collapser(tree, filler).run();
}

gpu::FullNode empty_node(uint32_t filler) {
    const vec4 low(infinity), high(-infinity);
    return {{low, high, low, high, low, high}, glm::uvec4(filler), glm::uvec4(0)};
}

}  // namespace rayscope
