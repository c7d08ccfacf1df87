#include "import/obj/blocks.hpp"

#include <charconv>

#include "import/conventions.hpp"
#include "import/text.hpp"

namespace rayscope::import {
namespace {

enum class Statement { position, uv, normal, face, other };

Statement statement_of(std::string_view key) {
    const auto is = [&](size_t i, char lower_case) { return key[i] == lower_case || key[i] == lower_case - 'a' + 'A'; };
    if (key.size() == 1) return is(0, 'v') ? Statement::position : is(0, 'f') ? Statement::face : Statement::other;
    if (key.size() != 2 || !is(0, 'v')) return Statement::other;
    return is(1, 't') ? Statement::uv : is(1, 'n') ? Statement::normal : Statement::other;
}

/// How many of each there are in a block, or before some place in the file.
struct Counts {
    size_t lines = 0, positions = 0, uvs = 0, normals = 0;

    Counts operator+(const Counts& more) const {
        return {lines + more.lines, positions + more.positions, uvs + more.uvs, normals + more.normals};
    }
};

Counts count_statements(std::string_view text) {
    Counts counts;
    Lines lines(text, 0);
    try {
        while (auto words = lines.next()) {
            const Statement statement = statement_of(words->next());
            counts.positions += statement == Statement::position;
            counts.uvs += statement == Statement::uv;
            counts.normals += statement == Statement::normal;
        }
    } catch (const LineError&) {
        // Reading the block will stop at the same line, and know its number.
        return counts;
    }
    counts.lines = lines.count();
    return counts;
}

uint32_t parse_index(const Words& words, std::string_view digits, size_t count, std::string_view list) {
    int64_t number = 0;
    const char* end = digits.data() + digits.size();
    if (const auto result = std::from_chars(digits.data(), end, number);
        result.ec != std::errc() || result.ptr != end) {
        words.fail("\"{}\" is not a {} index", printable(digits), list);
    }
    // Some exporters give indices of UVs and normals that they never wrote.
    if (count == 0 && list != "vertex") return ObjFaces::none;
    const int64_t index = number < 0 ? static_cast<int64_t>(count) + number : number - 1;
    if (index < 0 || index >= static_cast<int64_t>(count)) {
        words.fail("{} index {} is out of range: there are {} so far, numbered from 1", list, number, count);
    }
    return static_cast<uint32_t>(index);
}

class BlockReader {
public:
    BlockReader(ObjBlocks& file, Counts before) : file_(file), so_far_(before) {
        block_.first_position = before.positions;
    }

    ObjBlock read(std::string_view text) {
        try {
            for (Lines lines(text, so_far_.lines); auto words = lines.next();) read_statement(*words);
        } catch (const Error&) {
            block_.failure = std::current_exception();
        }
        return std::move(block_);
    }

private:
    void read_statement(Words& words) {
        const std::string_view line = words.rest();
        switch (statement_of(words.next())) {
            case Statement::position:
                return read_vertex(words);
            case Statement::uv:
                file_.uvs[so_far_.uvs++] = flip_v({words.real(), words.empty() ? 0 : words.real()});
                return;
            case Statement::normal:
                file_.normals[so_far_.normals] = words.triple();
                if (!is_finite(file_.normals[so_far_.normals++])) leave_out(words, "the normal is not finite");
                return;
            case Statement::face:
                return read_face(words);
            case Statement::other:
                block_.other_lines.push_back({words.line(), block_.face_sizes.size(), std::string(line)});
        }
    }

    void leave_out(const Words& words, std::string_view fault) {
        block_.other_lines.push_back({words.line(), block_.face_sizes.size(), "", fault});
    }

    void read_vertex(Words& words) {
        file_.positions[so_far_.positions++] = words.point();
        if (words.empty()) return;
        const float weight_or_red = words.real();
        if (words.empty()) return;
        block_.colors.resize(so_far_.positions - block_.first_position, vec4(infinity));
        block_.colors.back() = {weight_or_red, words.real(), words.real(), 1};
    }

    void read_face(Words& words) {
        std::vector<ObjFaces::Corner>& corners = block_.corners;
        const size_t first = corners.size();
        for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
            std::string_view rest = word;
            const auto next_index = [&](size_t count, std::string_view list) {
                const std::string_view digits(rest.begin(), std::ranges::find(rest, '/'));
                rest.remove_prefix(std::min(digits.size() + 1, rest.size()));
                return digits.empty() ? ObjFaces::none : parse_index(words, digits, count, list);
            };
            corners.push_back({next_index(so_far_.positions, "vertex"), next_index(so_far_.uvs, "UV"),
                               next_index(so_far_.normals, "normal")});
            if (corners.back().position == ObjFaces::none || !rest.empty()) {
                words.fail("\"{}\" is not a corner of a face", printable(word));
            }
        }
        if (corners.size() - first >= 3) return block_.face_sizes.push_back(corners.size() - first);
        corners.resize(first);
        leave_out(words, "the face has fewer than 3 corners");
    }

    ObjBlocks& file_;
    Counts so_far_;
    ObjBlock block_;
};

}  // namespace

/// A face may count its indices back from the last vertex, so a first pass finds how many come before each block.
ObjBlocks read_obj_blocks(std::string_view text) {
    const std::vector<std::string_view> parts = split_between_lines(Lines(text).rest());
    std::vector<Counts> before(parts.size() + 1);
    parallel_for(parts.size(), [&](size_t i) { before[i + 1] = count_statements(parts[i]); });
    for (size_t i = 0; i < parts.size(); ++i) before[i + 1] = before[i] + before[i + 1];

    ObjBlocks file;
    file.positions.resize(before.back().positions);
    file.uvs.resize(before.back().uvs);
    file.normals.resize(before.back().normals);
    file.blocks.resize(parts.size());
    parallel_for(parts.size(), [&](size_t i) { file.blocks[i] = BlockReader(file, before[i]).read(parts[i]); });
    return file;
}

}  // namespace rayscope::import
