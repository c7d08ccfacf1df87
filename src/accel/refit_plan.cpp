#include "accel/refit_plan.hpp"

namespace rayscope {
namespace {

/// A node's level is its height above the moving leaves, and is 0 if nothing below it moves.
struct Planner {
    std::span<const glm::uvec4> children;
    std::span<const Placement> placements;
    const std::vector<bool>& instance_moves;
    std::vector<bool> pair_moves;
    std::vector<int> group_levels;
    std::vector<std::vector<gpu::RefitEntry>> levels;

    int level_of_child(uint32_t child, uint32_t root) {
        const auto above = [](int level) { return level > 0 ? level + 1 : 0; };
        const uint32_t index = child & CHILD_INDEX;
        if (!placements.empty() && child == root_of_group(0, true)) return above(group_levels[0]);
        if (child < CHILD_PAIR) return above(plan_node(child, root));
        if (child < CHILD_INSTANCE) return index < pair_moves.size() && pair_moves[index];
        return std::max<int>(above(group_levels[placements[index - 1].group]), instance_moves[index - 1]);
    }

    int plan_node(uint32_t node, uint32_t root) {
        uint32_t changing = 0;
        int level = 0;
        for (int i = 0; i < 4; ++i) {
            const int needed = level_of_child(children[node][i], root);
            if (needed > 0) changing |= 1 << i;
            level = std::max(level, needed);
        }
        if (level == 0) return 0;
        levels.resize(std::max<size_t>(levels.size(), level));
        levels[level - 1].push_back({node, changing, root});
        return level;
    }
};

}  // namespace

RefitPlan plan_refit(std::span<const glm::uvec4> children, std::span<const LeafGroup> groups,
                     std::span<const Placement> placements, const std::vector<bool>& instance_moves) {
    Planner planner{children, placements, instance_moves};
    for (const LeafGroup& group : groups) {
        for (const auto& [first, count, moves] : group) {
            if (!moves) continue;
            const uint32_t begin = first & CHILD_INDEX;
            planner.pair_moves.resize(std::max<size_t>(planner.pair_moves.size(), begin + count));
            std::fill_n(planner.pair_moves.begin() + begin, count, true);
        }
    }
    for (uint32_t group = 0; group < groups.size(); ++group) {
        const uint32_t root = root_of_group(group, !placements.empty());
        planner.group_levels.push_back(
            std::ranges::any_of(groups[group], &LeafRange::moves) ? planner.plan_node(root, root) : 0);
    }
    if (!placements.empty()) planner.plan_node(0, 0);

    RefitPlan plan;
    for (const auto& level : planner.levels) {
        plan.entries.insert(plan.entries.end(), level.begin(), level.end());
        plan.level_ends.push_back(plan.entries.size());
    }
    return plan;
}

}  // namespace rayscope
