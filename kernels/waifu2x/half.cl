// One convolution layer on tensor cores, with FP16 inputs and FP32 sums.
//
// For one tap, a layer is a matrix product: the weights (output planes by input planes) times the
// input (planes by pixels). The planes are stored as [chunk of 32 planes][pixel][plane], and the
// weights exactly as the tensor cores take them, so each load of 16 bytes is ready to use.
// dense/tensor.h explains fragments, `mma_group` and `mma_lane`.
#include "dense/tensor.h"
#include "waifu2x/layout.h"

enum {
    PIXEL_QUADS = CHUNK_PLANES / 8, // A uint4 holds eight halves.
    FRAGMENTS = CHUNK_PLANES / 16, // A warp computes a chunk of planes, for PLANE_ALIGNMENT pixels.
};

// Returns the error of rounding a number to FP16.
static inline float half_residual(float number) {
    return number - float_of_half((ushort)two_halves(number, 0));
}

// Converts the network's input to FP16. All later layers magnify the first one's rounding errors,
// but its chunk has planes to spare. So, as in matmul/tensor.cl, three products stand for one: the
// planes from 0, 8 and 16 hold the picture, its residual and the picture again. They are multiplied
// by the weights, the same weights, and the weights' residual.
kernel void to_halves(global uint4 *halves, global const float *floats, Pass pass) {
    const uint pixel = (uint)get_global_id(0) / PIXEL_QUADS;
    const uint part = (uint)get_global_id(0) % PIXEL_QUADS;
    if (pixel >= pass.length)
        return;
    float values[3];
    for (uint i = 0; i < 3; i++) {
        const float value = i < pass.outputs && part < 3 ? floats[i * pass.stride + pixel] : 0;
        values[i] = part == 1 ? half_residual(value) : value;
    }
    halves[get_global_id(0)] =
        (uint4)(two_halves(values[0], values[1]), two_halves(values[2], 0), 0, 0);
}

static inline float weight_for(global const float *weights, Pass pass, uint output, uint input,
                               uint tap) {
    const uint part = pass.first_weight == 0 ? input / 8 : 0;
    const uint plane = input - 8 * part;
    if (output >= pass.outputs || plane >= pass.inputs)
        return 0;
    const float weight = weights[weight_at(pass, output, plane, tap)];
    return part == 2 ? half_residual(weight) : weight;
}

// Converts a layer's weights to FP16, as [output chunk][input chunk][tap][fragment][half of the
// depth][thread of a warp]. Any planes may make up a fragment, so they are chosen to give each
// thread four consecutive outputs and eight consecutive inputs.
kernel void arrange_weights(global uint4 *arranged, global const float *weights, Pass pass) {
    const uint index = get_global_id(0);
    const uint tap = get_global_id(1) % TAPS;
    const uint fragment = index / (2 * WARP);
    const uint half_of_depth = index / WARP % 2;
    const uint mma_group = index % WARP / 4;
    const uint mma_lane = index % 4;
    const uint output = (uint)get_global_id(2) * CHUNK_PLANES + 4 * mma_group + 2 * fragment;
    const uint input =
        (uint)get_global_id(1) / TAPS * CHUNK_PLANES + 8 * mma_lane + 4 * half_of_depth;
    uint words[4];
    for (uint i = 0; i < 4; i++)
        words[i] =
            two_halves(weight_for(weights, pass, output + i % 2, input + i / 2 * 2, tap),
                       weight_for(weights, pass, output + i % 2, input + i / 2 * 2 + 1, tap));
    const uint taps = round_up(pass.inputs, CHUNK_PLANES) / CHUNK_PLANES * TAPS;
    arranged[(get_global_id(2) * taps + get_global_id(1)) * TAP_QUADS + index] =
        (uint4)(words[0], words[1], words[2], words[3]);
}

// Adds one row of the filter. Column `mma_group` of fragment j is pixel 8·mma_group + j. So a step
// to the right is just the next fragment, and ten loads serve all three taps of the row.
static inline void add_row(float sums[FRAGMENTS][THREAD_PIXELS][4], global const uint4 *row,
                           global const uint4 *weights) {
    uint4 pixels[THREAD_PIXELS + FILTER_SIDE - 1];
#pragma unroll
    for (uint j = 0; j < THREAD_PIXELS + FILTER_SIDE - 1; j++)
        pixels[j] = row[j * PIXEL_QUADS];
#pragma unroll
    for (uint dx = 0; dx < FILTER_SIDE; dx++) {
#pragma unroll
        for (uint i = 0; i < FRAGMENTS; i++) {
            const uint4 first = weights[dx * TAP_QUADS + 2 * i * WARP];
            const uint4 second = weights[dx * TAP_QUADS + 2 * i * WARP + WARP];
#pragma unroll
            for (uint j = 0; j < THREAD_PIXELS; j++)
                mma_half(sums[i][j], first, (uint2)(pixels[j + dx].x, pixels[j + dx].y));
#pragma unroll
            for (uint j = 0; j < THREAD_PIXELS; j++)
                mma_half(sums[i][j], second, (uint2)(pixels[j + dx].z, pixels[j + dx].w));
        }
    }
}

kernel __attribute__((reqd_work_group_size(LAYER_THREADS, 1, 1))) void
convolve_half(global uint2 *restrict out_planes, global const uint4 *restrict in_planes,
              global const uint4 *restrict arranged, global const float *restrict biases,
              Pass pass) {
    const uint thread = true_local_id();
    const uint mma_group = thread % WARP / 4;
    const uint mma_lane = thread % 4;
    const uint chunk = get_group_id(0);
    const uint first = ((uint)get_group_id(1) * LAYER_THREADS + thread) / WARP * PLANE_ALIGNMENT;
    if (first >= pass.length)
        return;
    const uint rows = round_up(pass.inputs, CHUNK_PLANES) / CHUNK_PLANES * FILTER_SIDE;

    float sums[FRAGMENTS][THREAD_PIXELS][4] = {{{0}}};
    for (uint row = 0; row < rows; row++) {
        const uint pixel = row / FILTER_SIDE * pass.stride + row % FILTER_SIDE * pass.pitch +
                           first + THREAD_PIXELS * mma_group;
        add_row(sums, in_planes + pixel * PIXEL_QUADS + mma_lane,
                arranged + (chunk * rows + row) * FILTER_SIDE * TAP_QUADS + thread % WARP);
    }

    global const float *bias = biases + pass.first_bias + chunk * CHUNK_PLANES + 4 * mma_group;
#pragma unroll
    for (uint j = 0; j < 2 * THREAD_PIXELS; j++) {
        uint words[FRAGMENTS];
#pragma unroll
        for (uint i = 0; i < FRAGMENTS; i++) {
            const float *pair = sums[i][j % THREAD_PIXELS] + j / THREAD_PIXELS;
            words[i] = two_halves(leaky_relu(pair[0] + bias[2 * i], pass),
                                  leaky_relu(pair[2] + bias[2 * i + 1], pass));
        }
        const uint pixel = chunk * pass.stride + first + 2 * THREAD_PIXELS * mma_lane + j;
        out_planes[pixel * (CHUNK_PLANES / 4) + mma_group] = (uint2)(words[0], words[1]);
    }
}

kernel void to_floats(global float *floats, global const ushort *halves, Pass pass) {
    const uint pixel = get_global_id(0);
    const uint plane = get_global_id(1);
    if (pixel < pass.length)
        floats[plane * pass.stride + pixel] =
            float_of_half(halves[(plane / CHUNK_PLANES * pass.stride + pixel) * CHUNK_PLANES +
                                 plane % CHUNK_PLANES]);
}
