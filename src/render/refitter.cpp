#include "render/refitter.hpp"

#include <utility>

#include "accel/refit_plan.hpp"

namespace rayscope {
namespace {

constexpr std::string_view refit_stage = "refit";
constexpr KernelName refit_kernel{"refit", "refit"};
constexpr KernelName costs_kernel{"refit", "measure_costs"};

/// A tree is spoilt if the area of its changing boxes has grown by this factor, relative to its root's.
constexpr double spoilt_growth = 1.3;

}  // namespace

Refitter::Refitter(const DeviceScene& scene, FrameState& frame)
    : scene_(scene), frame_(frame), kernels_(*scene.kernels, frame.queue, refit_stage) {
    const GeometryLayout& layout = scene.layout.geometry;
    const size_t roots = root_of_group(layout.group_count - 1, !layout.placements.empty()) + 1;
    planned_costs_ = frame.context.create_buffer("the refit's plan", roots * sizeof(uint32_t));
    costs_ = frame.context.create_buffer("the refit's plan", roots * sizeof(uint32_t));
}

void Refitter::plan(const std::shared_ptr<SceneTree>& tree) {
    const GeometryLayout& layout = scene_.layout.geometry;
    RefitPlan refit = plan_refit(tree->children, leaf_groups(layout), layout.placements, layout.placement_moves);
    plan_ = frame_.context.create_buffer_from("the refit's plan", refit.entries);
    level_ends_ = std::move(refit.level_ends);
    planned_tree_ = tree;
    enqueue_costs(planned_costs_);
}

void Refitter::enqueue_costs(const Memory& costs) {
    if (level_ends_.empty()) return;
    frame_.queue.clear(refit_stage, costs);
    kernels_.launch(costs_kernel, level_ends_.back() / 16,
                    {{"plan", plan_},
                     {"count", level_ends_.back()},
                     {"full_nodes", scene_.arrays.full_nodes.device},
                     {"costs", costs}});
}

void Refitter::fit(const std::shared_ptr<SceneTree>& tree) {
    if (tree != planned_tree_.lock()) {
        ++plan_number_;
        spoilt_roots_.clear();
        is_measured_ = true;
    }
    if (std::exchange(tree->pose, scene_.trees->pose()) == scene_.trees->pose()) return;
    if (tree != planned_tree_.lock()) plan(tree);
    const SceneArrays& arrays = scene_.arrays;
    uint32_t begin = 0;
    for (const uint32_t end : level_ends_) {
        kernels_.launch(refit_kernel, end - begin,
                        {{"plan", plan_},
                         {"begin", begin},
                         {"end", end},
                         {"pairs", arrays.pairs.device},
                         {"instances", arrays.instances.device},
                         {"full_nodes", arrays.full_nodes.device},
                         {"compressed_nodes", arrays.compressed_nodes.device}});
        begin = end;
    }
    is_measured_ = level_ends_.empty();
}

void Refitter::measure() {
    if (std::exchange(is_measured_, true)) return;
    enqueue_costs(costs_);
    const size_t roots = costs_.bytes / sizeof(uint32_t);
    const auto* before = frame_.staging.read<uint32_t>(refit_stage, planned_costs_, roots);
    const auto* now = frame_.staging.read<uint32_t>(refit_stage, costs_, roots);
    frame_.on_completion.emplace_back([=, this, number = plan_number_](FrameReport&) {
        if (number != plan_number_) return;
        spoilt_roots_.clear();
        for (uint32_t root = 0; root < roots; ++root) {
            if (now[root] > spoilt_growth * before[root] + 1) spoilt_roots_.push_back(root);
        }
    });
}

std::set<uint32_t> Refitter::spoilt_groups() const {
    const uint32_t first = root_of_group(0, !scene_.layout.geometry.placements.empty());
    std::set<uint32_t> groups;
    for (const uint32_t root : spoilt_roots_) {
        if (root >= first) groups.insert(root - first);
    }
    return groups;
}

}  // namespace rayscope
