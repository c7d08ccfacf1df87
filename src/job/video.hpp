#pragma once

#include <filesystem>
#include <functional>
#include <span>

/// Videos are made by the program ffmpeg, from frames that are first written as PNG files.
namespace rayscope {

/// Whether the name ends in .mp4, .webm or .gif.
bool is_video(const std::filesystem::path& file);

/// The name for `-o` that puts a video's frames into a folder beside it.
std::filesystem::path frames_of_video(const std::filesystem::path& video);

/// Throws an Error that says what to install, if ffmpeg cannot be started.
void check_encoder(const std::filesystem::path& video);

/// Encodes `count` frames, from number `first` on, and then deletes them. They stay if it fails or is asked to stop.
/// Returns whether the video was written.
bool encode_video(const std::filesystem::path& video, int first, size_t count, double fps,
                  const std::function<bool()>& wants_stop);

}  // namespace rayscope
