#include "job/video.hpp"

#include <fmt/format.h>

#include <map>

#include "core/child_process.hpp"
#include "core/error.hpp"
#include "core/files.hpp"

namespace rayscope {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// MP4 has no alpha, so its frames go over black, as a JPEG does. It also needs sides of even length.
const std::map<std::string, Words> encoder_options{
    {".mp4",
     {"-vf", "format=gbrap,premultiply=inplace=1,scale=2*ceil(iw/2):2*ceil(ih/2):out_color_matrix=bt709,format=yuv420p",
      "-c:v", "libx264", "-crf", "16", "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc",
      "iec61966-2-1", "-movflags", "+faststart"}},
    {".webm",
     {"-vf", "scale=out_color_matrix=bt709,format=yuva420p", "-c:v", "libvpx-vp9", "-crf", "20", "-b:v", "0", "-row-mt",
      "1", "-colorspace", "bt709"}},
    {".gif", {"-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=4", "-loop", "0"}},
};

/// Returns false if it was asked to stop.
bool run_ffmpeg(const Words& arguments, const std::function<bool()>& wants_stop) {
    system::ChildProcess ffmpeg("ffmpeg", arguments, system::ChildProcess::Sends::standard_error);
    std::string complaints;
    while (!ffmpeg.follow(complaints, std::chrono::milliseconds(50))) {
        if (wants_stop && wants_stop()) return false;
    }
    if (!ffmpeg.has_succeeded()) throw Error("ffmpeg failed: {:.300}", complaints.substr(0, complaints.find('\n')));
    return true;
}

}  // namespace

bool is_video(const fs::path& file) {
    return encoder_options.contains(extension_of(file));
}

fs::path frames_of_video(const fs::path& video) {
    return fs::path(video).concat(".frames") / "######.png";
}

void check_encoder(const fs::path& video) try { run_ffmpeg({"-version"}, {}); } catch (const Error& error) {
    throw Error(
        "{}: a video needs the program ffmpeg, which is in Debian's package of that name; install it, or write PNG "
        "frames instead ({})",
        video.string(), error.what());
}

bool encode_video(const fs::path& video, int first, size_t count, double fps, const std::function<bool()>& wants_stop) {
    const fs::path folder = absolute(frames_of_video(video)).parent_path(),
                   encoded = folder / ("video" + extension_of(video));
    std::string input = "file:";
    for (const char letter : folder.string()) input.append(letter == '%' ? 2 : 1, letter);
    Words arguments{"-v",
                    "error",
                    "-y",
                    "-framerate",
                    fmt::to_string(fps),
                    "-start_number",
                    fmt::to_string(first),
                    "-i",
                    input + "/%06d.png",
                    "-frames:v",
                    fmt::to_string(count)};
    std::ranges::copy(encoder_options.at(extension_of(video)), std::back_inserter(arguments));
    arguments.push_back("file:" + encoded.string());
    try {
        if (!run_ffmpeg(arguments, wants_stop)) return false;
        rename(encoded, video);
    } catch (const std::exception& error) {
        throw Error("{}: {}; its frames are in {}", video.string(), error.what(), folder.string());
    }
    std::error_code ignored;
    for (size_t i = 0; i < count; ++i) remove(folder / fmt::format("{:06}.png", first + i), ignored);
    remove(folder, ignored);
    return true;
}

}  // namespace rayscope
