#pragma once

#include <exception>

#include "core/parallel.hpp"
#include "import/obj/obj.hpp"

/// Reads the vertices and faces of an OBJ file, which are nearly all of it, in blocks of lines on all cores. The few
/// other statements depend on their order, and are left to the caller.
namespace rayscope::import {

struct ObjBlock {
    /// A line that the block has not read, or has left out for the reason `fault`.
    struct OtherLine {
        size_t number = 0;
        size_t faces_before = 0;  ///< in the block
        std::string text;
        std::string_view fault;
    };

    std::vector<ObjFaces::Corner> corners;
    std::vector<uint32_t> face_sizes;
    std::vector<OtherLine> other_lines;

    /// Those of the block's vertices, as far as the last that has a colour. One that has none gets an infinite one.
    std::vector<vec4> colors;
    size_t first_position = 0;

    std::exception_ptr failure;  ///< that ended the block early
};

struct ObjBlocks {
    LargeVector<glm::dvec3> positions;
    std::vector<vec2> uvs;
    std::vector<vec3> normals;
    std::vector<ObjBlock> blocks;
};

ObjBlocks read_obj_blocks(std::string_view text);

}  // namespace rayscope::import
