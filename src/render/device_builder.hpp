#pragma once

#include "accel/bvh.hpp"
#include "compute/queue.hpp"
#include "render/kernel_library.hpp"

/// Builds the BVH on the device, in the layout of accel/bvh.hpp. The same input always gives the same nodes.
///
/// It splits large leaves into references (kernels/entry/build_references.cl), sorts those along a Morton curve
/// (radix_sort.cl), and clusters them into a binary tree that it collapses (build_clusters.cl). Each launch works on
/// the trees of all the groups at once. No work-group ever waits for another, so any OpenCL device can run it.
namespace rayscope {

struct DeviceBvh {
    Memory full_nodes, compressed_nodes;
    uint32_t node_count = 0;  ///< the buffers may have room for more
};

/// Like a BvhInput, but on the device. Nothing may write to the buffers during a build.
struct DeviceBvhInput {
    Memory pairs, instances;
    std::span<const LeafGroup> groups;
};

/// The kernels that a build needs. They are the same for every scene.
std::span<const KernelName> builder_kernels();

/// Whether a build over this many leaves fits beside a scene of that size. The answer is the same in every run.
bool has_room_to_build(const Device& device, uint64_t leaves);

/// Waits until the BVH is finished. Any thread may call it.
DeviceBvh build_bvh(KernelLibrary& library, const DeviceBvhInput& input);

/// Builds new trees for the given groups, and a new top-level tree. Their nodes come after those of `bvh`, except that
/// their roots replace the old ones.
DeviceBvh rebuild_groups(KernelLibrary& library, const DeviceBvhInput& input, std::span<const uint32_t> groups,
                         DeviceBvh bvh);

}  // namespace rayscope
