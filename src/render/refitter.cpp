#include "render/refitter.hpp"

#include <utility>

#include "core/parallel.hpp"

namespace rayscope {

Refitter::Refitter(const Context& context, DeviceScene& scene, Queue& queue, Staging& staging, Movers movers)
    : context_(context), scene_(scene), queue_(queue), staging_(staging), movers_(std::move(movers)) {
    if (!movers_.instances.empty() || !movers_.geometries.empty()) plan();
}

void Refitter::add_movers(const std::vector<uint32_t>& instances) {
    std::vector<uint32_t>& known = movers_.instances;
    const size_t count = known.size();
    for (const uint32_t instance : instances) {
        const auto place = std::ranges::lower_bound(known, instance);
        if (place == known.end() || *place != instance) known.insert(place, instance);
    }
    if (known.size() > count) plan();
}

void Refitter::plan() {
    const auto& [arrangement, geometry, node_children, instances, surfaces, map] = scene_.packing;
    const auto moves = [&](uint32_t instance) { return std::ranges::binary_search(movers_.instances, instance); };
    std::vector<bool> pair_moves(geometry.pairs.size()), instance_moves(instances.size());
    pieces_.clear();
    runs_.clear();
    for (uint32_t i = 0; i < arrangement.pieces.size(); ++i) {
        const Piece& piece = arrangement.pieces[i];
        if (!moves(piece.instance) && !std::ranges::binary_search(movers_.geometries, piece.part.geometry)) continue;
        const PieceStart begin = geometry.starts[i], end = geometry.starts[i + 1];
        if (pieces_.empty() || pieces_.back() + 1 != i) runs_.push_back({begin});
        runs_.back().end = end;
        pieces_.push_back(i);
        std::fill(pair_moves.begin() + begin.pair, pair_moves.begin() + end.pair, true);
        moves_emitters_ |= 2 * begin.pair < geometry.emitting_slots;
    }
    placements_.clear();
    for (uint32_t i = 0; i < arrangement.placed.size(); ++i) {
        instance_moves[i + 1] = moves(arrangement.placed[i]);
        if (instance_moves[i + 1]) placements_.push_back(i);
    }
    RefitPlan refit = plan_refit(node_children, instances, pair_moves, instance_moves);
    plan_ = context_.create_buffer_from("the refit's plan", refit.nodes);
    level_ends_ = std::move(refit.level_ends);
}

void Refitter::keep_old_places() {
    const Memory &pairs = scene_.buffer(SceneBuffer::pairs), &instances = scene_.buffer(SceneBuffer::instances);
    if (!scene_.old_pairs.object) {
        scene_.old_pairs = context_.create_buffer("the triangles' last corners", pairs.bytes);
        scene_.old_instances = context_.create_buffer("the instances' last places", instances.bytes);
        queue_.copy(upload_stage, pairs, scene_.old_pairs, 0, pairs.bytes);
    }
    queue_.copy(upload_stage, instances, scene_.old_instances, 0, instances.bytes);
    for (const auto& [begin, end] : runs_) {
        constexpr size_t size = sizeof(gpu::TrianglePair);
        queue_.copy(upload_stage, pairs, scene_.old_pairs, size * begin.pair, size * (end.pair - begin.pair));
    }
}

void Refitter::send_pieces(const Scene& source) {
    Packing& packing = scene_.packing;
    parallel_for(pieces_.size(), [&](size_t i) {
        Piece& piece = packing.arrangement.pieces[pieces_[i]];
        if (piece.instance != NONE) piece.transform = source.instances[piece.instance].transform;
        pack_piece(source, packing.arrangement, pieces_[i], packing.geometry);
    });
    const auto send = [&](SceneBuffer which, const auto& items, size_t begin, size_t end) {
        staging_.write(upload_stage, scene_.buffer(which), begin * sizeof items[0],
                       std::as_bytes(std::span(items).subspan(begin, end - begin)));
    };
    for (const auto& [begin, end] : runs_) {
        send(SceneBuffer::pairs, packing.geometry.pairs, begin.pair, end.pair);
        send(SceneBuffer::triangles, packing.geometry.triangles, 2 * begin.pair, 2 * end.pair);
        send(SceneBuffer::vertices, packing.geometry.vertices, begin.vertex, end.vertex);
    }
}

void Refitter::send_instances(const Scene& source) {
    if (placements_.empty()) return;
    Arrangement& arrangement = scene_.packing.arrangement;
    const std::span<gpu::Instance> instances = std::span(scene_.packing.instances).subspan(1);
    parallel_chunks(placements_.size(), 1024, [&](size_t begin, size_t end) {
        for (const uint32_t i : std::span(placements_).subspan(begin, end - begin)) {
            arrangement.placements[i].transform = source.instances[arrangement.placed[i]].transform;
            instances[i] = make_instance(arrangement.placements[i], instances[i].root);
        }
    });
    const size_t first = placements_.front();
    staging_.write(upload_stage, scene_.buffer(SceneBuffer::instances), (first + 1) * sizeof(gpu::Instance),
                   std::as_bytes(instances.subspan(first, placements_.back() + 1 - first)));
}

void Refitter::follow(const Scene& source) {
    if (level_ends_.empty()) return;
    if (!std::exchange(has_moved_, true)) keep_old_places();
    send_pieces(source);
    send_instances(source);
    Kernel& kernel = scene_.kernels->get("refit", "refit");
    uint32_t begin = 0;
    for (const uint32_t end : level_ends_) {
        kernel.with(plan_, begin, end, scene_.buffer(SceneBuffer::pairs), scene_.buffer(SceneBuffer::instances),
                    scene_.buffer(SceneBuffer::full_nodes), scene_.buffer(SceneBuffer::compressed_nodes));
        queue_.launch("refit", kernel, end - begin, 32);
        begin = end;
    }
}

}  // namespace rayscope
