// Scripts that were written for the release still work. The files in release-0.1.0/interface record what they can rely
// on, and the README.md above them explains their notation. Additions to the interface pass these tests.

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "exr_file.hpp"
#include "fixture.hpp"

namespace rayscope::test {
namespace {

json recorded_interface(const std::string& name) {
    return read_json(release_folder() / "interface" / name);
}

std::vector<std::string> split_at(char separator, const std::string& text) {
    std::vector<std::string> parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
    return parts;
}

/// Compares JSON values with the types of reports.json. A result has a line for each mismatch, and is empty otherwise.
class TypeChecker {
public:
    explicit TypeChecker(json named_types) : named_types_(std::move(named_types)) {}

    std::string check(const json& type, const json& value, const std::string& path) const {
        if (type.is_object()) return check_object(type, value, path);
        if (type.is_array()) return check_array(type, value, path);
        std::string first_mismatch;
        for (const std::string& alternative : split_at('|', type)) {
            const std::string mismatch = check_named(alternative, value, path);
            if (mismatch.empty()) return "";
            if (first_mismatch.empty()) first_mismatch = mismatch;
        }
        return first_mismatch;
    }

private:
    std::string check_object(const json& type, const json& value, const std::string& path) const {
        std::string mismatches;
        for (const auto& [key, member] : type.items()) {
            const std::string member_path = fmt::format("{}.{}", path, key);
            mismatches += value.contains(key) ? check(member, value[key], member_path) : member_path + " is missing\n";
        }
        return mismatches;
    }

    std::string check_array(const json& type, const json& value, const std::string& path) const {
        const bool is_tuple = type.size() > 1;
        // An empty list would hide whatever its elements have lost.
        const bool has_right_size = is_tuple ? value.size() == type.size() : !value.empty() || type[0] == "string";
        if (!value.is_array() || !has_right_size) return describe(type.dump(), value, path);
        for (size_t i = 0; i < value.size(); ++i) {
            std::string mismatch = check(type[is_tuple ? i : 0], value[i], fmt::format("{}[{}]", path, i));
            if (!mismatch.empty()) return mismatch;
        }
        return "";
    }

    std::string check_named(const std::string& name, const json& value, const std::string& path) const {
        if (named_types_.contains(name)) return check(named_types_[name], value, path);
        const bool matches = name == value.type_name() || (name == "integer" && value.is_number_integer()) ||
                             (value.is_string() && name == "'" + value.get<std::string>() + "'");
        return matches ? "" : describe(name, value, path);
    }

    static std::string describe(const std::string& type, const json& value, const std::string& path) {
        return fmt::format("{} is {}, not {}\n", path, value.dump(), type);
    }

    json named_types_;
};

class ReleasedCommand : public Release, public testing::WithParamInterface<std::string> {};

TEST_P(ReleasedCommand, AcceptsEachOptionAndValue) {
    const json recorded = recorded_interface("options.json");
    const json& command = recorded.at("commands").at(GetParam());
    const std::string start = GetParam() + " " + command.at("arguments").get<std::string>();
    ASSERT_EQ(run(start + " --no-such-option").status, 2) << "a refused option must be told from an accepted one";

    std::vector<json> groups{command.at("options")};
    for (const json& name : command.at("groups")) groups.push_back(recorded.at("groups").at(name.get<std::string>()));
    for (const json& group : groups) {
        for (const auto& [option, values] : group.items()) {
            for (const json& value : values.empty() ? json::array({""}) : values) {
                const std::string arguments = fmt::format("{} {} {}", start, option, value.get<std::string>());
                const Result result = run(arguments);
                EXPECT_EQ(result.status, command.at("status")) << "rayscope " << arguments << "\n" << result.err;
            }
        }
    }
}

std::vector<std::string> released_commands() {
    std::vector<std::string> names{"render", "merge", "bench", "ab", "tune", "probe", "trace", "info", "devices"};
    if constexpr (RAYSCOPE_VIEWER) names.emplace_back("view");
    return names;
}

INSTANTIATE_TEST_SUITE_P(Each, ReleasedCommand, testing::ValuesIn(released_commands()),
                         [](const auto& command) { return command.param; });

class ReleasedReport : public Release, public testing::WithParamInterface<std::string> {
protected:
    /// `path` is LIST[].KEY.
    static std::vector<json> values_at(const std::string& path, const json& report) {
        const std::string list = path.substr(0, path.find('[')), key = path.substr(path.find('.') + 1);
        std::vector<json> values;
        for (const json& element : report.at(list)) values.push_back(element.at(key));
        return values;
    }

