#pragma once

#include <map>
#include <string>

#include "image/image.hpp"

namespace rayscope {

struct ImageLayer {
    /// One letter for each leading component that is stored, such as "RGB" or "Z". A file keeps no order, so they come
    /// back as R, G, B, A, and then by the alphabet.
    std::string channels;
    FloatImage image;
};

/// What an EXR holds: the channels NAME.LETTER of layers of one size, and texts in its header.
struct LayeredImage {
    std::map<std::string, ImageLayer> layers;  ///< the picture itself has the empty name
    std::map<std::string, std::string> attributes;
};

}  // namespace rayscope
