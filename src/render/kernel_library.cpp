#include "render/kernel_library.hpp"

#include <future>

#include "core/error.hpp"

namespace rayscope {

const TextFiles& embedded_kernels();

TextFiles kernel_files(const std::optional<std::filesystem::path>& folder) {
    TextFiles files = embedded_kernels();
    if (!folder) return files;
    size_t found = 0;
    std::error_code failure;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(*folder, failure)) {
        if (const std::string extension = extension_of(entry.path()); extension == ".h" || extension == ".cl") {
            const std::string name = entry.path().lexically_relative(*folder).generic_string();
            found += embedded_kernels().count(name);
            files[name] = read_file(entry.path());
        }
    }
    if (failure) throw Error("{}: {}", folder->string(), failure.message());
    if (found == 0) throw Error("{}: it holds no file of kernels/, such as entry/film.cl", folder->string());
    return files;
}

KernelLibrary::KernelLibrary(const Context& context, TextFiles files, Defines features)
    : context_(context), files_(std::move(files)), features_(std::move(features)) {}

ProgramSource KernelLibrary::source_of(const std::string& file, const Defines& variant) const {
    const Device& device = context_.device();
    Defines defines = variant;
    defines.insert(features_.begin(), features_.end());
    defines.insert({{"HAS_PTX", device.has_ptx()}, {"IS_CPU", device.is_cpu}, {"COUNTS_WORK", 0}, {"WARPS_VOTE", 0}});

    const std::string name = fmt::format("entry/{}.cl", file);
    // Intel's extension brings sub-groups to OpenCL C 1.2, and Khronos' needs a later one.
    const bool needs_later = defines["WARPS_VOTE"] && !device.has_ptx() && !device.has_extension("cl_intel_subgroups");
    const char* language = !needs_later ? "1.2" : device.version.starts_with("OpenCL 2") ? "2.0" : "3.0";
    // Not -cl-fast-relaxed-math, under which the checks for NaN may vanish. -w quiets drivers that print warnings.
    ProgramSource source{name, expand_includes(files_, name),
                         fmt::format("-cl-std=CL{} -cl-mad-enable -cl-denorms-are-zero -w", language)};
    for (const auto& [macro, value] : defines) {
        if (source.text.find(macro) != std::string::npos) source.options += fmt::format(" -D{}={}", macro, value);
    }
    return source;
}

KernelLibrary::Built& KernelLibrary::entry_for(const std::string& file, const Defines& variant) {
    const std::scoped_lock lock(mutex_);
    Built*& built = asked_before_[{file, variant}];
    if (!built) {
        ProgramSource source = source_of(file, variant);
        const auto [entry, is_new] = programs_.try_emplace(file + source.options);
        built = &entry->second;
        if (is_new) built->source = std::move(source);
    }
    return *built;
}

void KernelLibrary::build_once(Built& built) const {
    const std::scoped_lock lock(built.mutex);
    if (!built.program) built.program.emplace(context_, built.source, cache_);
    built.is_ready = true;
}

void KernelLibrary::build(std::span<const std::string> files, const Defines& variant) {
    std::vector<std::future<void>> builds;
    for (const std::string& file : files) {
        Built& built = entry_for(file, variant);
        if (!built.is_ready) builds.push_back(std::async(std::launch::async, [&] { build_once(built); }));
    }
    for (auto& pending : builds) pending.get();
}

Kernel& KernelLibrary::get(const std::string& file, const std::string& name, const Defines& variant) {
    Built& built = entry_for(file, variant);
    build_once(built);
    const std::scoped_lock lock(built.mutex);
    return built.kernels.try_emplace(name, *built.program, name).first->second;
}

}  // namespace rayscope
