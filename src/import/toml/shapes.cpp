#include "import/shapes.hpp"

#include "import/toml/sections.hpp"

namespace rayscope::import {
namespace {

template <class Vector>
Vector read_size(Table& object) {
    const auto size = object.find("size");
    return size ? size->vector_or_number<Vector>(positive) : Vector(1);
}

std::vector<ProfilePoint> read_profile(const Value& list) {
    constexpr size_t most_points = 4096;
    std::vector<ProfilePoint> profile;
    for (const Value& point : list.list(2, most_points)) {
        const std::vector<Value> numbers = point.list(2, 3);
        const vec2 place(numbers[0].number(not_negative), numbers[1].number());
        if (!profile.empty() && place == profile.back().place) point.fail("repeats the point before it");
        profile.push_back({place, numbers.size() == 3 ? numbers[2].number(not_negative) : 0});
    }
    return profile;
}

Shape read_lathe(Table& object, int detail) {
    const std::vector<ProfilePoint> profile = read_profile(object.require("profile"));
    int64_t bands = 1;
    for (size_t i = 1; i + 1 < profile.size(); ++i) bands += profile[i].rounding > 0 ? detail / 8 : 1;
    return {2 * bands * detail, [=] { return make_lathe(profile, detail); }};
}

Shape read_box(Table& object, int detail) {
    const auto size = read_size<vec3>(object);
    // A little over half, since a bevel that is half a side in decimal may be more in binary.
    const float half_side = std::min({size.x, size.y, size.z}) / 2;
    const float bevel = std::min(object.number("bevel", 0, {0, half_side * (1 + 1e-6)}), half_side);
    const int cuts = bevel > 0 ? 1 + detail / 8 : 1;
    return {12 * cuts * cuts, [=] { return make_box(size, bevel, detail); }};
}

}  // namespace

Shape read_shape(Table& object) {
    static constexpr std::string_view shapes[] = {"quad", "box", "sphere", "disc", "cylinder", "torus", "lathe"};
    const std::string_view shape = shapes[object.require("shape").choice(shapes)];
    if (shape == "quad") return {2, std::bind_front(make_quad, read_size<vec2>(object))};

    const auto segments = object.find("detail");
    const int detail = segments ? static_cast<int>(segments->integer({3, 4096})) : 64;
    if (shape == "lathe") return read_lathe(object, detail);
    if (shape == "box") return read_box(object, detail);

    const float radius = object.number("radius", 1, positive);
    if (shape == "sphere") return {detail * (detail - 2), [=] { return make_sphere(radius, detail); }};
    if (shape == "disc") return {detail, [=] { return make_disc(radius, detail); }};
    if (shape == "torus") {
        const float tube_radius = object.number("tube_radius", radius / 4, positive);
        return {detail * detail, [=] { return make_torus(radius, tube_radius, detail); }};
    }
    const float top_radius = object.number("top_radius", radius, not_negative);
    const float height = object.number("height", 1, positive);
    return {4 * detail, [=] { return make_cylinder(radius, top_radius, height, detail); }};
}

}  // namespace rayscope::import
