#pragma once

#include <string>
#include <string_view>

namespace rayscope::fuzz {

/// These are also the names of the folders in seeds/.
inline constexpr std::string_view target_names[] = {"scene", "gltf",  "obj",     "mesh", "3mf",
                                                    "image", "views", "mitsuba", "pbrt"};

/// Writes `input` to a file and loads it with the target's readers. Any text after a line "--- second file ---" becomes
/// the MTL file, buffer, model or included file next to it, or a further part of a 3MF archive. Returns the reason why
/// the file was refused, or an empty text if it loaded. Any exception means that a bug was found.
std::string run_target(std::string_view target, std::string_view input);

}  // namespace rayscope::fuzz
