#pragma once

#include <string>
#include <string_view>

namespace rayscope::fuzz {

/// Also the names of the folders in seeds/.
inline constexpr std::string_view target_names[] = {"scene", "gltf", "obj", "mesh"};

/// Gives `input` to a target's readers as a file. What follows a line "--- second file ---" is the MTL file, buffer or
/// model beside it. Returns why the file was refused, or nothing. Any exception is a finding.
std::string run_target(std::string_view target, std::string_view input);

}  // namespace rayscope::fuzz
