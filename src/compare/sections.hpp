#pragma once

#include <map>

#include "compare/experiment_file.hpp"
#include "import/toml/table.hpp"

/// What the readers of an experiment's sections share.
namespace rayscope::compare {

using import::Table;
using import::Value;

/// The value that each name of a sweep has in one variant.
using Parameters = std::map<std::string, Value>;

/// The file that is being read, and what has been read of it.
struct Reading {
    std::filesystem::path path;
    ExperimentFile file;

    std::string place_of(const Value& value) const { return fmt::format("{}:{}", path.string(), value.first_line()); }

    /// The path of a file that the experiment names.
    std::filesystem::path use_file(const std::string& name) {
        return file.files.emplace_back(path.parent_path() / name);
    }
};

// arrays.cpp

/// Reads the sections `buffer` and `image`.
void read_arrays(Table& root, Reading& reading);

/// Returns the index of the array that `name` names.
size_t find_array(const Value& name, const Reading& reading);

// sources.cpp

std::string read_source_file(const std::filesystem::path& name, Reading& reading);

/// The source's text, with each included file in its place. `first_line` is the text's place in its own file.
std::string with_includes(const ProgramSource& source, size_t first_line, Reading& reading);

// arguments.cpp

/// Reads a number, or text such as "1024 / WIDTH", which is a sum of products and quotients of numbers and parameters.
Number read_number_of_type(const Value& value, const ScalarType& type, const Parameters& parameters = {});
size_t read_size(const Value& value, size_t least, const Parameters& parameters = {});

/// A single value counts as a list of one.
std::vector<Value> items_of(const Value& value, size_t least, size_t most);

/// The keys and values of a table.
std::vector<std::pair<std::string, Value>> entries_of(const Value& value);

Argument read_argument(const Value& value, const Parameters& parameters, const Reading& reading);

}  // namespace rayscope::compare
