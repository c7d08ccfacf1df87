#include "render/device_builder.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "core/cancellation.hpp"
#include "render/list_kernels.hpp"
#include "shared/builder.h"
#include "shared/compression.h"

namespace rayscope {
namespace {

constexpr std::string_view build_stage = "BVH build";
constexpr std::string_view build_purpose = "building the BVH";

constexpr KernelName summarise_runs{"build_references", "summarise_runs"};
constexpr KernelName summarise_trees{"build_references", "summarise_trees"};
constexpr KernelName count_pieces{"build_references", "count_pieces"};
constexpr KernelName number_pieces{"build_references", "number_pieces"};
constexpr KernelName make_references{"build_references", "make_references"};
constexpr KernelName count_digits{"radix_sort", "count_digits"};
constexpr KernelName scatter_by_digit{"radix_sort", "scatter_by_digit"};
constexpr KernelName start_clusters{"build_clusters", "start_clusters"};
constexpr KernelName choose_partners{"build_clusters", "choose_partners"};
constexpr KernelName count_remaining{"build_clusters", "count_remaining"};
constexpr KernelName merge_partners{"build_clusters", "merge_partners"};
constexpr KernelName finish_trees{"build_clusters", "finish_trees"};
constexpr KernelName write_level{"build_clusters", "write_level"};

/// The first rounds are free: each cluster merges with its cheapest partner. After this many, the rounds are balanced:
/// neighbours merge whatever the cost. That bounds the time and the height, because a free round adds at most one
/// level, and two balanced rounds add at most one. A tree that is too high is built again with the next number. The
/// last always fits, since 30 balanced rounds finish any list.
constexpr uint32_t free_rounds[] = {160, 32, 8};
static_assert(free_rounds[2] + 32 / 2 + 1 <= MAX_TREE_HEIGHT);

/// The host asks how many clusters are left only now and then, because it has to wait for the answer.
constexpr uint32_t rounds_between_checks = 4;

/// One work-group finishes the trees once there are no more clusters than this.
constexpr uint32_t clusters_for_one_group = 1024;

/// The leaves of the trees that are built together. No tree is empty.
struct Forest {
    std::vector<gpu::LeafRun> runs;
    std::vector<uint32_t> first_runs{0};  ///< of each tree, and then the number of runs
    std::vector<uint32_t> roots;          ///< the node that each tree's root becomes

    /// Returns false if the tree would be empty.
    bool add_tree(const LeafGroup& leaves, uint32_t root) {
        for (const auto& [first, count, moves] : leaves) {
            for (uint32_t done = 0; done < count; done += LEAVES_PER_RUN) {
                runs.push_back({first + done, std::min<uint32_t>(count - done, LEAVES_PER_RUN),
                                static_cast<uint32_t>(roots.size()), !moves});
            }
        }
        if (runs.size() == first_runs.back()) return false;
        first_runs.push_back(runs.size());
        roots.push_back(root);
        return true;
    }
};

struct ReferenceList {
    uint32_t count = 0;
    Memory records, order;

    /// Each has room for a Cluster for each reference. They hold the keys, then the clusters, and then the pending
    /// nodes, because a driver needs longer to allocate a buffer than a small build needs for a step.
    Memory list, next_list;
};

struct BinaryForest {
    Memory inner_nodes;
    std::vector<gpu::TreeRoot> roots;

    uint32_t height() const { return std::ranges::max(roots, {}, &gpu::TreeRoot::height).height; }
};

class DeviceBuilder {
public:
    DeviceBuilder(KernelLibrary& library, const DeviceBvhInput& input, DeviceBvh bvh)
        : context_(library.context()),
          input_(input),
          filler_(CHILD_PAIR | static_cast<uint32_t>(input.pairs.bytes / sizeof(gpu::TrianglePair) - 1)),
          bvh_(std::move(bvh)),
          queue_(context_, Queue::Profiles::no),
          kernels_(library, queue_, build_stage),
          totals_(buffer<uint32_t>(kernels_.max_groups())) {
        library.build(builder_kernels(), general_variant());
    }

