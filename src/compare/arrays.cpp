// Reads an experiment's buffers and images, and makes their contents.

#include <cmath>
#include <random>

#include "compare/sections.hpp"
#include "import/npy.hpp"

namespace rayscope::compare {
namespace {

constexpr size_t max_listed_numbers = 1 << 16;

ElementType read_type(const Value& value, bool is_for_image) {
    const auto type = find_type(value.text());
    if (!type) value.fail(fmt::format("is \"{}\", and must be a type of OpenCL C such as int or float4", value.text()));
    if (is_for_image && (type->scalar->in_images == 0 || type->width == 3 || type->width > 4))
        value.fail("must have 1, 2 or 4 channels of at most 32 bits");
    return *type;
}

/// NumPy makes doubles unless it is told otherwise, so the numbers are converted.
void read_contents(const std::filesystem::path& path, Array& array) {
    const NpyArray stored = read_npy(path);
    const ScalarType* from = find_numpy_type(stored.type);
    if (!from) throw Error("{}: its numbers are not little-endian integers or floats", path.string());
    const size_t numbers = stored.bytes.size() / from->bytes;
    if (array.count == 0) array.count = std::max<size_t>(numbers / array.type.width, 1);
    if (numbers != array.numbers())
        throw Error("{}: it has {} numbers, and {} needs {}", path.string(), numbers, array.name, array.numbers());
    const ScalarType& to = *array.type.scalar;
    auto& bytes = array.fill.emplace<std::vector<std::byte>>(array.bytes());
    for (size_t i = 0; i < numbers; ++i) {
        const Number number = from->load(reinterpret_cast<const std::byte*>(&stored.bytes[i * from->bytes]));
        if (!to.can_hold(number))
            throw Error("{}: it has {}, which the type {} cannot hold", path.string(), number, to.name);
        to.store(number, &bytes[array.type.offset_of(i)]);
    }
}

void read_fill(const Value& fill, Table& table, Array& array) {
    const ScalarType& type = *array.type.scalar;
    static constexpr std::string_view kinds[] = {"random", "index"};
    if (!fill.is_text()) {
        auto& numbers = array.fill.emplace<std::vector<Number>>();
        for (const Value& item : items_of(fill, 1, max_listed_numbers))
            numbers.push_back(read_number_of_type(item, type));
    } else if (kinds[fill.choice(kinds)] == "index") {
        if (!type.can_hold(array.numbers() - 1))
            fill.fail(fmt::format("counts higher than the type {} can", type.name));
        array.fill = IndexFill();
    } else if (const auto range = table.find("range")) {
        const std::vector<Value> ends = range->list(2, 2);
        const RandomFill random{read_number_of_type(ends[0], type), read_number_of_type(ends[1], type)};
        if (!(random.low <= random.high)) range->fail("must start with its lower end");
        array.fill = random;
    } else {
        array.fill = RandomFill{0, type.is_integer ? 100.0L : 1.0L};
    }
}

void read_array(Table& table, bool is_image, Reading& reading, Array& array) {
    array.type = read_type(table.require("type"), is_image);
    const auto file = table.find("file"), fill = table.find("fill");
    if (is_image) {
        array.image_size = table.require("size").vector<ivec2>({1, 1 << 20});
        array.count = size_t{1} * array.image_size->x * array.image_size->y;
    } else if (!file || table.find("count")) {
        array.count = read_size(table.require("count"), 1);
    }
    if (file && fill) fill->fail("cannot be combined with file");
    if (file) file->with_line_in_errors([&] { read_contents(reading.use_file(file->text()), array); });
    if (fill) read_fill(*fill, table, array);
    table.read("output", array.is_output);
    if (const auto tolerance = table.find("tolerance")) {
        if (!array.is_output) tolerance->fail("needs output = true");
        array.tolerance = tolerance->exact_number(import::not_negative);
    }
}

}  // namespace

std::vector<std::byte> Array::contents() const {
    if (const auto* stored = std::get_if<std::vector<std::byte>>(&fill)) return *stored;
    // The name is the seed, so that a new array leaves the others' numbers as they were.
    std::seed_seq seed(name.begin(), name.end());
    std::mt19937_64 generator(seed);
    const auto number_at = [&](size_t index) -> Number {
        if (const auto* listed = std::get_if<std::vector<Number>>(&fill)) return (*listed)[index % listed->size()];
        const auto* random = std::get_if<RandomFill>(&fill);
        if (!random) return index;
        const Number u = static_cast<Number>(generator() >> 1) * 0x1p-63L, span = random->high - random->low;
        return random->low + (type.scalar->is_integer ? std::floor(u * (span + 1)) : u * span);
    };
    std::vector<std::byte> result(bytes());
    for (size_t i = 0; i < numbers(); ++i) type.scalar->store(number_at(i), &result[type.offset_of(i)]);
    return result;
}

void read_arrays(Table& root, Reading& reading) {
    std::vector<Array>& arrays = reading.file.arrays;
    for (const std::string_view kind : {"buffer", "image"}) {
        const auto section = root.find(kind);
        if (!section) continue;
        for (const auto& [name, value] : entries_of(*section)) {
            if (std::ranges::count(arrays, name, &Array::name) > 0) value.fail("has the name of a buffer");
            Array& array = arrays.emplace_back(Array{name, reading.place_of(value)});
            value.read_table([&](Table& table) { read_array(table, kind == "image", reading, array); });
        }
    }
}

size_t find_array(const Value& name, const Reading& reading) {
    std::vector<std::string> names;
    for (const Array& array : reading.file.arrays) {
        if (array.name == name.text()) return names.size();
        names.push_back(array.name);
    }
    name.fail(fmt::format("is \"{}\", but no buffer or image has that name{}", name.text(),
                          import::suggestion(name.text(), names)));
}

}  // namespace rayscope::compare
