// The second step of the device's builder: parallel locally-ordered clustering, or PLOC (Meister and Bittner 2018).
//
// The clusters start as the sorted references. In each round, every cluster looks at those near it in the list for the
// one with which it makes the smallest box. Two that choose each other merge into a node of a binary tree, and the list
// is closed up. The rounds end when each tree is a single cluster.
//
// A new node also works out the best way to collapse its subtree, which needs only what its two children know. So the
// last step, which writes the wide nodes from the top down, knows the size of every subtree and thus where it goes.

#include "builder/boxes.h"
#include "builder/work_groups.h"
#include "shared/builder.h"

/// A cluster looks this far in each direction. A short list costs little, and is the top of the tree, which matters
/// most.
INLINE uint search_radius(uint count) {
    return clamp((1u << 20) / count, 8u, 64u);
}

LIST_KERNEL void start_clusters(const uint count, __global const Cluster* references, __global const uint* order,
                                __global Cluster* clusters, __global uint* cluster_count) {
    FOR_EACH_ELEMENT(i, count) {
        Cluster cluster = references[order[i]];
        cluster.id = CHILD_PAIR | order[i];
        clusters[i] = cluster;
    }
    if (is_last_item()) *cluster_count = count;
}

/// Ties are broken in the same way from both sides of a pair, and so that a row of equal boxes halves in each round.
/// In a balanced round all the candidates tie. A cluster with no candidate chooses itself.
INLINE void choose_in_share(uint count, __global const Cluster* clusters, bool is_balanced, __global uint* partners) {
    const uint radius = is_balanced ? 1 : min(search_radius(count), count);
    FOR_EACH_ELEMENT(i, count) {
        const Cluster own = clusters[i];
        uint partner = i;
        float least = INFINITY;
        for (uint distance = 1; distance <= radius; ++distance) {
#pragma unroll
            for (uint side = 0; side < 2; ++side) {
                const uint other = side == (distance == 1 && i % 2 == 0) ? i - distance : i + distance;
                const Cluster candidate = clusters[min(other, count - 1)];
                const float area = is_balanced ? 0 : half_area(merged(BOUNDS_OF(own), BOUNDS_OF(candidate)));
                const bool is_better = other < count && candidate.tree == own.tree && area < least;
                partner = is_better ? other : partner;
                least = is_better ? area : least;
            }
        }
        partners[i] = partner;
    }
}

LIST_KERNEL void choose_partners(__global const uint* cluster_count, __global const Cluster* clusters,
                                 const uint is_balanced, __global uint* partners) {
    choose_in_share(*cluster_count, clusters, is_balanced, partners);
}

/// Of two clusters that merge, the first takes the place of both.
INLINE bool remains(uint i, __global const uint* partners) {
    return partners[i] >= i || partners[partners[i]] != i;
}

LIST_KERNEL void count_remaining(__global const uint* cluster_count, __global const uint* partners,
                                 __global uint* totals) {
    __local uint scratch[LIST_GROUP_ITEMS];
    const uint count = *cluster_count;
    uint total = 0;
    FOR_EACH_ELEMENT(i, count) total += remains(i, partners);
    store_total(total, totals, scratch);
}

/// A reference is like a subtree that needs no wide nodes.
INLINE InnerNode subtree_of(uint id, __global const InnerNode* inner_nodes) {
    if (id < CHILD_PAIR) return inner_nodes[id];
    return (InnerNode){.free_index = id & CHILD_INDEX};
}

/// One way for a subtree to fill children of a wide node.
typedef struct {
    float cost;
    uint size, height, left_slots;
} Collapse;

/// The cheapest way to divide `slots` between two sides. A balanced node divides them evenly.
INLINE Collapse distribute(const InnerNode* left, const InnerNode* right, uint slots, bool is_balanced) {
    Collapse best = {INFINITY};
#pragma unroll
    for (uint taken = 1; taken < slots; ++taken) {
        const uint l = taken - 1, r = slots - taken - 1;
        const Collapse each = {left->costs[l] + right->costs[r], left->sizes[l] + right->sizes[r],
                               max((uint)left->heights[l], (uint)right->heights[r]), taken};
        if (is_balanced ? taken == slots / 2 : taken == 1 || each.cost < best.cost) best = each;
    }
    return best;
}

INLINE Cluster merge(Cluster a, Cluster b, bool is_balanced, __global InnerNode* inner_nodes) {
    const InnerNode left = subtree_of(a.id, inner_nodes), right = subtree_of(b.id, inner_nodes);
    const Bounds box = merged(BOUNDS_OF(a), BOUNDS_OF(b));
    InnerNode node = {pack3(box.low), a.id, pack3(box.high), b.id, .free_index = left.free_index};
    const Collapse children = distribute(&left, &right, 4, is_balanced);
    const Collapse whole = {children.cost + half_area(box), children.size + 1, children.height + 1, 0};
    node.left_slots[3] = children.left_slots;
#pragma unroll
    for (uint k = 0; k < 3; ++k) {
        Collapse best = distribute(&left, &right, k + 1, is_balanced);
        if (k == 0 || (!is_balanced && whole.cost < best.cost)) best = whole;
        node.costs[k] = best.cost;
        node.sizes[k] = best.size;
        node.heights[k] = best.height;
        node.left_slots[k] = best.left_slots;
    }
    inner_nodes[right.free_index] = node;
    return (Cluster){node.low, right.free_index, node.high, a.tree};
}