    DeviceBvh build(std::span<const uint32_t> groups) {
        const auto placements = static_cast<uint32_t>(input_.instances.bytes / sizeof(gpu::Instance) - 1);
        Forest bottom;
        std::vector<uint32_t> empty_roots;
        for (const uint32_t group : groups) {
            const uint32_t root = root_of_group(group, placements > 0);
            if (!bottom.add_tree(input_.groups[group], root)) empty_roots.push_back(root);
        }
        // With this much room to spare, a small top-level tree needs no new buffers.
        spare_nodes_ = std::min(placements, 4096u);
        add(bottom);
        make_room(bvh_.node_count);
        for (const uint32_t root : empty_roots) write_empty_node(root);
        if (placements > 0) {
            // Group 0 needs no transform, so the top-level tree holds its root as an ordinary node.
            const bool has_world = std::ranges::any_of(input_.groups[0], [](auto& range) { return range.count > 0; });
            Forest top;
            top.add_tree({{root_of_group(0, true), has_world, true}, {CHILD_INSTANCE | 1, placements, true}}, 0);
            spare_nodes_ = 0;
            add(top);
        }
        queue_.wait();
        return bvh_;
    }

private:
    template <class Element>
    Memory buffer(size_t count) const {
        return context_.create_buffer(build_purpose, count * sizeof(Element));
    }

    template <class Element>
    std::vector<Element> read(const Memory& from, size_t count, size_t first = 0) {
        std::vector<Element> elements(count);
        queue_.read(build_stage, from, std::as_writable_bytes(std::span(elements)), first * sizeof(Element));
        queue_.wait();
        stop_if_cancelled();
        return elements;
    }

    void make_room(uint32_t nodes) {
        if (nodes * sizeof(gpu::FullNode) <= bvh_.full_nodes.bytes) return;
        const auto grow = [&](Memory& old, std::string_view name, size_t node_bytes) {
            const Memory larger = context_.create_buffer(name, (nodes + spare_nodes_) * node_bytes);
            if (old.object) queue_.copy(build_stage, old, larger, 0, bvh_.node_count * node_bytes);
            old = larger;
        };
        grow(bvh_.full_nodes, "the BVH", sizeof(gpu::FullNode));
        grow(bvh_.compressed_nodes, "the compressed BVH", sizeof(gpu::CompressedNode));
    }

    void write_empty_node(uint32_t index) {
        const gpu::FullNode full = empty_node(filler_);
        const gpu::CompressedNode compressed = gpu::compress(&full);
        context_.write(build_purpose, bvh_.full_nodes, index * sizeof full, std::as_bytes(std::span(&full, 1)));
        context_.write(build_purpose, bvh_.compressed_nodes, index * sizeof compressed,
                       std::as_bytes(std::span(&compressed, 1)));
    }

    void add(const Forest& forest) {
        if (forest.roots.empty()) return;
        const ReferenceList references = sorted_references(forest);
        for (const uint32_t rounds : free_rounds) {
            const BinaryForest binary = cluster(references, forest.roots.size(), rounds);
            if (binary.height() <= MAX_TREE_HEIGHT) return write_nodes(forest, references, binary);
        }
        throw std::logic_error("balanced rounds have made a tree that is too high");
    }

