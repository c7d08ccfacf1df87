#include "core/parallel.hpp"
#include "import/conventions.hpp"
#include "import/limits.hpp"
#include "import/mesh_processing.hpp"
#include "import/reader.hpp"
#include "import/recentring.hpp"
#include "import/text.hpp"

namespace rayscope::import {
namespace {

constexpr size_t header_size = 84, facet_size = 50;

uint64_t promised_facets(std::string_view bytes) {
    return read_as<uint32_t>(&bytes[header_size - 4]);
}

/// The header of a binary file may also start with "solid", so the two kinds are told apart by their size and by zero
/// bytes. Text in a wide encoding, or with stray zero bytes, counts as text so that its error names that cause.
bool is_text(std::string_view bytes) {
    if (bytes.size() >= header_size && bytes.size() == header_size + facet_size * promised_facets(bytes)) return false;
    return bytes.substr(0, header_size + facet_size).find('\0') == bytes.npos || is_utf16(bytes) ||
           bytes.find("endfacet") != bytes.npos;
}

Geometry read_text(std::string_view text, Scene& scene) {
    if (!has_line(text, [](Words& words) { return words.keyword() == "endfacet"; })) {
        throw Error("not an STL file, or one that is cut short or has no faces: it has no endfacet");
    }
    static constexpr std::string_view framing[] = {"facet", "outer", "endloop"};
    std::vector<glm::dvec3> positions;
    size_t facets = 0, left_out = 0;
    bool in_solid = false;
    for (Lines lines(text); auto words = lines.next();) {
        const std::string key = words->keyword();
        if (key == "vertex") {
            positions.push_back(words->point());
        } else if (key == "endfacet") {
            const size_t corners = positions.size() - 3 * facets;
            if (corners > 3) words->fail("a facet must have 3 vertices");
            ++(corners == 3 ? facets : left_out);
            positions.resize(3 * facets);
        } else if (key == "solid" || key == "endsolid") {
            in_solid = key == "solid";
        } else if (!find_name(framing, key)) {
            words->expect_ascii(key);
            words->fail("\"{}\" is not a word of STL", printable(key));
        }
    }
    if (in_solid || positions.size() != 3 * facets) throw Error("the file is cut short: it has no endsolid");
    if (left_out > 0) warn(scene, "faces with fewer than 3 corners are left out: {}", left_out);
    return {.triangles = separate_triangles(facets), .positions = recentre_vertices(positions, scene)};
}

/// Two conventions store a facet's colour in its 16 spare bits. In Materialise's, the header gives a default colour,
/// and a facet whose top bit is clear has its own colour, with red in the lowest bits. In the other, a facet has a
/// colour if its top bit is set, with blue in the lowest bits.
std::optional<vec3> facet_color(uint16_t bits, std::optional<vec3> header_color) {
    const vec3 low_to_high = vec3(bits & 31, bits >> 5 & 31, bits >> 10 & 31) / 31.0f;
    const bool top_bit = bits >> 15 != 0;
    if (header_color) return top_bit || bits == 0 ? header_color : low_to_high;
    if (!top_bit) return std::nullopt;
    return vec3(low_to_high.z, low_to_high.y, low_to_high.x);
}

Geometry read_binary(std::string_view bytes, Scene& scene) {
    if (bytes.size() < header_size) throw Error("the file is cut short, inside its header");
    const uint64_t count = promised_facets(bytes), held = (bytes.size() - header_size) / facet_size;
    if (count > held)
        throw Error("the file is cut short, or not STL: it promises {} triangles and holds {}", count, held);
    check_limit(count, max_triangles, "triangles");

    std::optional<vec3> header_color;
    if (const size_t at = bytes.substr(0, header_size - 8).find("COLOR="); at != std::string_view::npos) {
        header_color = vec3(read_as<glm::u8vec4>(&bytes[at + 6])) / 255.0f;
    }
    const vec4 plain(plain_material(false).base_color, 1);
    const auto facet = [&](size_t i) { return &bytes[header_size + i * facet_size]; };
    const auto color_of = [&](size_t i) { return facet_color(read_as<uint16_t>(facet(i) + 48), header_color); };
    bool is_colored = false;
    for (size_t i = 0; i < count && !is_colored; ++i) is_colored = color_of(i).has_value();

    // Most corners repeat one that is nearby in the file, and a small table of those leaves little for welding.
    constexpr size_t facets_per_piece = 1 << 14;
    std::vector<Geometry> pieces(divide_up(count, facets_per_piece));
    parallel_chunks(count, facets_per_piece, [&](size_t begin, size_t end) {
        Geometry piece{.triangles = std::vector<uvec3>(end - begin)};
        std::vector<uint32_t> recent(1 << 13, UINT32_MAX);
        for (size_t i = begin; i < end; ++i) {
            const std::optional<vec3> own_color = color_of(i);
            const vec4 color = own_color ? from_srgb(*own_color) : plain;
            for (int corner = 0; corner < 3; ++corner) {
                const auto bits = read_as<uvec3>(facet(i) + 12 + 12 * corner);
                uint32_t& vertex = recent[((bits.x * 0x9E3779B1u ^ bits.y) * 0x9E3779B1u ^ bits.z) * 0x9E3779B1u >> 19];
                if (vertex == UINT32_MAX || std::bit_cast<uvec3>(piece.positions[vertex]) != bits ||
                    (is_colored && piece.colors[vertex] != color)) {
                    vertex = piece.positions.size();
                    piece.positions.push_back(std::bit_cast<vec3>(bits));
                    if (is_colored) piece.colors.push_back(color);
                }
                piece.triangles[i - begin][corner] = vertex;
            }
        }
        pieces[begin / facets_per_piece] = std::move(piece);
    });
    Geometry geometry = concatenated(std::move(pieces));
    geometry.positions =
        recentre_vertices(std::vector<glm::dvec3>(geometry.positions.begin(), geometry.positions.end()), scene);
    return geometry;
}

}  // namespace

Scene read_stl(const Source& source, const LoadOptions&) {
    Scene scene;
    Geometry geometry = is_text(source.bytes) ? read_text(source.bytes, scene) : read_binary(source.bytes, scene);
    weld(geometry);
    Material material = plain_material(!geometry.colors.empty());
    add_to_single_mesh(scene, std::move(geometry), std::move(material));
    require_faces(scene);
    return scene;
}

}  // namespace rayscope::import
