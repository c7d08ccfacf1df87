#pragma once

#include "compute/queue.hpp"
#include "render/kernel_library.hpp"

namespace rayscope {

/// Launches the kernels that work on long lists (kernels/builder/work_groups.h). Those are the same for every scene.
/// Each object has kernels of its own, so that several threads can each use one.
class ListKernels {
public:
    using Arguments = std::initializer_list<KernelArgument>;

    /// `stage` labels the launches.
    ListKernels(KernelLibrary& library, Queue& queue, std::string_view stage)
        : library_(library), queue_(queue), stage_(stage) {}

    /// The most work-groups that a launch has.
    size_t max_groups() const;

    /// Launches enough work-groups for a list of about `elements`. Launches with the same `elements` divide a list in
    /// the same way. The kernel takes those of the arguments that it has parameters for.
    void launch(KernelName name, size_t elements, Arguments arguments, Arguments more = {});

private:
    KernelLibrary& library_;
    Queue& queue_;
    std::string_view stage_;
    std::map<std::string_view, Kernel> kernels_;
};

}  // namespace rayscope