    ReferenceList sorted_references(const Forest& forest) {
        const auto run_count = static_cast<uint32_t>(forest.runs.size()), slot_count = run_count * LEAVES_PER_RUN;
        const auto tree_count = static_cast<uint32_t>(forest.roots.size());
        const Memory runs = context_.create_buffer_from(build_purpose, forest.runs);
        const Memory first_runs = context_.create_buffer_from(build_purpose, forest.first_runs);
        const Memory run_summaries = buffer<gpu::LeafSummary>(run_count), trees = buffer<gpu::LeafSummary>(tree_count);
        const Memory pieces = buffer<uint32_t>(slot_count + 1);
        // Only the top-level tree reads nodes, and by then there are some.
        const Memory nodes = bvh_.full_nodes.object ? bvh_.full_nodes : input_.pairs;
        const std::initializer_list<KernelArgument> shared{
            {"runs", runs},        {"pairs", input_.pairs},    {"instances", input_.instances},
            {"full_nodes", nodes}, {"run_count", run_count},   {"run_summaries", run_summaries},
            {"trees", trees},      {"tree_count", tree_count}, {"first_runs", first_runs},
            {"pieces", pieces},    {"slot_count", slot_count}, {"totals", totals_}};
        kernels_.launch(summarise_runs, run_count, shared);
        kernels_.launch(summarise_trees, size_t{tree_count} * list_group_items(context_.device()), shared);
        kernels_.launch(count_pieces, slot_count, shared);
        kernels_.launch(number_pieces, slot_count, shared);

        const uint32_t count = read<uint32_t>(pieces, 1, slot_count)[0];
        ReferenceList references{count, buffer<gpu::Cluster>(count), buffer<uint32_t>(count),
                                 buffer<gpu::Cluster>(count), buffer<gpu::Cluster>(count)};
        const uint32_t all_bits = MORTON_BITS + std::bit_width(tree_count - 1), key_bits = std::min(all_bits, 64u);
        kernels_.launch(make_references, count, shared,
                        {{"count", count},
                         {"dropped_bits", all_bits - key_bits},
                         {"references", references.records},
                         {"keys", references.list},
                         {"order", references.order}});
        sort(references, key_bits);
        return references;
    }

    void sort(ReferenceList& references, uint32_t key_bits) {
        const uint32_t count = references.count;
        // Each work-group reads the histograms of all the others, so there are fewer of them than elsewhere.
        const size_t items =
            std::min<size_t>(count / 4, kernels_.max_groups() / 4 * list_group_items(context_.device()));
        const Memory histograms = buffer<uint32_t>(kernels_.max_groups() / 4 * DIGIT_COUNT);
        Memory order = buffer<uint32_t>(count);
        for (uint32_t shift = 0; shift < key_bits; shift += DIGIT_BITS) {
            for (const KernelName& kernel : {count_digits, scatter_by_digit}) {
                kernels_.launch(kernel, items,
                                {{"count", count},
                                 {"shift", shift},
                                 {"keys", references.list},
                                 {"values", references.order},
                                 {"histograms", histograms},
                                 {"sorted_keys", references.next_list},
                                 {"sorted_values", order}});
            }
            std::swap(references.list, references.next_list);
            std::swap(references.order, order);
        }
    }

    BinaryForest cluster(const ReferenceList& references, uint32_t tree_count, uint32_t first_balanced_round) {
        uint32_t count = references.count;
        Memory clusters = references.list, next_clusters = references.next_list;
        Memory cluster_count = buffer<uint32_t>(1), next_count = buffer<uint32_t>(1);
        const Memory partners = buffer<uint32_t>(count), roots = buffer<gpu::TreeRoot>(tree_count);
        const Memory inner_nodes = buffer<gpu::InnerNode>(count);
        // The arguments refer to the variables, and so follow their changes.
        const std::initializer_list<KernelArgument> shared{{"count", count},
                                                           {"references", references.records},
                                                           {"order", references.order},
                                                           {"clusters", clusters},
                                                           {"next_clusters", next_clusters},
                                                           {"cluster_count", cluster_count},
                                                           {"next_count", next_count},
                                                           {"partners", partners},
                                                           {"totals", totals_},
                                                           {"inner_nodes", inner_nodes},
                                                           {"roots", roots}};
        kernels_.launch(start_clusters, count, shared);
        bool is_stuck = false;
        uint32_t round = 0;
        for (; count > std::max(tree_count, clusters_for_one_group); ++round) {
            const uint32_t is_balanced = std::exchange(is_stuck, false) || round >= first_balanced_round;
            for (const KernelName& kernel : {choose_partners, count_remaining, merge_partners}) {
                kernels_.launch(kernel, count, shared, {{"is_balanced", is_balanced}});
            }
            std::swap(clusters, next_clusters);
            std::swap(cluster_count, next_count);
            if ((round + 1) % rounds_between_checks != 0) continue;
            // Where boxes grow steadily along the list, as in a fan, few clusters choose each other.
            const uint32_t merges_left_before = count - tree_count;
            count = read<uint32_t>(cluster_count, 1)[0];
            is_stuck = count - tree_count > std::max(merges_left_before / 10 * 7, 4096u);
        }
        kernels_.launch(finish_trees, 1, shared,
                        {{"tree_count", tree_count},
                         {"free_rounds", first_balanced_round - std::min(round, first_balanced_round)}});
        return {inner_nodes, read<gpu::TreeRoot>(roots, tree_count)};
    }

