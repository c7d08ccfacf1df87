// Brings the BVH up to date after vertices or instances have moved. The tree keeps its shape.

#include "builder/boxes.h"
#include "builder/work_groups.h"
#include "shared/motion.h"

/// Copies the positions of the triangle pairs from `begin` to `end` out of the indexed geometry and into the leaves.
LIST_KERNEL void update_leaves(const uint begin, const uint end, __global const Triangle* triangles,
                               __global const Vertex* vertices, __global TrianglePair* pairs) {
    FOR_EACH_ELEMENT(i, end - begin) pairs[begin + i] = make_leaf(triangles + 2 * (begin + i), vertices);
}

/// Recomputes the boxes of one level of a RefitPlan.
LIST_KERNEL void refit(__global const RefitEntry* plan, const uint begin, const uint end,
                       __global const TrianglePair* pairs, __global const Instance* instances,
                       __global FullNode* full_nodes, __global CompressedNode* compressed_nodes) {
    FOR_EACH_ELEMENT(i, end - begin) {
        const RefitEntry entry = plan[begin + i];
        FullNode node = full_nodes[entry.node];
#pragma unroll
        for (uint slot = 0; slot < 4; ++slot) {
            if (!(entry.changing >> slot & 1)) continue;
            const uint child = as_uint(component(as_float4(node.children), slot));
            const Bounds box = box_of_child(child, pairs, instances, full_nodes);
            set_child_box(&node, slot, child < CHILD_PAIR ? box : padded(box, box));
        }
        full_nodes[entry.node] = node;
        compressed_nodes[entry.node] = compress(&node);
    }
}

/// Adds to each tree's cost the areas of the boxes that change, as multiples of its root's area. The sums are integers,
/// so that they do not depend on the order of the additions.
LIST_KERNEL void measure_costs(__global const RefitEntry* plan, const uint count, __global const FullNode* full_nodes,
                               __global uint* costs) {
    const uint run_length = 16;
    FOR_EACH_ELEMENT(run, (count + run_length - 1) / run_length) {
        const uint end = min((run + 1) * run_length, count);
        float sum = 0;
        for (uint i = run * run_length; i < end; ++i) {
            const RefitEntry entry = plan[i];
            __global const float4* planes = full_nodes[entry.node].planes;
            const float4 x = planes[1] - planes[0], y = planes[3] - planes[2], z = planes[5] - planes[4];
            const int4 is_changing = (entry.changing & (uint4)(1, 2, 4, 8)) != 0;
            sum += dot(is_changing ? x * y + y * z + z * x : (float4)(0), (float4)(1));
            if (i + 1 < end && plan[i + 1].root == entry.root) continue;
            const float root_area = fmax(half_area(box_of_node(full_nodes + entry.root)), 1e-30f);
            atomic_add(costs + entry.root, (uint)(sum / root_area * 0x1p16f + 0.5f));
            sum = 0;
        }
    }
}
