#include <set>

#include "import/save/edits.hpp"
#include "import/save/fields.hpp"
#include "import/save/literals.hpp"
#include "import/toml/sections.hpp"
#include "scene/transforms.hpp"

namespace rayscope::import {
namespace {

constexpr double float_step = std::numeric_limits<float>::epsilon();

/// What only the user changes of an instance, and not the time.
const mat4& timeless_transform(const Scene& scene, size_t index) {
    const auto moving = scene.animation.find_instance(index);
    return moving ? scene.animation.instances[*moving].placement : scene.instances[index].transform;
}

double largest_entry(glm::dvec3 column) {
    return max_component(glm::abs(column));
}

/// By more than saving and loading round.
bool differ_visibly(const glm::dmat4& a, const glm::dmat4& b) {
    const glm::dmat4 step = b - a;
    double size = 0;
    for (int i = 0; i < 3; ++i) {
        if (largest_entry(step[i]) > 16 * float_step * largest_entry(a[i])) return true;
        size = std::max(size, largest_entry(a[i]));
    }
    return largest_entry(step[3]) > 4 * float_step * std::max(size, largest_entry(a[3]));
}

void write_transform(const mat4& before, const glm::dmat4& after, double slack, Draft& table) {
    // The table's keys may be others than those that would be written: a scale of 0 comes back as a matrix.
    const Fields stated = fields_of(before, 0);
    const bool is_matrix = table.find("matrix") || !std::ranges::find(stated, "matrix", &Field::key)->literal.empty();
    write_fields(is_matrix ? Fields() : stated, fields_of(after, slack), table);
}

/// Whether a copy's own transform places this instance and nothing else.
bool is_placed_alone(const PlacedObject& object, uint32_t copy) {
    if (object.stated.empty()) return false;
    mat4 transform = object.placements[copy];
    if (object.model) {
        const Prototype& model = object.model->prototype;
        if (model.instances.size() > 1 || !model.lights.empty() || !model.cameras.empty()) return false;
        if (model.moving.empty()) transform *= model.instances[0].transform;
    }
    return outcome_of(mat3(transform)) == Outcome::solid;
}

/// The space of the change is the world's, and `place` is where it leaves the instance.
struct Change {
    glm::dmat4 matrix;
    glm::dvec3 place;
};

/// Returns false if the move now does nothing.
bool write_move(const PlacedObject& object, const Move& move, const Change& change, Draft& table) {
    const glm::dmat4 space = object.space_of_moves(move.origin.copy), into_space = glm::inverse(space);
    const glm::dmat4 offset = into_space * change.matrix * space * glm::dmat4(move.offset);
    const double slack = float_step * largest_entry(glm::dmat3(into_space) * change.place);
    write_transform(move.offset, offset, slack, table);
    return differ_visibly(glm::dmat4(1), offset);
}

/// The last comes first, so that erasing one leaves the others their numbers.
using Entries = std::set<size_t, std::greater<>>;

void write_change(const SceneFile& opened, Origin origin, const Change& change, Draft& table, Entries& idle) {
    const PlacedObject& object = opened.objects[origin.object];
    for (size_t entry = object.moves.size(); entry-- > 0;) {
        if (object.moves[entry].origin != origin) continue;
        if (!write_move(object, object.moves[entry], change, table.tables("move")[entry])) idle.insert(entry);
        return;
    }
    if (is_placed_alone(object, origin.copy)) {
        const mat4& stated = object.stated[origin.copy];
        Draft& copy = table.find("instances") ? table.tables("instances")[origin.copy] : table;
        return write_transform(stated, change.matrix * glm::dmat4(stated), float_step / 4 * largest_entry(change.place),
                               copy);
    }
    Draft& move = table.append_table("move");
    if (object.placements.size() > 1) move.set("copy", std::to_string(origin.copy));
    if (object.model && object.model->prototype.instances.size() > 1) {
        move.set("node", choice_literal(node_names_of(*object.model, opened.scene), origin.index));
    }
    write_move(object, {origin, mat4(1)}, change, move);
}

}  // namespace

void write_instances(const SceneFile& opened, const Scene& edited, Draft& root) {
    std::map<uint32_t, Entries> idle_moves;
    for (size_t i = 0; i < edited.instances.size(); ++i) {
        const mat4& before = timeless_transform(opened.scene, i);
        if (before == timeless_transform(edited, i)) continue;
        const glm::dmat4 after = usable_transform(timeless_transform(edited, i), vec3(0));
        if (!differ_visibly(before, after)) continue;
        const Origin origin = opened.scene.labels[i].origin;
        write_change(opened, origin, {after * glm::inverse(glm::dmat4(before)), after[3]},
                     root.tables("object")[origin.object], idle_moves[origin.object]);
    }
    for (const auto& [object, entries] : idle_moves) {
        for (const size_t entry : entries) root.tables("object")[object].erase_table("move", entry);
    }
}

}  // namespace rayscope::import
