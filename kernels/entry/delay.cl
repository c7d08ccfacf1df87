#include "math/random.h"
#include "shared/frame.h"

/// Wastes time in proportion to `steps`: a known slowdown, for an experiment to find.
__kernel void delay(const uint steps, __global Totals* totals) {
    uint value = steps;
    for (uint i = 0; i < steps; ++i) value = hash(value + i);
    totals->delay_result = value;
}
