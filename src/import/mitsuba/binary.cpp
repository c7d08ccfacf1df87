// Mitsuba's own binary formats.

#include "import/limits.hpp"
#include "import/mitsuba/plugins.hpp"

namespace rayscope::import::mitsuba {
namespace {

class Bytes {
public:
    explicit Bytes(std::string_view bytes) : rest_(bytes) {}

    std::string_view take(uint64_t count, size_t size = 1) {
        if (count > rest_.size() / size) throw Error("the file ends too early");
        const std::string_view taken = rest_.substr(0, count * size);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    template <class Value>
    Value next() {
        return read_as<Value>(take(sizeof(Value)).data());
    }

    /// The file holds them as `Stored`.
    template <class Value, class Stored = Value>
    std::vector<Value> list(uint64_t count) {
        const std::string_view bytes = take(count, sizeof(Stored));
        std::vector<Value> values(count);
        for (size_t i = 0; i < count; ++i) values[i] = read_as<Stored>(&bytes[i * sizeof(Stored)]);
        return values;
    }

    std::string_view rest() const { return rest_; }

private:
    std::string_view rest_;
};

/// The file ends with the offset of each mesh, and then their number.
uint64_t offset_of_mesh(std::string_view bytes, uint32_t index, int version) {
    if (index == 0) return 0;
    const uint32_t count = read_as<uint32_t>(&bytes[bytes.size() - 4]);
    const uint64_t size = version == 4 ? 8 : 4;
    if (index >= count || 4 + size * count > bytes.size()) throw Error("it has no mesh with the index {}", index);
    const char* entry = &bytes[bytes.size() - 4 - size * (count - index)];
    return version == 4 ? read_as<uint64_t>(entry) : read_as<uint32_t>(entry);
}

}  // namespace

Geometry read_serialized(std::string_view bytes, uint32_t index) {
    Bytes header(bytes);
    const bool has_signature = header.next<uint16_t>() == 0x041C;
    const int version = header.next<uint16_t>();
    if (!has_signature || (version != 3 && version != 4)) throw Error("not a serialized mesh of version 3 or 4");
    header.take(offset_of_mesh(bytes, index, version));
    const std::string unpacked = inflated(header.rest());

    Bytes mesh(unpacked);
    constexpr uint32_t has_normals = 1, has_uvs = 2, has_colors = 8, has_doubles = 0x2000;
    const auto flags = mesh.next<uint32_t>();
    while (version == 4 && mesh.next<char>() != 0) continue;  // its name
    const auto vertices = mesh.next<uint64_t>(), triangles = mesh.next<uint64_t>();
    check_limit(vertices, max_vertices, "vertices");
    check_limit(triangles, max_triangles, "triangles");
    const auto vectors = [&] {
        return flags & has_doubles ? mesh.list<vec3, glm::dvec3>(vertices) : mesh.list<vec3>(vertices);
    };
    Geometry geometry{.positions = vectors()};
    if (flags & has_normals) geometry.normals = vectors();
    if (flags & has_uvs)
        geometry.uvs[0] = flags & has_doubles ? mesh.list<vec2, glm::dvec2>(vertices) : mesh.list<vec2>(vertices);
    if (flags & has_colors) vectors();
    geometry.triangles = mesh.list<uvec3>(triangles);
    for (const uvec3 corners : geometry.triangles) {
        if (std::max({corners.x, corners.y, corners.z}) >= vertices) throw Error("a vertex index is out of range");
    }
    return geometry;
}

std::pair<Grid, Box> read_vol(std::string_view bytes) {
    Bytes file(bytes);
    if (!bytes.starts_with("VOL\3")) throw Error("not a .vol file of version 3");
    file.take(4);
    constexpr int32_t holds_floats = 1, holds_bytes = 3;
    const auto encoding = file.next<int32_t>();
    const auto size = file.next<ivec3>();
    const auto channels = file.next<int32_t>();
    const Box box{file.next<vec3>(), file.next<vec3>()};
    if (encoding != holds_floats && encoding != holds_bytes) throw Error("its values are neither floats nor bytes");
    if (channels != 1) throw Error("it has {} channels, and a density needs 1", channels);
    if (min_component(size) < 1 || max_component(size) > 1 << 15) throw Error("its size is out of range");
    const uint64_t count = uint64_t{1} * size.x * size.y * size.z;
    std::vector<float> values = encoding == holds_floats ? file.list<float>(count) : file.list<float, uint8_t>(count);
    for (float& value : values) value /= encoding == holds_bytes ? 255 : 1;
    return {Grid::filling_unit_cube(size, values), box};
}

}  // namespace rayscope::import::mitsuba
