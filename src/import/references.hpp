#pragma once

#include <filesystem>
#include <string>

namespace rayscope::import {

/// Where `reference` leads from the folder of `file`. Files travel between machines, so it may have backslashes or the
/// wrong case.
std::filesystem::path follow_reference(const std::filesystem::path& file, std::string reference);

/// As that, for a model, which may also name the folder that its author had. If it is nowhere, the place where it
/// should be.
std::filesystem::path find_referenced(const std::filesystem::path& model, std::string reference);

}  // namespace rayscope::import
