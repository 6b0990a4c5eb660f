// One convolution layer for a CPU: a thread computes 16 pixels of 8 output planes.
//
// Each plane's 16 sums are a SIMD vector that stays in a register, and each input vector that is
// loaded serves all eight planes.
#include "waifu2x/layout.h"

kernel void convolve_strips(global float *restrict out_planes,
                            global const float *restrict in_planes,
                            global const float *restrict weights, global const float *biases,
                            Pass pass) {
    const uint output = (uint)get_global_id(0) * STRIP_PLANES;
    const uint pixel = (uint)get_global_id(1) * STRIP_PIXELS;
    if (output >= pass.outputs || pixel >= pass.length)
        return;
    global const float *weight = weights + weight_at(pass, output, 0, 0);
    float sums[STRIP_PLANES][STRIP_PIXELS] = {{0}};
    for (size_t input = 0; input < pass.inputs; input++) {
#pragma unroll
        for (size_t tap = 0; tap < TAPS; tap++, weight += GROUP_PLANES) {
            global const float *strip = in_planes + input * pass.stride + pixel +
                                        tap / FILTER_SIDE * pass.pitch + tap % FILTER_SIDE;
#pragma unroll
            for (int i = 0; i < STRIP_PLANES; i++) {
                KS_SIDE_BY_SIDE
                for (int j = 0; j < STRIP_PIXELS; j++)
                    sums[i][j] += weight[i] * strip[j];
            }
        }
    }
    for (size_t i = 0; i < STRIP_PLANES; i++) {
        const float bias = biases[pass.first_bias + output + i];
        KS_SIDE_BY_SIDE
        for (size_t j = 0; j < STRIP_PIXELS; j++)
            out_planes[(output + i) * pass.stride + pixel + j] =
                leaky_relu(sums[i][j] + bias, pass);
    }
}
