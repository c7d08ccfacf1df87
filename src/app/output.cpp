#include "app/output.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/escape.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/parallel.hpp"
#include "core/system.hpp"
#include "image/codecs.hpp"

namespace rayscope {
namespace {

void print(const std::string& text) {
    fmt::print("{}", escape_controls_in_lines(text));
    if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
}

void deliver(const std::filesystem::path& file, const std::string& bytes) {
    file == "-" ? print(bytes) : write_file(file, bytes);
}

constexpr const char* clear_line = "\r\033[K";

}  // namespace

void FileClaims::read(std::string_view role, std::span<const std::filesystem::path> files) {
    for (const std::filesystem::path& file : files) add(file, {role, false});
}

void FileClaims::write(std::string_view role, const std::filesystem::path& file) {
    check_writable(file);
    add(file, {role, true});
}

void FileClaims::write_with_folders(std::string_view role, const std::filesystem::path& file) {
    std::error_code unreachable;
    std::filesystem::path first_missing = file;
    while (first_missing.has_parent_path() && !exists(symlink_status(first_missing.parent_path(), unreachable)))
        first_missing = first_missing.parent_path();
    // One trial serves for all the new files of a folder, of which there may be a million.
    if (folders_.insert(file.parent_path()).second || exists(symlink_status(file, unreachable)))
        check_writable(first_missing);
    add(file, {role, true});
}

void FileClaims::create_folders() const {
    for (const std::filesystem::path& folder : folders_) {
        std::error_code error;
        if (!folder.empty()) create_directories(folder, error);
        if (error) throw Error("{}: cannot create the folder: {}", folder.string(), error.message());
    }
}

void FileClaims::add(const std::filesystem::path& file, Claim claim) {
    std::error_code unreachable;
    const std::filesystem::path canonical = weakly_canonical(absolute(file, unreachable), unreachable);
    if (unreachable || is_other(canonical, unreachable)) return;
    const auto [entry, is_new] = claims_.try_emplace(canonical, claim);
    const Claim earlier = entry->second;
    if (is_new || !(earlier.writes || claim.writes)) return;
    throw UsageError("{} is both {} and {}, and one would replace the other", file.string(), earlier.role, claim.role);
}

void Output::declare(Arguments& arguments) {
    arguments.option("--json", "FILE", "Write the result as JSON; - is standard output",
                     [this](auto& text) { json_file_ = text; });
}

void Output::declare_for_report(Arguments& arguments) {
    declare(arguments);
    arguments.option("--csv", "FILE", "Write the main table as CSV", [this](auto& text) { csv_file_ = text; });
    arguments.option("--html", "FILE", "Write a report with plots, as one page",
                     [this](auto& text) { html_file_ = text; });
}

FileClaims Output::check() const {
    FileClaims claims;
    int printed = 0;
    for (const auto& [role, file] :
         {std::pair("the file of --json", json_file_), std::pair("the file of --csv", csv_file_),
          std::pair("the file of --html", html_file_)}) {
        printed += file == "-";
        if (!file || file == "-") continue;
        creates_folders ? claims.write_with_folders(role, *file) : claims.write(role, *file);
    }
    if (printed > 1) throw UsageError("only one of --json, --csv and --html can go to standard output");
    return claims;
}

void Output::write(const std::string& text, const Json& json) const {
    Json all{{"schema", schema_version}};
    all.update(json);
    if (json_file_) deliver(*json_file_, text_of(all));
    print_text(text);
}

void Output::print_text(const std::string& text) const {
    if (json_file_ != "-" && csv_file_ != "-" && html_file_ != "-") print(text);
}

void Output::write(const Report& report, const Json& json) const {
    if (csv_file_) deliver(*csv_file_, csv_of(report));
    if (html_file_) deliver(*html_file_, html_of(report));
    write(text_of(report), json);
}

std::string text_of(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

Picture picture_of(std::string title, const ByteImage& image) {
    return {std::move(title), codecs::encode_png(image)};
}

std::string describe(const Device& device) {
    return fmt::format("{}, driver {}", device.name, device.driver);
}

Json json_of(const Device& device) {
    return {{"index", device.index},
            {"name", device.name},
            {"type", device.is_gpu   ? "gpu"
                     : device.is_cpu ? "cpu"
                                     : "other"},
            {"platform", device.platform},
            {"version", device.version},
            {"driver", device.driver},
            {"compute_units", device.compute_units},
            {"memory_bytes", device.global_memory}};
}

Json json_of(const Strategy& strategy) {
    Json axes = Json::object();
    for (const Axis& axis : strategy_axes()) axes[std::string(axis.name)] = axis.value_in(strategy);
    return axes;
}

Json json_of_run(const Device& device, const Strategy& strategy) {
    return {{"device", json_of(device)}, {"strategy", json_of(strategy)}};
}

std::string samples_per_pixel(uint32_t count) {
    return fmt::format("{} sample{} per pixel", count, count == 1 ? "" : "s");
}

std::string describe(const Strategy& strategy) {
    std::vector<Choice> all;
    for (const Axis& axis : strategy_axes()) all.push_back({&axis, axis.get(strategy)});
    return describe(all);
}

ProgressBar::ProgressBar(std::string label, bool prints_lines)
    : label_(std::move(label)),
      prints_lines_(prints_lines),
      is_terminal_(!prints_lines && system::standard_error_is_terminal()) {
    if (is_terminal_) log::raw(label_ + "...");
}

ProgressBar::~ProgressBar() {
    if (is_terminal_) log::raw(clear_line);
}

void ProgressBar::show(double fraction) {
    if (!(fraction > 0)) return;
    fraction = std::min(fraction, 1.0);
    if (const int percent = 100 * fraction; prints_lines_ && std::exchange(printed_percent_, percent) != percent)
        log::raw(fmt::format("{}: {}%\n", label_, percent));
    if (!is_terminal_) return;
    constexpr int width = 30;
    log::raw(fmt::format("{}{} [{:<{}}] {:3.0f}%, {:.0f} s left", clear_line, label_,
                         std::string(static_cast<size_t>(fraction * width), '#'), width, 100 * fraction,
                         clock_.milliseconds() / 1000 * (1 - fraction) / fraction));
}

void with_build_progress(const Context& context, const std::function<void()>& build) {
    if (!system::standard_error_is_terminal()) return build();
    std::future<void> building = on_own_thread(build);
    do {
        const std::string compiling = context.compile_clock()->describe_progress();
        log::raw(fmt::format("{}Building the scene{}{}", clear_line, compiling.empty() ? "..." : ": ", compiling));
    } while (building.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready);
    log::raw(clear_line);
    building.get();
}

}  // namespace rayscope
