#include "accel/reinsertion.hpp"

#include "core/parallel.hpp"

namespace rayscope {
namespace {

constexpr int reinsertion_rounds = 6;

/// A round tries the largest nodes, which are those that most rays meet.
constexpr size_t nodes_a_candidate = 10, most_candidates = 100'000;

struct Move {
    uint32_t node = NONE;
    uint32_t target = NONE;  ///< becomes its sibling
    float gain = 0;
};

class Reinserter {
public:
    explicit Reinserter(BinaryTree& tree) : tree_(tree), parents_(tree.size(), NONE) {
        for (uint32_t node = 0; node < tree.size(); ++node) {
            if (!tree[node].is_leaf()) parents_[tree[node].left] = parents_[tree[node].right] = node;
        }
        std::vector<std::pair<float, uint32_t>> by_area;
        for (uint32_t node = 0; node < tree.size(); ++node) {
            if (parents_[node] != NONE) by_area.emplace_back(-area(node), node);
        }
        const size_t count = std::min(by_area.size() / nodes_a_candidate, most_candidates);
        std::nth_element(by_area.begin(), by_area.begin() + count, by_area.end());
        for (size_t i = 0; i < count; ++i) candidates_.push_back(by_area[i].second);
        std::ranges::sort(candidates_);
    }

    void run_round() {
        std::vector<Move> moves(candidates_.size());
        parallel_chunks(moves.size(), 256, [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; ++i) moves[i] = best_move(candidates_[i]);
        });
        std::erase_if(moves, [](const Move& move) { return move.target == NONE; });
        std::ranges::stable_sort(moves, std::greater(), &Move::gain);

        // A move's gain no longer holds once a better one has touched its nodes.
        std::vector<bool> touched(tree_.size());
        for (const Move& move : moves) {
            const uint32_t around[] = {move.node, parents_[move.node], sibling(move.node), move.target,
                                       parents_[move.target]};
            if (std::ranges::any_of(around, [&](uint32_t node) { return touched[node]; })) continue;
            if (parents_[move.node] == 0 || is_below(move.target, move.node)) continue;
            for (const uint32_t node : around) touched[node] = true;
            apply(move);
        }
    }

private:
    float area(uint32_t node) const { return tree_[node].box.half_area(); }

    uint32_t sibling(uint32_t node) const {
        const BinaryNode& parent = tree_[parents_[node]];
        return parent.left == node ? parent.right : parent.left;
    }

    bool is_below(uint32_t node, uint32_t top) const {
        while (node != NONE && node != top) node = parents_[node];
        return node == top;
    }

    /// Searches the subtrees that branch off the way to the root, by branch and bound.
    Move best_move(uint32_t node) const {
        const Box& box = tree_[node].box;
        // Smaller gains may be rounding, which among equal boxes would only stack them up.
        Move best{node, NONE, 1e-3f * area(node)};
        float saved = area(parents_[node]);
        Box rest;
        thread_local std::vector<std::pair<uint32_t, float>> stack;
        // Where boxes coincide, nothing bounds the search.
        int visits_left = 1000;
        for (uint32_t from = node; from != 0; from = parents_[from]) {
            for (stack = {{sibling(from), saved}}; !stack.empty() && visits_left > 0; --visits_left) {
                const auto [target, budget] = stack.back();
                stack.pop_back();
                if (budget - box.half_area() <= best.gain) continue;
                const float gain = budget - merged(tree_[target].box, box).half_area();
                if (gain > best.gain && target != sibling(node)) best = {node, target, gain};
                if (tree_[target].is_leaf()) continue;
                stack.emplace_back(tree_[target].left, gain + area(target));
                stack.emplace_back(tree_[target].right, gain + area(target));
            }
            rest.grow(tree_[sibling(from)].box);
            if (from != node) saved += area(parents_[from]) - rest.half_area();
        }
        return best;
    }

    void put_in_place_of(uint32_t old_node, uint32_t new_node) {
        BinaryNode& parent = tree_[parents_[old_node]];
        (parent.left == old_node ? parent.left : parent.right) = new_node;
        parents_[new_node] = parents_[old_node];
    }

    /// The node's parent goes with it, and joins it to the target.
    void apply(const Move& move) {
        const uint32_t joint = parents_[move.node], left_behind = sibling(move.node);
        put_in_place_of(joint, left_behind);
        put_in_place_of(move.target, joint);
        tree_[joint].left = move.target;
        tree_[joint].right = move.node;
        parents_[move.target] = joint;
        refit_above(left_behind);
        refit_above(move.node);
    }

    void refit_above(uint32_t node) {
        while ((node = parents_[node]) != NONE)
            tree_[node].box = merged(tree_[tree_[node].left].box, tree_[tree_[node].right].box);
    }

    BinaryTree& tree_;
    std::vector<uint32_t> parents_, candidates_;
};

}  // namespace

void reinsert_subtrees(BinaryTree& tree) {
    Reinserter reinserter(tree);
    for (int round = 0; round < reinsertion_rounds; ++round) reinserter.run_round();
}

}  // namespace rayscope
