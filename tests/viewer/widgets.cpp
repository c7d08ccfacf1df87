#include "widgets.hpp"

#include "core/error.hpp"
#include "core/files.hpp"

namespace rayscope::test {

using nlohmann::json;

json Widgets::read() const {
    return exists(file_) ? json::parse(read_file(file_)) : json::object();
}

void Widgets::wait(const std::string& what, const std::function<bool(const json&)>& condition) const {
    const auto is_met = [&] {
        const json list = read();
        return !list.empty() && condition(list);
    };
    if (!eventually(is_met)) throw Error("waited in vain for {}: {}", what, read().dump());
}

std::optional<vec4> Widgets::find(const std::string& name) const {
    const json edges = read()["widgets"][name];
    return edges.is_null() ? std::nullopt
                           : std::optional(vec4(edges[0].get<float>(), edges[1].get<float>(), edges[2].get<float>(),
                                                edges[3].get<float>()));
}

vec4 Widgets::wait_for(const std::string& name) const {
    std::optional<vec4> edges;
    wait(name, [&](auto&) { return (edges = find(name)).has_value(); });
    return *edges;
}

void Widgets::wait_for_no(const std::string& name) const {
    wait("the end of " + name, [&](auto& list) { return !list["widgets"].contains(name); });
}

void Widgets::wait_for_rest() const {
    wait("rest", [](auto& list) { return list["activity"] == ""; });
}

void Widgets::move_to(ivec2 position) const {
    desktop_.xdotool(fmt::format("mousemove {} {}", position.x, position.y));
    wait("the cursor", [&](auto& list) { return list["cursor"] == json({position.x, position.y}); });
}

void Widgets::press(bool is_down) const {
    desktop_.xdotool(is_down ? "mousedown 1" : "mouseup 1");
    wait("the button", [&](auto& list) { return list["is_pressed"] == is_down; });
}

ivec2 Widgets::hover(const std::string& name) const {
    // A panel that has just appeared takes a few redraws to find its size and its place.
    for (ivec2 position(-1);;) {
        const vec4 edges = wait_for(name);
        const ivec2 center = 0.5f * vec2(edges.x + edges.z, edges.y + edges.w);
        if (std::exchange(position, center) == center) return center;
        move_to(center + ivec2(1, 0));
        move_to(center);
    }
}

void Widgets::click_at(ivec2 position) const {
    move_to(position);
    press(true);
    press(false);
}

void Widgets::click(const std::string& name) const {
    if (const size_t slash = name.find('/'); slash != name.npos) click(name.substr(0, slash));
    click_at(hover(name));
}

void Widgets::choose(const std::string& list, const std::string& entry) const {
    click(list);
    click(entry);
}

void Widgets::drag(const std::string& name, ivec2 offset, bool releases) const {
    const ivec2 start = hover(name);
    press(true);
    move_to(start + offset / 8);
    move_to(start + offset);
    if (releases) press(false);
}

void Widgets::type(const std::string& words) const {
    wait("a text field", [](auto& list) { return list["is_typing"]; });
    desktop_.xdotool("type " + words);
    // Return must not arrive in the same redraw as the last letters.
    const ivec2 cursor(read()["cursor"][0].get<float>(), read()["cursor"][1].get<float>());
    move_to(glm::max(cursor, 0) + 1);
    desktop_.xdotool("key Return");
    wait("the end of the typing", [](auto& list) { return !list["is_typing"]; });
}

void Widgets::type_into(const std::string& name, const std::string& words) const {
    click(name);
    type(words);
}

}  // namespace rayscope::test