/// `sum` is the number of clusters that remain before this work-group's share. Returns the number at its end.
INLINE uint merge_in_share(uint count, __global const Cluster* clusters, __global const uint* partners, uint sum,
                           bool is_balanced, __global InnerNode* inner_nodes, __global Cluster* next_clusters,
                           __local uint* scratch) {
    FOR_EACH_TILE(tile, count) {
        const uint i = tile + LANE;
        const bool is_kept = i < count && remains(i, partners);
        const uint index = scan(is_kept, &sum, scratch);
        if (is_kept) {
            const uint partner = partners[i];
            Cluster cluster = clusters[i];
            if (partner > i && partners[partner] == i) {
                cluster = merge(cluster, clusters[partner], is_balanced, inner_nodes);
            }
            next_clusters[index] = cluster;
        }
    }
    return sum;
}

LIST_KERNEL void merge_partners(__global const uint* cluster_count, __global const Cluster* clusters,
                                __global const uint* partners, __global const uint* totals, const uint is_balanced,
                                __global InnerNode* inner_nodes, __global Cluster* next_clusters,
                                __global uint* next_count) {
    __local uint scratch[LIST_GROUP_ITEMS];
    const uint sum = merge_in_share(*cluster_count, clusters, partners, sum_of_earlier_totals(totals, scratch),
                                    is_balanced, inner_nodes, next_clusters, scratch);
    if (is_last_item()) *next_count = sum;
}

/// Most rounds have so few clusters that launching them would take longer than their work. So a single work-group runs
/// all the rounds that are left, of which the first `free_rounds` are not balanced, and then describes the roots.
LIST_KERNEL void finish_trees(__global const uint* cluster_count, const uint tree_count, const uint free_rounds,
                              __global Cluster* clusters, __global Cluster* next_clusters, __global uint* partners,
                              __global InnerNode* inner_nodes, __global TreeRoot* roots) {
    __local uint scratch[LIST_GROUP_ITEMS];
    uint count = *cluster_count;
    for (uint round = 0; count > tree_count; ++round) {
        choose_in_share(count, clusters, round >= free_rounds, partners);
        synchronise();
        count = merge_in_share(count, clusters, partners, 0, round >= free_rounds, inner_nodes, next_clusters, scratch);
        synchronise();
        __global Cluster* const spare = clusters;
        clusters = next_clusters;
        next_clusters = spare;
    }
    FOR_EACH_ELEMENT(i, count) {
        const uint id = clusters[i].id;
        const bool is_leaf = id >= CHILD_PAIR;
        roots[i] = (TreeRoot){id, is_leaf ? 1 : inner_nodes[id].sizes[0], is_leaf ? 1 : inner_nodes[id].heights[0]};
    }
}

/// Finds the subtrees that become the children of the wide node `id`, and returns their number.
INLINE uint gather_children(uint id, __global const InnerNode* inner_nodes, uint children[4]) {
    // Entries from `count` on are still to be looked at, and each may take `slots` of the children.
    uint slots[4] = {4}, count = 0, end = 1;
    children[0] = id;
    while (count < end) {
        const uint next = children[count];
        const uint left_slots = next < CHILD_PAIR ? inner_nodes[next].left_slots[slots[count] - 1] : 0;
        if (left_slots == 0) {
            ++count;
            continue;
        }
        children[end] = inner_nodes[next].right;
        slots[end++] = slots[count] - left_slots;
        children[count] = inner_nodes[next].left;
        slots[count] = left_slots;
    }
    return count;
}

/// Writes the wide nodes of one level, and lists those of the next. The order of that list varies from run to run, but
/// the nodes' places do not. As on the host, siblings are next to each other, and are followed by their descendants.
LIST_KERNEL void write_level(const uint level, __global uint* level_sizes, __global const PendingNode* pending,
                             __global const Cluster* references, __global const InnerNode* inner_nodes,
                             const uint filler, __global PendingNode* next_pending, __global FullNode* full_nodes,
                             __global CompressedNode* compressed_nodes) {
    const uint count = level_sizes[level];
    FOR_EACH_ELEMENT(i, count) {
        const PendingNode task = pending[i];
        uint ids[4], children[4], node_count = 0;
        const uint child_count = gather_children(task.id, inner_nodes, ids);
        for (uint slot = 0; slot < child_count; ++slot) node_count += ids[slot] < CHILD_PAIR;
        uint entry = node_count > 0 ? atomic_add(level_sizes + level + 1, node_count) : 0;
        uint next_child = task.first_descendant, next_descendant = next_child + node_count;

        FullNode node = {0};
#pragma unroll
        for (uint slot = 0; slot < 4; ++slot) {
            Bounds box = empty_bounds();
            children[slot] = filler;
            if (slot < child_count && ids[slot] >= CHILD_PAIR) {
                const Cluster reference = references[ids[slot] & CHILD_INDEX];
                box = BOUNDS_OF(reference);
                children[slot] = reference.id;
            } else if (slot < child_count) {
                box = BOUNDS_OF(inner_nodes[ids[slot]]);
                children[slot] = next_child++;
                next_pending[entry++] = (PendingNode){ids[slot], children[slot], next_descendant};
                next_descendant += inner_nodes[ids[slot]].sizes[0] - 1;
            }
            set_child_box(&node, slot, box);
        }
        node.children = (uint4)(children[0], children[1], children[2], children[3]);
        full_nodes[task.index] = node;
        compressed_nodes[task.index] = compress(&node);
    }
}
