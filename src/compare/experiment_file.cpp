#include "compare/experiment_file.hpp"

#include <fmt/format.h>

#include <set>

#include "compare/sections.hpp"
#include "core/files.hpp"

namespace rayscope::compare {
namespace {

constexpr int experiment_version = 1;
constexpr size_t max_arguments = 1024;

constexpr std::string_view launch_keys[] = {"source",    "code",   "kernel", "options",
                                            "arguments", "global", "local",  "offset"};
constexpr std::string_view variant_keys[] = {"sweep",      "upload", "download", "blocking", "pinned",
                                             "each_frame", "check",  "bytes",    "items"};
constexpr std::string_view repeated_names[] = {"nothing", "arguments", "kernel", "context", "context-reference"};

/// The keys of a table, together with those that it inherits from the tables around it.
class Keys {
public:
    Keys with(Table& table, Names names) const {
        Keys keys = *this;
        for (const std::string_view name : names) {
            if (const auto value = table.find(name)) keys.values_.insert_or_assign(name, *value);
        }
        // Each of these two replaces the other.
        if (table.find("source") && !table.find("code")) keys.values_.erase("code");
        if (table.find("code") && !table.find("source")) keys.values_.erase("source");
        return keys;
    }

    const Value* find(std::string_view name) const {
        const auto found = values_.find(name);
        return found == values_.end() ? nullptr : &found->second;
    }

    /// `owner` is the table that lacks the key.
    const Value& require(std::string_view name, Table& owner) const {
        if (!find(name)) owner.require(name);
        return values_.at(name);
    }

    std::vector<Value> items(std::string_view name) const {
        return find(name) ? items_of(*find(name), 0, max_arguments) : std::vector<Value>();
    }

