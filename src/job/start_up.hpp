#pragma once

#include "job/job.hpp"

namespace rayscope {

/// Sets the axes `builder` and `kernels` to the values with which the job is likely to end soonest, unless the job
/// fixes them. A small job is not worth the time that the host's builder and the compiler take.
///
/// The choice depends on the job, the scene and the device, and never on a cache or a clock, so that the same command
/// gives the same bits.
Strategy suited_to(const RenderJob& job, const Scene& scene, const Device& device, Strategy strategy);

/// The same for a job whose views are rendered in batches.
Strategy suited_to_batches(const RenderJob& job, const Scene& scene, const Device& device, Strategy strategy);

}  // namespace rayscope
