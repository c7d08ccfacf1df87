#include "render/kernel_library.hpp"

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

Defines variant_of(const Strategy& strategy, const TraceSettings& trace) {
    const bool shows_layers = trace.layer != Layer::picture;
    return {{fmt::format("CAMERA_ROUTE_{}", name_of(strategy.camera)), 1},
            {"COMPRESSED_FOR_CAMERA", strategy.bvh == BvhLayout::compressed},
            {"COMPRESSED_FOR_BOUNCES", strategy.bvh != BvhLayout::full},
            {"SHOWS_LAYERS", shows_layers},
            {"IS_PREVIEW", !shows_layers && trace.integrator == Integrator::preview}};
}

KernelLibrary::KernelLibrary(const Context& context, TextFiles files, Defines features)
    : context_(context), files_(std::move(files)), features_(std::move(features)) {}

ProgramSource KernelLibrary::source_of(const std::string& file, const Defines& variant) const {
    const Device& device = context_.device();
    Defines defines = variant;
    defines.insert(features_.begin(), features_.end());
    defines["HAS_PTX"] = device.has_ptx();
    // Without warps, a GPU's work-items each take their own rays, so more than one would unbalance them.
    defines["RAYS_TAKEN_AT_ONCE"] = device.has_ptx() ? 32 : device.is_cpu ? 64 : 1;

    const std::string name = fmt::format("entry/{}.cl", file);
    // Not -cl-fast-relaxed-math, under which the checks for NaN may vanish. -w quiets drivers that print warnings.
    ProgramSource source{name, expand_includes(files_, name), "-cl-std=CL1.2 -cl-mad-enable -cl-denorms-are-zero -w"};
    for (const auto& [macro, value] : defines) {
        if (source.text.find(macro) != std::string::npos) source.options += fmt::format(" -D{}={}", macro, value);
    }
    return source;
}

Kernel& KernelLibrary::get(const std::string& file, const std::string& name, const Defines& variant) {
    const ProgramSource source = source_of(file, variant);
    Built& built = [&]() -> Built& {
        const std::scoped_lock lock(mutex_);
        return programs_[file + source.options];
    }();
    const std::scoped_lock lock(built.mutex);
    if (!built.program) built.program.emplace(context_, source, cache_);
    return built.kernels.try_emplace(name, *built.program, name).first->second;
}

}  // namespace rayscope
