#pragma once

#include "app/device_options.hpp"
#include "app/output.hpp"
#include "render/view.hpp"
#include "scene/scene.hpp"

namespace rayscope {

/// One image file to render.
struct PictureJob {
    std::filesystem::path file;
    View view;
    int samples = 1;
    std::vector<Layer> layers;  ///< at least one; more make an EXR with layers
};

/// Writes the file, and reports it to `output`.
void render_picture(const Context& context, const DeviceOptions& device, const Scene& scene, const PictureJob& job,
                    const Output& output);

}  // namespace rayscope