    bool flag(std::string_view name, bool absent) const { return find(name) ? find(name)->flag() : absent; }

private:
    std::map<std::string_view, Value> values_;
};

std::string text_of_parameter(const Value& value) {
    if (value.is_integer()) return fmt::format("{:.0f}", value.wide_number());
    if (!value.is_text()) return fmt::format("{:#}", value.exact_number());
    if (value.text().find_first_of("\\\r\n") != std::string::npos) value.fail("must be one line, without a backslash");
    return value.text();
}

std::vector<Parameters> combinations_of(const Value* sweep) {
    std::vector<Parameters> all(1);
    if (!sweep) return all;
    for (const auto& [name, list] : entries_of(*sweep)) {
        const std::vector<Value> values = items_of(list, 1, max_variants);
        if (all.size() * values.size() > max_variants)
            list.fail(fmt::format("makes more than {} variants", max_variants));
        std::vector<Parameters> longer;
        for (const Parameters& others : all) {
            for (const Value& value : values) longer.emplace_back(others).emplace(name, value);
        }
        all = std::move(longer);
    }
    return all;
}

ProgramSource read_source(const Keys& keys, Table& owner, const Parameters& parameters, Reading& reading) {
    const Value* code = keys.find("code");
    if (code && keys.find("source")) code->fail("cannot be combined with source");
    const Value& given = code ? *code : keys.require("source", owner);
    ProgramSource source{code ? reading.path.filename().string() : given.text()};
    if (const Value* options = keys.find("options")) source.options = options->text();
    given.with_line_in_errors([&] {
        source.text = code ? code->text() : read_source_file(source.name, reading);
        const ptrdiff_t first_line =
            code ? static_cast<ptrdiff_t>(code->last_line()) - std::ranges::count(source.text, '\n') : 1;
        source.text = with_includes(source, std::max<ptrdiff_t>(first_line, 1), reading);
    });
    // Variants that do not mention a macro share their program.
    const std::string mentions = source.text + source.options;
    std::string macros;
    for (const auto& [name, value] : parameters) {
        const bool is_macro = name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == name.npos;
        if (is_macro && mentions.find(name) != name.npos)
            macros += fmt::format("#define {} {}{}\n", name, text_of_parameter(value),
                                  value.is_text() || value.is_integer() ? "" : "f");
    }
    source.text.insert(0, macros);
    return source;
}

Range read_range(const Keys& keys, Table& owner, const Parameters& parameters) {
    Range range{.dimensions = static_cast<uint32_t>(items_of(keys.require("global", owner), 1, 3).size())};
    const auto read = [&](std::string_view key, size_t least, std::array<size_t, 3>& sizes) {
        const std::vector<Value> items = keys.items(key);
        if (!items.empty() && items.size() != range.dimensions)
            keys.find(key)->fail(fmt::format("must have as many numbers as global, which has {}", range.dimensions));
        for (size_t i = 0; i < items.size(); ++i) sizes[i] = read_size(items[i], least, parameters);
    };
    read("global", 1, range.items);
    read("local", 1, range.group);
    read("offset", 0, range.offset);
    if (keys.items("local").empty()) range.groups = Range::Groups::any;
    for (size_t i = 0; i < range.dimensions; ++i) {
        if (range.items[i] % range.group[i] == 0) continue;
        keys.find("local")->fail(
            fmt::format("has {}, which does not divide the global size of {}", range.group[i], range.items[i]));
    }
    return range;
}

Launch read_launch(const Keys& keys, Table& owner, const Parameters& parameters, Reading& reading) {
    Launch launch{read_source(keys, owner, parameters, reading), keys.require("kernel", owner).text(),
                  read_range(keys, owner, parameters)};
    for (const Value& item : keys.items("arguments"))
        launch.arguments.push_back(read_argument(item, parameters, reading));
    return launch;
}

/// By default, a frame processes each array that its kernels get once. All variants compute the same, so each has as
/// many items as the first has work-items.
void read_amounts(const Keys& keys, const Parameters& parameters, const Reading& reading, Variant& variant) {
    std::set<size_t> used;
    for (const Launch& launch : variant.launches) {
        for (const Argument& argument : launch.arguments) {
            if (argument.kind == Argument::Kind::array && used.insert(argument.array).second)
                variant.bytes += static_cast<double>(reading.file.arrays[argument.array].bytes());
        }
    }
    variant.items = 1;
    const Variant& first = reading.file.variants.empty() ? variant : reading.file.variants[0];
    for (const size_t side : first.launches[0].range.items) variant.items *= static_cast<double>(side);
    if (const Value* bytes = keys.find("bytes")) variant.bytes = static_cast<double>(read_size(*bytes, 0, parameters));
    if (const Value* items = keys.find("items")) variant.items = static_cast<double>(read_size(*items, 0, parameters));
}

Variant read_variant(Table& table, const Keys& keys, const Parameters& parameters, Reading& reading) {
    const Value name = table.require("name");
    Variant variant{name.text(), reading.place_of(name)};
    for (const auto& [key, value] : parameters) variant.name += fmt::format(" {}={}", key, text_of_parameter(value));
    if (std::ranges::count(reading.file.variants, variant.name, &Variant::name) > 0)
        name.fail(fmt::format("is \"{}\", as an earlier variant's is", variant.name));
    if (const auto launches = table.find("launch")) {
        for (const Value& launch : items_of(*launches, 1, max_launches)) {
            launch.read_table([&](Table& own) {
                variant.launches.push_back(read_launch(keys.with(own, launch_keys), own, parameters, reading));
            });
        }
    } else {
        variant.launches = {read_launch(keys, table, parameters, reading)};
    }
    for (const Value& item : keys.items("upload")) variant.uploads.push_back(find_array(item, reading));
    for (const Value& item : keys.items("download")) variant.downloads.push_back(find_array(item, reading));
    variant.is_blocking = keys.flag("blocking", false);
    variant.is_pinned = keys.flag("pinned", false);
    variant.is_checked = keys.flag("check", true);
    if (const Value* repeated = keys.find("each_frame"))
        variant.repeated = static_cast<Repeated>(repeated->choice(repeated_names));
    read_amounts(keys, parameters, reading, variant);
    return variant;
}

void read_experiment(Table& root, Reading& reading) {
    if (const Value version = root.require("version"); version.integer({1, 1e6}) > experiment_version)
        version.fail("needs a newer rayscope");
    read_arrays(root, reading);
    const Keys common = Keys().with(root, launch_keys).with(root, variant_keys);
    const Value section = root.require("variant");
    root.refuse_unread_keys();
    std::vector<Variant>& variants = reading.file.variants;
    section.read_tables([&](Table& table) {
        const Keys keys = common.with(table, variant_keys).with(table, launch_keys);
        for (const Parameters& parameters : combinations_of(keys.find("sweep"))) {
            if (variants.size() == max_variants) table.fail(fmt::format("makes more than {} variants", max_variants));
            variants.push_back(read_variant(table, keys, parameters, reading));
        }
    });
    if (variants.size() < 2)
        section.fail("must be given at least twice, or have a sweep, for there to be a comparison");
}

}  // namespace

ExperimentFile read_experiment_file(const std::filesystem::path& path) {
    const std::string text = read_file(path);
    Reading reading{path, {.files = {path}}};
    import::with_file_in_errors(path, [&] {
        const toml::table document = import::parse_toml(text, "an experiment");
        Value(document, "").read_table([&](Table& root) { read_experiment(root, reading); });
    });
    return std::move(reading.file);
}

}  // namespace rayscope::compare
