#include "app/model_list.hpp"

#include <regex>
#include <sstream>

#include "core/files.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "import/text.hpp"
#include "job/outputs.hpp"

namespace rayscope {
namespace {

/// A line is a whole path, so it may hold spaces and any other character.
std::vector<std::filesystem::path> parse_list(std::string_view bytes) {
    std::string text(import::utf8_text(bytes));
    std::ranges::replace(text, '\r', '\n');
    std::vector<std::filesystem::path> models;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines >> std::ws, line);)
        models.emplace_back(line.erase(line.find_last_not_of(" \t") + 1));
    if (models.empty()) throw Error("it lists no model");
    return models;
}

}  // namespace

void ModelList::declare_scenes(Arguments& arguments) {
    arguments.option(
        "SCENE", "", "A .toml scene or a model file, or several", [this](auto& text) { models_.emplace_back(text); },
        Arguments::Need::any_number);
}

void ModelList::declare(Arguments& arguments) {
    arguments.group("Many models");
    arguments.option("--models", "FILE",
                     "Render the models in this file, one path to a line; -o needs {name} or {folder}",
                     [this](auto& text) { list_file_ = text; });
    arguments.option("--share", "K/N", "Render only every Nth model, starting with number K, from 0",
                     [this](auto& text) {
                         const auto fields = split_like(text, '/', "K/N");
                         share_count_ = parse_integer(fields[1], 1, INT32_MAX);
                         share_ = parse_integer(fields[0], 0, share_count_ - 1);
                     });
    arguments.flag("--overwrite", "Also render the models whose files all exist", overwrites_);
}

void ModelList::read() {
    if (!list_file_ && models_.empty()) throw UsageError("SCENE is required; see `rayscope render --help`");
    if (!list_file_) return;
    const std::string text = read_file(*list_file_);
    try {
        std::ranges::move(parse_list(text), std::back_inserter(models_));
    } catch (const Error& error) {
        throw Error("{}: {}", list_file_->string(), error.what());
    }
}

std::vector<std::filesystem::path> ModelList::own_share() const {
    std::vector<std::filesystem::path> own;
    for (size_t i = share_; i < models_.size(); i += std::max<size_t>(share_count_, 1)) own.push_back(models_[i]);
    return own;
}

std::vector<std::filesystem::path> ModelList::in_folder(const std::filesystem::path& folder) const {
    std::vector<std::filesystem::path> found;
    std::error_code missing;
    std::ranges::copy_if(models_, std::back_inserter(found), [&](const std::filesystem::path& model) {
        return equivalent(absolute(model).parent_path(), folder, missing);
    });
    return found;
}

void ModelList::check_names(std::string_view option, const std::filesystem::path& pattern) const {
    // Otherwise the models a and a1 would both get a10.png.
    if (std::regex_search(pattern.string(), std::regex(R"(\}[0-9]*#|#[0-9]*\{)")))
        throw UsageError("{}: put a character such as - between the model's name and the #", option);
    std::map<std::filesystem::path, const std::filesystem::path*> owners;
    for (const std::filesystem::path& model : models_) {
        const auto [entry, is_new] = owners.emplace(with_model_name(pattern, model), &model);
        if (is_new) continue;
        throw UsageError("{}: {} and {} would both be written to {}; tell them apart with {{name}} or {{folder}}",
                         option, entry->second->string(), model.string(), entry->first.string());
    }
}

Json& ListReport::add(const std::filesystem::path& model, const char* status) {
    ++counts_.at(status);
    return models_.emplace_back(Json{{"scene", model.string()}, {"status", status}});
}

void ListReport::add_rendered(const std::filesystem::path& model, const std::string& text, const Json& json) {
    Json& entry = add(model, "rendered");
    if (output_.json_file()) entry.update(json);
    output_.print_text(text);
}

void ListReport::add_skipped(const std::filesystem::path& model) {
    add(model, "skipped");
}

void ListReport::add_failed(const std::filesystem::path& model, const std::string& cause) {
    add(model, "failed")["error"] = cause;
    log::error(cause.find(model.string()) == cause.npos ? fmt::format("{}: {}", model.string(), cause) : cause);
}

ExitStatus ListReport::finish(bool was_stopped) const {
    const size_t skipped = counts_.at("skipped"), failed = counts_.at("failed");
    std::string text = fmt::format("{}rendered {} of {} models", was_stopped ? "stopped early, and " : "",
                                   counts_.at("rendered"), models_.size());
    if (failed > 0) text += fmt::format("; {} failed", failed);
    if (skipped > 0) text += fmt::format("; skipped {} whose files exist, which --overwrite renders again", skipped);
    Json json = counts_;
    json.update({{"stopped_early", was_stopped}, {"models", models_}});
    output_.write(text + "\n", json);
    return failed > 0 ? ExitStatus::failure : ExitStatus::success;
}

}  // namespace rayscope
