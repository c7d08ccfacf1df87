#include "render/kernel_library.hpp"

#include <set>

#include "core/cancellation.hpp"
#include "core/log.hpp"
#include "core/parallel.hpp"

namespace rayscope {

const TextFiles& embedded_kernels();

namespace {

/// Such a file has usually been renamed in a later version, and an edit to it would silently have no effect.
void warn_of_unused_files(const KernelSources& sources) {
    for (const auto& file : sources.files) {
        const std::string include = fmt::format("#include \"{}\"", file.first);
        const auto includes_it = [&](const auto& other) { return other.second.find(include) != std::string::npos; };
        if (embedded_kernels().contains(file.first) || std::ranges::any_of(sources.files, includes_it)) continue;
        log::warning(
            fmt::format("{} is ignored: this version of rayscope has no such kernel file, and none includes it",
                        (sources.folder.value() / file.first).string()));
    }
}

}  // namespace

KernelSources read_kernel_sources(const std::optional<std::filesystem::path>& folder) {
    KernelSources sources{embedded_kernels(), folder};
    if (!folder) return sources;
    size_t replaced = 0;
    std::error_code failure;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(*folder, failure)) {
        if (const std::string extension = extension_of(entry.path()); extension == ".h" || extension == ".cl") {
            const std::string name = entry.path().lexically_relative(*folder).generic_string();
            replaced += embedded_kernels().count(name);
            sources.files[name] = read_file(entry.path());
        }
    }
    if (failure) throw Error("{}: {}", folder->string(), failure.message());
    if (replaced == 0) {
        throw Error("{}: it holds no file of this version's kernels/ folder, such as entry/film.cl", folder->string());
    }
    return sources;
}

KernelLibrary::KernelLibrary(const Context& context, KernelSources sources, Defines features)
    : context_(context), sources_(std::move(sources)), features_(std::move(features)) {
    if (sources_.folder) warn_of_unused_files(sources_);
}

void KernelLibrary::rethrow(const Error& error) const {
    if (!sources_.folder) throw error;
    std::string cause = error.what();
    cause.erase(cause.find_last_not_of('\n') + 1);
    throw Error(
        "{}\nThe kernel files in {} are patches to the source of one version of rayscope. If they were made for "
        "another version, make the same edits to this version's kernels/ folder.",
        cause, sources_.folder->string());
}

ProgramSource KernelLibrary::source_of(std::string_view file, const KernelVariant& variant) const {
    const Device& device = context_.device();
    const std::string name = fmt::format("entry/{}.cl", file);
    Defines defines = defines_of(device, variant);
    defines.merge(compiled_features(variant, features_));
    ProgramSource source{name, expand_includes(sources_.files, name, defines)};
    const auto mentions = [&](std::string_view macro) { return source.text.find(macro) != std::string::npos; };
    const bool uses_sub_groups = variant.warps == Warps::vote && mentions("WARPS_VOTE") && !device.has_ptx();
    const std::string_view language = uses_sub_groups ? device.sub_group_language() : "1.2";
    // -cl-fast-relaxed-math is not used, because it lets the compiler remove the checks for NaN.
    source.options = fmt::format("-cl-std=CL{} -cl-mad-enable -cl-denorms-are-zero", language);
    // OpenCL C has no attribute that limits a kernel's registers, so a file asks for that with a macro.
    const std::string_view general_limit = "#define MAX_GENERAL_REGISTERS ";
    const auto limit = variant.is_general && mentions(general_limit) ? general_limit : "#define MAX_REGISTERS ";
    if (const size_t at = source.text.find(limit); at != std::string::npos && device.has_ptx()) {
        source.options += fmt::format(" -cl-nv-maxrregcount={}", std::atoi(&source.text[at + limit.size()]));
    }
    for (const auto& [macro, value] : defines) {
        if (mentions(macro)) source.options += fmt::format(" -D{}={}", macro, value);
    }
    return source;
}

KernelLibrary::Entry& KernelLibrary::entry_for(std::string_view file, const KernelVariant& variant) {
    const std::scoped_lock lock(mutex_);
    Entry*& entry = looked_up_[{std::string(file), variant}];
    if (!entry) {
        ProgramSource source = source_of(file, variant);
        const auto [found, is_new] = programs_.try_emplace(source.name + source.options);
        entry = &found->second;
        if (is_new) entry->source = std::move(source);
    }
    return *entry;
}

void KernelLibrary::build_once(Entry& entry) const {
    const std::scoped_lock lock(entry.mutex);
    if (entry.program) return;
    stop_if_cancelled();
    entry.program = context_.programs().obtain(context_, entry.source, cache_);
    std::string warnings = entry.program->warnings();
    entry.is_built = true;
    if (warnings.empty()) return;
    warnings.pop_back();
    log::warning(fmt::format("the compiler has warnings about {}:\n{}", entry.source.name, warnings));
}

void KernelLibrary::build(std::span<const KernelName> names, const KernelVariant& variant) {
    std::vector<KernelChoice> kernels;
    for (const KernelName& name : names) kernels.push_back({name, variant});
    build(kernels);
}

void KernelLibrary::build(std::span<const KernelChoice> kernels) try {
    std::set<const Entry*> started;
    std::vector<std::future<void>> builds;
    for (const auto& [name, variant] : kernels) {
        Entry& entry = entry_for(name.file, variant);
        if (entry.is_built || !started.insert(&entry).second) continue;
        builds.push_back(on_own_thread([&] { build_once(entry); }));
    }
    for (auto& pending : builds) pending.get();
} catch (const Error& error) {
    rethrow(error);
}

bool KernelLibrary::is_compiled(const KernelChoice& kernel) {
    const Entry& entry = entry_for(kernel.name.file, kernel.variant);
    return entry.is_built || cache_.has(entry.source.cache_key(context_.device()));
}

Kernel KernelLibrary::make(KernelName name, const KernelVariant& variant) try {
    Entry& entry = entry_for(name.file, variant);
    build_once(entry);
    return {*entry.program, std::string(name.function)};
} catch (const Error& error) {
    rethrow(error);
}

Kernel& KernelLibrary::get(KernelName name, const KernelVariant& variant) try {
    Entry& entry = entry_for(name.file, variant);
    build_once(entry);
    const std::scoped_lock lock(entry.mutex);
    if (const auto found = entry.kernels.find(name.function); found != entry.kernels.end()) return found->second;
    const std::string function(name.function);
    return entry.kernels.try_emplace(function, *entry.program, function).first->second;
} catch (const Error& error) {
    rethrow(error);
}

}  // namespace rayscope