    void write_nodes(const Forest& forest, const ReferenceList& references, const BinaryForest& binary) {
        std::vector<gpu::PendingNode> roots;
        uint32_t end = bvh_.node_count;
        for (const gpu::TreeRoot& root : binary.roots) {
            roots.push_back({root.id, forest.roots[roots.size()], end});
            end += root.size - 1;
        }
        const size_t new_nodes = end - bvh_.node_count + roots.size();
        make_room(end);
        bvh_.node_count = end;

        std::vector<uint32_t> sizes(binary.height() + 1);
        sizes[0] = roots.size();
        const Memory level_sizes = context_.create_buffer_from(build_purpose, sizes);
        Memory pending = references.list, next_pending = references.next_list;
        queue_.write(build_stage, pending, std::as_bytes(std::span(roots)));
        size_t most = roots.size();
        for (uint32_t level = 0; level + 1 < sizes.size(); ++level) {
            kernels_.launch(write_level, most,
                            {{"level", level},
                             {"level_sizes", level_sizes},
                             {"pending", pending},
                             {"references", references.records},
                             {"inner_nodes", binary.inner_nodes},
                             {"filler", filler_},
                             {"next_pending", next_pending},
                             {"full_nodes", bvh_.full_nodes},
                             {"compressed_nodes", bvh_.compressed_nodes}});
            std::swap(pending, next_pending);
            most = std::min(4 * most, new_nodes);
        }
        queue_.wait();
    }

    const Context& context_;
    const DeviceBvhInput& input_;
    uint32_t filler_;
    uint32_t spare_nodes_ = 0;
    DeviceBvh bvh_;
    Queue queue_;
    ListKernels kernels_;
    Memory totals_;
};

}  // namespace

std::span<const KernelName> builder_kernels() {
    static constexpr KernelName one_of_each_file[] = {summarise_runs, count_digits, start_clusters};
    return one_of_each_file;
}

bool has_room_to_build(const Device& device, uint64_t leaves) {
    constexpr uint64_t per_reference = 3 * sizeof(gpu::Cluster) + sizeof(gpu::InnerNode) + sizeof(gpu::FullNode);
    const uint64_t bytes = leaves * 9 / 8 * per_reference;
    return bytes <= device.global_memory / 3 && bytes <= 2 * device.max_allocation;
}

DeviceBvh build_bvh(KernelLibrary& library, const DeviceBvhInput& input) {
    std::vector<uint32_t> groups(input.groups.size());
    std::iota(groups.begin(), groups.end(), 0);
    const bool has_placements = input.instances.bytes > sizeof(gpu::Instance);
    return rebuild_groups(library, input, groups, {.node_count = root_of_group(groups.back(), has_placements) + 1});
}

DeviceBvh rebuild_groups(KernelLibrary& library, const DeviceBvhInput& input, std::span<const uint32_t> groups,
                         DeviceBvh bvh) {
    return DeviceBuilder(library, input, std::move(bvh)).build(groups);
}

}  // namespace rayscope
