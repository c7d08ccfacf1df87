#include <set>

#include "core/files.hpp"
#include "import/conventions.hpp"
#include "import/image_table.hpp"
#include "import/limits.hpp"
#include "import/obj/blocks.hpp"
#include "import/reader.hpp"
#include "import/recentring.hpp"
#include "import/text.hpp"

namespace rayscope::import {
namespace {

/// Splits the file names of an `mtllib` statement. A space separates two names only if it follows ".mtl". Any other
/// space belongs to the name, whether or not it is escaped with a backslash.
std::vector<std::string> library_names(std::string_view line) {
    std::vector<std::string> names(1);
    for (const char letter : line) {
        std::string& name = names.back();
        if (!is_space(letter)) {
            name += letter;
        } else if (extension_of(name) == ".mtl") {
            names.emplace_back();
        } else if (!name.empty()) {
            if (name.ends_with('\\')) name.pop_back();
            name += letter;
        }
    }
    std::erase(names, "");
    return names;
}

bool is_vertex_line(Words& words) {
    return words.keyword() == "v" && words.next().find_first_of("0123456789+-.") == 0;
}

class ObjReader {
public:
    explicit ObjReader(const Source& source) : source_(source) {}

    Scene read() {
        if (!has_line(source_.bytes, is_vertex_line)) {
            throw Error("not an OBJ file, or one with no faces: no line gives a vertex, as \"v 0 1 0\" does");
        }
        ObjBlocks file = read_obj_blocks(source_.bytes);
        add_blocks(std::move(file.blocks));
        check_limit(obj_.corners.size() - 2 * obj_.faces.size(), max_triangles, "triangles");
        obj_.positions = recentre_vertices(std::exchange(file.positions, {}), scene_);
        obj_.uvs = std::move(file.uvs);
        obj_.normals = std::move(file.normals);
        convert_colors();
        const bool colored = !obj_.colors.empty();
        std::vector<Geometry> geometries = build_geometries(std::move(obj_), used_names_.size());
        for (size_t i = 0; i < geometries.size(); ++i) {
            add_to_single_mesh(scene_, std::move(geometries[i]), material_named(used_names_[i], colored));
        }
        require_faces(scene_);
        images_.decode_into(scene_);
        std::ranges::for_each(scene_.materials, prefer_maps_to_numbers);
        prefer_maps_to_vertex_colors(scene_);
        return std::move(scene_);
    }

private:
    void add_blocks(std::vector<ObjBlock> blocks) {
        size_t corners = 0, faces = 0;
        for (const ObjBlock& block : blocks) {
            corners += block.corners.size();
            faces += block.face_sizes.size();
        }
        obj_.corners.reserve(corners);
        obj_.faces.reserve(faces);
        for (ObjBlock& block : blocks) add_block(std::exchange(block, {}));
    }

    void add_block(const ObjBlock& block) {
        auto next_corner = static_cast<uint32_t>(obj_.corners.size());
        size_t next_face = 0;
        const auto add_faces_before = [&](size_t end) {
            if (next_face == end) return;
            const auto [material, is_new] = used_indices_.try_emplace(material_name_, used_names_.size());
            if (is_new) used_names_.push_back(material_name_);
            for (; next_face < end; next_corner += block.face_sizes[next_face++]) {
                obj_.faces.push_back({next_corner, block.face_sizes[next_face], material->second, smoothing_group_});
            }
        };
        for (const ObjBlock::OtherLine& line : block.other_lines) {
            add_faces_before(line.faces_before);
            line.fault.empty() ? read_statement({line.text, line.number})
                               : faulty_lines_.leave_out(line.number, line.fault);
        }
        if (block.failure) std::rethrow_exception(block.failure);
        add_faces_before(block.face_sizes.size());
        obj_.corners.insert(obj_.corners.end(), block.corners.begin(), block.corners.end());
        if (block.colors.empty()) return;
        obj_.colors.resize(block.first_position, vec4(infinity));
        obj_.colors.insert(obj_.colors.end(), block.colors.begin(), block.colors.end());
    }

    void read_statement(Words words) {
        const std::string key = words.keyword();
        if (key == "s") {
            const std::string group = words.keyword();
            const bool flat = group.empty() || group == "off" || group == "0";
            smoothing_group_ =
                flat ? 0 : smoothing_groups_.try_emplace(group, smoothing_groups_.size() + 1).first->second;
        } else if (key == "usemtl") {
            material_name_ = words.name();
        } else if (key == "mtllib") {
            read_libraries(words);
        } else if (key == "l" || key == "p") {
            warn(scene_, "points and lines are left out");
        } else if (key != "o" && key != "g") {
            // This may be a `v` with an invisible character in it. Skipping it would shift the indices of all later
            // vertices.
            words.expect_ascii(key);
            warn(scene_, "\"{}\" statements are left out", key);
        }
    }

    /// A vertex without a colour has an infinite one until now, and becomes white.
    void convert_colors() {
        if (obj_.colors.empty()) return;
        obj_.colors.resize(obj_.positions.size(), vec4(infinity));
        ColorRange range;
        range.include(obj_.colors);
        range.convert(obj_.colors);
    }

    void read_libraries(Words& words) {
        for (const std::string& name : library_names(words.name())) {
            const std::filesystem::path path = find_referenced(source_, name);
            if (libraries_.insert(path).second && !read_mtl(source_, path, library_, images_, scene_))
                lacks_library_ = true;
        }
    }

    Material material_named(const std::string& name, bool colored) {
        if (const auto found = library_.find(name); found != library_.end()) return found->second;
        Material material = plain_material(colored);
        if (name.empty() || name == "(null)") return material;
        if (!lacks_library_) warn(scene_, "no library has the material \"{}\", so it is plain", name);
        material.name = name;
        return material;
    }

    const Source& source_;
    Scene scene_;
    FaultyLines faulty_lines_{scene_};
    ObjFaces obj_;
    ImageTable images_;
    MaterialLibrary library_;
    std::set<std::filesystem::path> libraries_;
    bool lacks_library_ = false;
    std::string material_name_;
    std::vector<std::string> used_names_;
    std::map<std::string, uint32_t> used_indices_, smoothing_groups_;
    uint32_t smoothing_group_ = 0;
};

}  // namespace

Scene read_obj(const Source& source, const LoadOptions&) {
    return ObjReader(source).read();
}

}  // namespace rayscope::import
