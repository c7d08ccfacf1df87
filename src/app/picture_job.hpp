#pragma once

#include "app/device_options.hpp"
#include "app/output.hpp"
#include "app/pictures/checkpoint.hpp"
#include "app/pictures/frames.hpp"

namespace rayscope {

/// One image file to render, or a sequence of them.
struct PictureJob {
    std::filesystem::path file;
    View view;
    int samples = 1;
    std::vector<Layer> layers;  ///< at least one; more make an EXR with layers

    std::vector<Shot> frames;  ///< in place of `file`
    SceneOptions source;       ///< that loaded the scene
    CheckpointOptions checkpoint;
    Purpose purpose = Purpose::result;
};

/// Writes the files, and reports them to `output`. After a request to stop it saves what it has, and ends the program.
void render_pictures(std::span<const Context> contexts, const DeviceOptions& device, Scene scene, const PictureJob& job,
                     const Output& output);

}  // namespace rayscope
