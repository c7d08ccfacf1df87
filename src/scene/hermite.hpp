#pragma once

namespace rayscope {

/// The cubic from `from` to `to` as `t` runs from 0 to 1, with these slopes at its ends.
template <class Value, class Real>
Value hermite(Value from, Value from_slope, Value to, Value to_slope, Real t) {
    const Real rest = 1 - t;
    return from + (to - from) * (t * t * (3 - 2 * t)) + (from_slope * rest - to_slope * t) * (t * rest);
}

}  // namespace rayscope
