#include <atomic>

#include "core/parallel.hpp"
#include "import/conventions.hpp"
#include "import/image_table.hpp"
#include "import/limits.hpp"
#include "import/mesh_processing.hpp"
#include "import/ply/records.hpp"
#include "import/reader.hpp"
#include "import/recentring.hpp"

namespace rayscope::import {
namespace {

using ply::Element, ply::Record;

/// Finds the properties of an element that hold the components of one vector, such as x, y and z.
template <int Size>
class Columns {
public:
    Columns(const Element& element, const std::array<std::initializer_list<std::string_view>, Size>& names) {
        for (int i = 0; i < Size; ++i) {
            const auto column = element.find(names[i]);
            complete_ = complete_ && column && !element.properties[*column].length_type;
            columns_[i] = column.value_or(0);
        }
        if (complete_) type_ = element.properties[columns_[0]].type;
    }

    explicit operator bool() const { return complete_; }

    template <class Real = float>
    glm::vec<Size, Real> read(const Record& record) const {
        glm::vec<Size, Real> value;
        for (int i = 0; i < Size; ++i) value[i] = static_cast<Real>(record[columns_[i]][0]);
        return value;
    }

    /// Returns the colour in the file's own range.
    vec4 read_color(const Record& record) const {
        vec3 color = read(record);
        // Some exporters declare their bytes as signed, so that the values from 128 to 255 read as negative.
        if (type_ == ply::Type::int8) color += 256.0f * vec3(glm::lessThan(color, vec3(0)));
        return {color, 1};
    }

    ColorRange color_range() const {
        // For each integer type, the largest value that may stand for white.
        constexpr float max_white[] = {255, 255, 32767, 65535, 2147483647.0f, 4294967295.0f};
        return type_ >= ply::Type::float32 ? ColorRange() : ColorRange(255, max_white[static_cast<size_t>(type_)]);
    }

private:
    std::array<size_t, Size> columns_{};
    ply::Type type_ = ply::Type::float32;
    bool complete_ = true;
};

Columns<3> color_columns(const Element& element) {
    return {element, {{{"red", "r", "diffuse_red"}, {"green", "g", "diffuse_green"}, {"blue", "b", "diffuse_blue"}}}};
}

Geometry read_vertices(ply::File& file, const Element& element, Scene& scene) {
    const Columns<3> position(element, {{{"x"}, {"y"}, {"z"}}}), normal(element, {{{"nx"}, {"ny"}, {"nz"}}});
    const Columns<2> uv(element, {{{"s", "u", "texture_u", "texture_s"}, {"t", "v", "texture_v", "texture_t"}}});
    const Columns<3> color = color_columns(element);
    if (!position) throw Error("the vertices need the properties x, y and z");
    check_limit(element.count, max_vertices, "vertices");
    Geometry vertices;
    LargeVector<glm::dvec3> positions(element.count);
    vertices.normals.resize(normal ? element.count : 0);
    vertices.uvs[0].resize(uv ? element.count : 0);
    vertices.colors.resize(color ? element.count : 0);
    std::vector<ply::Chunk> chunks = file.take(element);
    parallel_for_first_error(chunks.size(), [&](size_t index) {
        ply::Chunk chunk = std::move(chunks[index]);
        for (size_t i = chunk.begin; i < chunk.end; ++i) {
            const Record& record = chunk.items.next(element);
            positions[i] = position.read<double>(record);
            if (normal) vertices.normals[i] = normal.read(record);
            if (uv) vertices.uvs[0][i] = flip_v(uv.read(record));
            if (color) vertices.colors[i] = color.read_color(record);
        }
    });
    vertices.positions = recentre_vertices(positions, scene);
    convert_vertex_colors({&vertices, 1}, color.color_range());
    return vertices;
}

/// Collects the faces into one geometry for each texture.
class FaceReader {
public:
    FaceReader(const Element& element, const Geometry& vertices, size_t texture_count)
        : indices_(element.find({"vertex_indices", "vertex_index"})),
          uvs_(element.find({"texcoord"})),
          texture_(element, {{{"texnumber"}}}),
          color_(color_columns(element)),
          colored_(color_ && vertices.colors.empty()),
          vertices_(vertices),
          geometries_(std::max<size_t>(texture_count, 1)) {
        if (!indices_) throw Error("the faces need the property vertex_indices");
    }

    /// Returns false if the face has too few corners.
    bool add(const Record& record, size_t face) {
        if (record[*indices_].size() < 3) return false;
        corners_.clear();
        outline_.clear();
        for (const double index : record[*indices_]) {
            if (!(index >= 0 && index < vertices_.positions.size())) {
                throw Error("face {}: vertex index {} is out of range: there are {}", face, index,
                            vertices_.positions.size());
            }
            corners_.push_back(static_cast<uint32_t>(index));
            if (record[*indices_].size() > 3) outline_.push_back(vertices_.positions[corners_.back()]);
        }
        const float texture = texture_ ? texture_.read(record).x : 0;
        Geometry& geometry =
            geometries_[texture >= 0 && texture < geometries_.size() ? static_cast<size_t>(texture) : 0];
        if (splits_vertices()) copy_corners(record, geometry);
        if (corners_.size() == 3) {
            geometry.triangles.emplace_back(corners_[0], corners_[1], corners_[2]);
            return true;
        }
        triangulate(outline_, triangles_);
        for (const uvec3& t : triangles_) geometry.triangles.emplace_back(corners_[t.x], corners_[t.y], corners_[t.z]);
        return true;
    }

