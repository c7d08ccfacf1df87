/// Its time follows `steps`, but its result does not, because the iteration has soon converged.
__kernel void iterate(__global float* y, const uint steps) {
    float value = 0;
    for (uint i = 0; i < steps; ++i) value = 0.5f * value + get_global_id(0);
    y[get_global_id(0)] = value;
}
