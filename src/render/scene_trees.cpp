#include "render/scene_trees.hpp"

namespace rayscope {
namespace {

template <class Element>
LargeVector<Element> read_all(const Context& context, const Memory& buffer, size_t count) {
    LargeVector<Element> elements(count);
    Queue queue(context, Queue::Profiles::no);
    queue.read("read back", buffer, std::as_writable_bytes(std::span(elements)));
    queue.wait();
    return elements;
}

std::vector<glm::uvec4> children_of(std::span<const gpu::CompressedNode> nodes) {
    std::vector<glm::uvec4> children(nodes.size());
    std::ranges::transform(nodes, children.begin(), &gpu::CompressedNode::children);
    return children;
}

}  // namespace

SceneTrees::SceneTrees(std::shared_ptr<KernelLibrary> library, Memory pairs, Memory instances,
                       std::vector<LeafGroup> groups, bool is_editable)
    : library_(std::move(library)),
      pairs_(std::move(pairs)),
      instances_(std::move(instances)),
      groups_(std::move(groups)),
      is_editable_(is_editable) {}

std::shared_ptr<SceneTree> SceneTrees::latest(Builder builder) const {
    const std::scoped_lock lock(mutex_);
    return trees_[static_cast<size_t>(builder)];
}

void SceneTrees::store(Builder builder, SceneTree tree) {
    if (tree.original_nodes == 0) tree.original_nodes = tree.bvh.node_count;
    const std::scoped_lock lock(mutex_);
    trees_[static_cast<size_t>(builder)] = std::make_shared<SceneTree>(std::move(tree));
}

void SceneTrees::store(const Bvh& bvh) {
    store(Builder::host, upload(bvh));
}

SceneTree SceneTrees::upload(const Bvh& bvh) const {
    const Context& context = library_->context();
    return {{context.create_buffer_from("the BVH", bvh.full_nodes),
             context.create_buffer_from("the compressed BVH", bvh.compressed_nodes),
             static_cast<uint32_t>(bvh.full_nodes.size())},
            is_editable_ ? children_of(bvh.compressed_nodes) : std::vector<glm::uvec4>()};
}

SceneTree SceneTrees::describe(DeviceBvh bvh) const {
    if (!is_editable_) return {std::move(bvh)};
    auto children =
        children_of(read_all<gpu::CompressedNode>(library_->context(), bvh.compressed_nodes, bvh.node_count));
    return {std::move(bvh), std::move(children)};
}

DeviceBvhInput SceneTrees::snapshot(const Queue* frames, std::span<const LeafGroup> groups) const {
    if (!frames || !is_editable_) return {pairs_, instances_, groups};
    return {frames->snapshot("building the BVH", pairs_, pairs_.bytes),
            frames->snapshot("building the BVH", instances_, instances_.bytes), groups};
}

SceneTree SceneTrees::build_on_host(const DeviceBvhInput& input) const {
    const Context& context = library_->context();
    return upload(build_bvh(
        {read_all<gpu::TrianglePair>(context, input.pairs, input.pairs.bytes / sizeof(gpu::TrianglePair)), input.groups,
         read_all<gpu::Instance>(context, input.instances, input.instances.bytes / sizeof(gpu::Instance))}));
}

void SceneTrees::build(Builder builder, const Queue* frames, bool only_if_missing) {
    if (only_if_missing && latest(builder)) return;
    const std::scoped_lock lock(building_[static_cast<size_t>(builder)]);
    if (only_if_missing && latest(builder)) return;
    const uint64_t pose = pose_;
    const DeviceBvhInput input = snapshot(frames, groups_);
    SceneTree tree = builder == Builder::host ? build_on_host(input) : describe(build_bvh(*library_, input));
    tree.pose = pose;
    store(builder, std::move(tree));
}

void SceneTrees::rebuild(Builder builder, const Queue& frames, std::span<const LeafGroup> groups,
                         std::set<uint32_t> spoilt) {
    const std::scoped_lock lock(building_[static_cast<size_t>(builder)]);
    const std::shared_ptr<const SceneTree> old = latest(builder);
    // The nodes of an earlier rebuild are dropped, so that the tree does not grow with each one.
    spoilt.insert(old->rebuilt_groups.begin(), old->rebuilt_groups.end());
    const uint32_t kept = old->original_nodes;
    DeviceBvh copy{frames.snapshot("the BVH", old->bvh.full_nodes, kept * sizeof(gpu::FullNode)),
                   frames.snapshot("the compressed BVH", old->bvh.compressed_nodes, kept * sizeof(gpu::CompressedNode)),
                   kept};
    SceneTree tree = describe(rebuild_groups(*library_, snapshot(&frames, groups),
                                             std::vector(spoilt.begin(), spoilt.end()), std::move(copy)));
    tree.rebuilt_groups = std::move(spoilt);
    tree.original_nodes = kept;
    // The copied nodes may be from another pose than the leaves. Once anything has moved, the pose's number is
    // above 0, so this forces a refit.
    tree.pose = 0;
    store(builder, std::move(tree));
}

}  // namespace rayscope