    bool splits_vertices() const { return uvs_ || texture_ || colored_; }

    /// The range of the faces' colours, if they are used.
    std::optional<ColorRange> color_range() const {
        return colored_ ? std::optional(color_.color_range()) : std::nullopt;
    }

    /// Unless the vertices are split, these have only triangles.
    std::vector<Geometry> take() { return std::move(geometries_); }

private:
    /// Gives the face its own copies of its vertices, for attributes that belong to faces, and renumbers its corners.
    void copy_corners(const Record& record, Geometry& geometry) {
        for (size_t i = 0; i < corners_.size(); ++i) {
            const uint32_t vertex = std::exchange(corners_[i], geometry.positions.size());
            const auto copy = [&](const auto& from, auto& to) {
                if (!from.empty()) to.push_back(from[vertex]);
            };
            copy(vertices_.positions, geometry.positions);
            copy(vertices_.normals, geometry.normals);
            copy(vertices_.colors, geometry.colors);
            if (colored_) geometry.colors.push_back(color_.read_color(record));
            if (uvs_) {
                const std::span<const double> uv = record[*uvs_];
                geometry.uvs[0].push_back(2 * i + 1 < uv.size() ? flip_v({uv[2 * i], uv[2 * i + 1]}) : vec2(0));
            } else {
                copy(vertices_.uvs[0], geometry.uvs[0]);
            }
        }
    }

    std::optional<size_t> indices_, uvs_;
    Columns<1> texture_;
    Columns<3> color_;
    bool colored_;
    const Geometry& vertices_;
    std::vector<Geometry> geometries_;
    std::vector<uint32_t> corners_;
    std::vector<vec3> outline_;
    std::vector<uvec3> triangles_;
};

std::vector<Geometry> read_faces(ply::File& file, const Element& element, Geometry vertices, Scene& scene) {
    if (vertices.positions.empty()) throw Error("the faces must come after their vertices");
    check_limit(element.count, max_triangles, "faces");
    const FaceReader blank(element, vertices, file.texture_files.size());
    // Each chunk has a geometry for each texture, so a file with very many textures is read as one.
    std::vector<ply::Chunk> chunks = file.take(element);
    if (file.texture_files.size() > 256) {
        chunks.erase(chunks.begin() + 1, chunks.end());
        chunks[0].end = element.count;
    }
    std::vector<std::vector<Geometry>> pieces(chunks.size());
    std::atomic<size_t> left_out = 0;
    parallel_for_first_error(chunks.size(), [&](size_t index) {
        ply::Chunk chunk = std::move(chunks[index]);
        FaceReader faces = blank;
        for (size_t i = chunk.begin; i < chunk.end; ++i) {
            if (!faces.add(chunk.items.next(element), i)) ++left_out;
        }
        pieces[index] = faces.take();
    });
    if (left_out > 0) warn(scene, "faces with fewer than 3 corners are left out: {}", left_out.load());

    std::vector<Geometry> geometries(pieces[0].size());
    for (size_t texture = 0; texture < geometries.size(); ++texture) {
        std::vector<Geometry> of_texture;
        of_texture.reserve(pieces.size());
        for (std::vector<Geometry>& piece : pieces) of_texture.push_back(std::move(piece[texture]));
        geometries[texture] = concatenated(std::move(of_texture));
    }
    if (const auto range = blank.color_range()) convert_vertex_colors(geometries, *range);
    if (blank.splits_vertices()) {
        parallel_for(geometries.size(), [&](size_t i) { weld(geometries[i]); });
    } else {
        vertices.triangles = std::move(geometries[0].triangles);
        geometries[0] = std::move(vertices);
    }
    return geometries;
}

}  // namespace

Scene read_ply(const Source& source, const LoadOptions&) {
    ply::File file(source.bytes);
    Scene scene;
    Geometry vertices;
    std::vector<Geometry> geometries;
    for (const Element& element : file.elements) {
        if (element.count == 0) continue;
        if (element.name == "vertex") {
            vertices = read_vertices(file, element, scene);
        } else if (element.name == "face") {
            geometries = read_faces(file, element, std::exchange(vertices, {}), scene);
        } else {
            warn(scene, "the element \"{}\" is left out", element.name);
            file.take(element);
        }
    }
    if (file.has_more()) warn(scene, "data beyond what the header counts is left out");

    ImageTable images;
    for (size_t i = 0; i < geometries.size(); ++i) {
        const bool textured = i < file.texture_files.size() && !geometries[i].uvs[0].empty();
        Material material = plain_material(textured || !geometries[i].colors.empty());
        if (textured) {
            material.texture(TextureSlot::base_color) = {
                images.add_file(find_referenced(source, file.texture_files[i]))};
        }
        add_to_single_mesh(scene, std::move(geometries[i]), std::move(material));
    }
    require_faces(scene);
    images.decode_into(scene);
    prefer_maps_to_vertex_colors(scene);
    return scene;
}

}  // namespace rayscope::import
