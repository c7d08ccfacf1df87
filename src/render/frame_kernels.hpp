#pragma once

#include "render/kernel_library.hpp"

/// Finds the kernels that the passes of a frame need, and decides which of them to compile when.
namespace rayscope {

/// Whether the unguided kernels are built or in the cache.
bool are_compiled(KernelLibrary& library, const Strategy& strategy, const View& view);

/// Returns the names of the kernels that it built.
std::vector<KernelName> build_kernels(KernelLibrary& library, const Strategy& strategy, const View& view,
                                      bool picks = false);

std::vector<const Kernel*> unguided_kernels(KernelLibrary& library, const Strategy& strategy, const View& view);

/// Gives up as little as possible to avoid the compiler. If it cannot be avoided, a draft is the least to compile.
void choose_quick_kernels(KernelLibrary& library, Strategy& strategy, View& view, bool may_draft);

/// Compiles the general kernels that other scenes may need, so that the next ones do not wait for the compiler. On a
/// CPU, the guide's take too long for that, and the builder's are seldom used.
void complete_general_kernels(KernelLibrary& library, const Strategy& strategy, const View& view);

}  // namespace rayscope
