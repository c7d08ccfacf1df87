#include "accel/build_steps.hpp"
#include "core/parallel.hpp"

// Reinsertion (Meister and Bittner 2018, "Parallel reinsertion for bounding volume hierarchy optimization").
//
// A top-down build chooses each split without knowing what the later splits will be. Reinsertion corrects its mistakes
// by moving whole subtrees. To move a node N, its parent P is taken out of the tree, and N's sibling S takes P's
// position. P is then put back above some target T, with T and N as its children:
//
//         |         |                 |         |
//         P         T       ==>       S         P
//       +-+-+                                 +-+-+
//       N   S                                 T   N
//
// The gain of a move is the fall in the total area of the inner nodes. Removing N saves the old area of P, and shrinks
// P's ancestors. Inserting it costs the new area of P, and enlarges T's ancestors. The common ancestors of N and T do
// not change.
//
// Each round finds the best move of every candidate in parallel, without changing the tree. It then makes the moves one
// by one in the order of their gains, and skips any that involves a node which an earlier move has touched.
namespace rayscope {
namespace {

constexpr int reinsertion_rounds = 6;

/// The candidates for a move are the largest tenth of the nodes, because those are the ones that most rays visit.
constexpr size_t nodes_per_candidate = 10, max_candidates = 100'000;

/// Where boxes overlap a lot, as in hair, the search prunes little and gains little. So the rounds end early once they
/// have looked at this many nodes for each candidate.
constexpr size_t visits_per_candidate = 400;
constexpr int max_visits_in_search = 400;

struct Move {
    uint32_t node = NONE;
    uint32_t target = NONE;  ///< the node that becomes its sibling
    float gain = 0;
    int visits = 0;  ///< that finding it took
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
        const size_t count = std::min(by_area.size() / nodes_per_candidate, max_candidates);
        std::nth_element(by_area.begin(), by_area.begin() + count, by_area.end());
        for (size_t i = 0; i < count; ++i) candidates_.push_back(by_area[i].second);
        std::ranges::sort(candidates_);
    }

    bool has_allowance() const { return visits_ < visits_per_candidate * candidates_.size(); }

    void run_round() {
        std::vector<Move> moves(candidates_.size());
        parallel_chunks(moves.size(), 256, [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; ++i) moves[i] = best_move(candidates_[i]);
        });
        for (const Move& move : moves) visits_ += move.visits;
        std::erase_if(moves, [](const Move& move) { return move.target == NONE; });
        std::ranges::stable_sort(moves, std::greater(), &Move::gain);

        // A move's gain is out of date once a better move has touched any of its nodes.
        std::vector<bool> touched(tree_.size());
        for (const Move& move : moves) {
            const uint32_t involved[] = {move.node, parents_[move.node], sibling(move.node), move.target,
                                         parents_[move.target]};
            if (std::ranges::any_of(involved, [&](uint32_t node) { return touched[node]; })) continue;
            if (parents_[move.node] == 0 || is_below(move.target, move.node)) continue;
            for (const uint32_t node : involved) touched[node] = true;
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

    /// Climbs from the node to the root, and searches the subtree of the other child at each ancestor.
    ///
    /// `saved` is the area that removing the node frees below the current ancestor. On the way down to a target, the
    /// growth of each enclosing node is taken from that, which leaves the `budget`. The new parent is at least as large
    /// as the node, so a subtree is skipped if even that cost leaves no more than the best gain (branch and bound).
    Move best_move(uint32_t node) const {
        const Box& box = tree_[node].box;
        // A smaller gain may be only rounding. Acting on it would turn a set of equal boxes into a deep chain.
        Move best{node, NONE, 1e-3f * area(node)};
        float saved = area(parents_[node]);
        Box without_node;
        thread_local std::vector<std::pair<uint32_t, float>> stack;
        // Where many boxes coincide, the bound prunes nothing, so the search also has a fixed limit.
        int visits_left = max_visits_in_search;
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
            without_node.grow(tree_[sibling(from)].box);
            if (from != node) saved += area(parents_[from]) - without_node.half_area();
        }
        best.visits = max_visits_in_search - visits_left;
        return best;
    }

    void replace_child(uint32_t old_node, uint32_t new_node) {
        BinaryNode& parent = tree_[parents_[old_node]];
        (parent.left == old_node ? parent.left : parent.right) = new_node;
        parents_[new_node] = parents_[old_node];
    }

    void apply(const Move& move) {
        const uint32_t parent = parents_[move.node], old_sibling = sibling(move.node);
        replace_child(parent, old_sibling);
        replace_child(move.target, parent);
        tree_[parent].left = move.target;
        tree_[parent].right = move.node;
        parents_[move.target] = parent;
        refit_above(old_sibling);
        refit_above(move.node);
    }

    void refit_above(uint32_t node) {
        while ((node = parents_[node]) != NONE)
            tree_[node].box = merged(tree_[tree_[node].left].box, tree_[tree_[node].right].box);
    }

    BinaryTree& tree_;
    std::vector<uint32_t> parents_, candidates_;
    size_t visits_ = 0;
};

}  // namespace

void optimize_by_reinsertion(BinaryTree& tree) {
    Reinserter reinserter(tree);
    for (int round = 0; round < reinsertion_rounds && reinserter.has_allowance(); ++round) reinserter.run_round();
}

}  // namespace rayscope
