#include "render/frame_kernels.hpp"

#include "render/passes/passes.hpp"

namespace rayscope {

bool are_compiled(KernelLibrary& library, const Strategy& strategy, const View& view) {
    const Passes passes = frame_passes({library.context().device(), view, strategy, library.features()});
    return std::ranges::all_of(kernels_of(passes), [&](KernelName name) {
        return library.is_compiled({name, KernelVariant(strategy, view)});
    });
}

std::vector<KernelName> build_kernels(KernelLibrary& library, const Strategy& strategy, const View& view, bool picks) {
    const Passes passes = frame_passes({library.context().device(), view, strategy, library.features(), true, picks});
    check_passes(passes);
    std::vector<KernelName> names = kernels_of(passes);
    const KernelVariant variant(strategy, view);
    library.build(names, variant);
    for (const KernelName& name : names) library.get(name, variant);
    return names;
}

std::vector<const Kernel*> unguided_kernels(KernelLibrary& library, const Strategy& strategy, const View& view) {
    std::vector<const Kernel*> kernels;
    for (const KernelName& name : build_kernels(library, strategy, view)) {
        kernels.push_back(&library.get(name, KernelVariant(strategy, view)));
    }
    return kernels;
}

void choose_quick_kernels(KernelLibrary& library, Strategy& strategy, View& view, bool may_draft) {
    if (are_compiled(library, strategy, view)) return;
    strategy.kernels = Kernels::general;
    if (are_compiled(library, strategy, view)) return;
    view.denoises = false;
    view.is_draft = may_draft && !are_compiled(library, strategy, view);
}

void complete_general_kernels(KernelLibrary& library, const Strategy& strategy, const View& view) {
    const Device& device = library.context().device();
    std::vector<KernelChoice> kernels{{albedo_kernel, general_variant()}, {mip_level_kernel, general_variant()}};
    if (!device.is_cpu && view.trace.guiding) {
        std::ranges::copy(guided_kernels(device, strategy, view), std::back_inserter(kernels));
    }
    std::erase_if(kernels, [&](const KernelChoice& kernel) { return library.is_compiled(kernel); });
    library.build(kernels);
}

}  // namespace rayscope
