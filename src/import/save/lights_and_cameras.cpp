#include "import/finish/finish.hpp"
#include "import/save/edits.hpp"
#include "import/save/fields.hpp"
#include "scene/animation.hpp"

namespace rayscope::import {
namespace {

template <class Item>
std::vector<Fields> fields_of_each(const std::vector<Item>& items) {
    std::vector<Fields> all(items.size());
    std::ranges::transform(items, all.begin(), [](const Item& item) { return fields_of(item); });
    return all;
}

template <class Item>
std::vector<Item> without_loose_mounts(std::vector<Item> items) {
    for (Item& item : items) {
        if (!follows_node(item)) item.mount.reset();
    }
    return items;
}

/// The tables at both ends that are unchanged stay as they are written, and those between are reused.
void write_list(std::span<const Fields> before, std::span<const Fields> after, std::string_view key, Draft& root) {
    while (!before.empty() && !after.empty() && before.back() == after.back()) {
        before = before.first(before.size() - 1);
        after = after.first(after.size() - 1);
    }
    for (size_t i = before.size(); i-- > after.size();) root.erase_table(key, i);
    for (size_t i = 0; i < after.size(); ++i) {
        if (i >= before.size()) {
            write_fields({}, after[i], root.insert_table(key, i));
        } else if (before[i] != after[i]) {
            // The fields do not show that it follows something that stands still.
            Draft& table = root.tables(key)[i];
            write_fields(table.find("follow") ? Fields() : before[i], after[i], table);
        }
    }
}

/// `switch_key` leaves out those of an object's model. Once any of the models' has changed, the file lists them all,
/// which keeps their order.
template <class Item>
void write_items(const SceneFile& opened, const std::vector<Item>& opened_items, const std::vector<Item>& edited_items,
                 std::string_view key, std::string_view switch_key, std::vector<Item> Prototype::*list, Draft& root) {
    std::vector<Fields> before = fields_of_each(opened_items), after = fields_of_each(edited_items);
    if (before == after) return;
    const size_t own = std::min(root.tables(key).size(), before.size());
    // With a path, a file that lists no camera gets the path's first key.
    const size_t least_own = std::is_same_v<Item, Camera> && !opened.scene.path.empty() ? 1 : 0;
    const size_t of_models = before.size() - std::min(before.size(), std::max(own, least_own));
    if (after.size() >= least_own + of_models &&
        std::equal(before.end() - of_models, before.end(), after.end() - of_models)) {
        after.resize(after.size() - of_models);
    } else {
        for (size_t i = 0; i < opened.objects.size(); ++i) {
            const auto& model = opened.objects[i].model;
            if (model && !(model->prototype.*list).empty()) root.tables("object")[i].set(switch_key, "false");
        }
    }
    write_list(std::span(before).first(own), after, key, root);
}

}  // namespace

void write_lights_and_cameras(const SceneFile& opened, const Scene& edited, Draft& root) {
    Scene valid{.lights = without_loose_mounts(edited.lights), .cameras = without_loose_mounts(edited.cameras)};
    mend(valid);
    write_items(opened, opened.scene.cameras, valid.cameras, "camera", "cameras", &Prototype::cameras, root);
    write_items(opened, opened.scene.lights, valid.lights, "light", "lights", &Prototype::lights, root);
}

}  // namespace rayscope::import
