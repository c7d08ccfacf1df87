#pragma once

#include "scene/lights.hpp"

namespace rayscope {

struct Daylight {
    FloatImage map;  ///< without the sun's disc
    Light sun;
};

Daylight daylight_of(const Sky& sky);

}  // namespace rayscope