    std::vector<std::string> csv_columns() const {
        std::string header;
        std::getline(std::ifstream(folder / "result.csv"), header, '\r');
        std::erase(header, '"');
        return split_at(',', header);
    }
};

TEST_P(ReleasedReport, HasEachKeyNameAndColumn) {
    const json recorded = recorded_interface("reports.json");
    const json& expected = recorded.at("reports").at(GetParam());
    const Result result = run(expected.at("arguments"));
    ASSERT_EQ(result.status, 0) << result.err;

    const json report = read_json(folder / "result.json");
    EXPECT_EQ(report.at("schema"), 1);
    EXPECT_EQ(TypeChecker(recorded.at("types")).check(expected.value("json", json::object()), report, ""), "");
    const json names = expected.value("names", json::object());
    for (const auto& [path, values] : names.items()) {
        EXPECT_THAT(values_at(path, report), testing::IsSupersetOf(values.get<std::vector<json>>())) << path;
    }
    if (expected.contains("csv")) {
        // Scripts may count columns, so new ones can only go at the end.
        std::vector<std::string> columns = csv_columns();
        columns.resize(expected["csv"].size());
        EXPECT_EQ(json(columns), expected["csv"]);
    }
}

std::vector<std::string> released_reports() {
    const json reports = recorded_interface("reports.json").at("reports");
    std::vector<std::string> names;
    for (const auto& report : reports.items()) names.push_back(report.key());
    return names;
}

INSTANTIATE_TEST_SUITE_P(Each, ReleasedReport, testing::ValuesIn(released_reports()),
                         [](const auto& report) { return report.param; });

TEST_F(Release, ExrFilesHaveEachChannelAndAttribute) {
    for (const json& expected : recorded_interface("exr.json")) {
        SCOPED_TRACE(expected.at("arguments"));
        json_of(expected.at("arguments"));
        const ExrFile file(folder / "a.exr");
        for (const json& name : expected.at("channels")) EXPECT_TRUE(file.channels.contains(name)) << name;
        for (const auto& [name, text] : expected.at("attributes").items()) {
            ASSERT_TRUE(file.attributes.contains(name)) << name;
            if (!text.is_null()) {
                EXPECT_EQ(file.attributes.at(name), text.get<std::string>()) << name;
            }
        }
    }
}

TEST_F(Release, FramesHaveTheSameFileNames) {
    json_of("render corner.toml --spp 1 --frames 9-10 -o plain.png");
    json_of("render corner.toml --spp 1 --frames 9-10 -o '#-##.png'");
    for (const char* name : {"plain-0009.png", "plain-0010.png", "#-09.png", "#-10.png"}) {
        EXPECT_TRUE(exists(folder / name)) << name;
    }
}

TEST_F(Release, ExitStatusesAreTheSame) {
    const json statuses = recorded_interface("exit-statuses.json");
    for (const auto& [arguments, status] : statuses.items()) {
        const Result result = run(arguments);
        // The release refused an output whose folder was missing, and the folder is now created.
        const int expected = arguments.ends_with("missing/a.png") ? 0 : status.get<int>();
        EXPECT_EQ(result.status, expected) << "rayscope " << arguments << "\n" << result.err;
    }
}

}  // namespace
}  // namespace rayscope::test
