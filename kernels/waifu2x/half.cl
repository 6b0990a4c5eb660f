// A layer of the network on tensor cores, in numbers of 16 bits. The sums keep 32.
//
// For one tap, a layer is a matrix product: the weights, output planes by input planes, times the
// input planes by pixels. The planes lie as [chunk of 32 planes][pixel][plane], and the weights
// just as the tensor cores take them, so each read of 16 bytes is ready to use.
#include "dense/tensor.h"
#include "waifu2x/layout.h"

enum {
    PIXEL_QUADS = CHUNK / 8, // A uint4 holds eight halves.
    PIECES = CHUNK / 16,     // A warp makes a chunk of planes, for a run of pixels.
};

// What a half leaves out of a number.
static inline float rest_of(float number) {
    return number - float_of_half((ushort)two_halves(number, 0));
}

// The first layer's rounding is magnified by all the others. But it has planes to spare, so as in
// matmul/tensor.cl it takes three products for one: planes 0, 8 and 16 on hold the picture, its
// rest and the picture again, and meet the weights, the same weights and their rest.
kernel void to_halves(global uint4 *halves, global const float *floats, Pass pass) {
    const uint pixel = (uint)get_global_id(0) / PIXEL_QUADS;
    const uint part = (uint)get_global_id(0) % PIXEL_QUADS;
    if (pixel >= pass.length)
        return;
    float values[3];
    for (uint i = 0; i < 3; i++) {
        const float value = i < pass.outputs && part < 3 ? floats[i * pass.stride + pixel] : 0;
        values[i] = part == 1 ? rest_of(value) : value;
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
    return part == 2 ? rest_of(weight) : weight;
}

// Into [chunk made][chunk given][tap][piece][half of the depth][thread of a warp]. Which planes
// make up a piece is ours to choose, and here a thread gets four outputs and eight inputs that lie
// together.
kernel void arrange_weights(global uint4 *arranged, global const float *weights, Pass pass) {
    const uint index = get_global_id(0);
    const uint tap = get_global_id(1) % TAPS;
    const uint piece = index / (2 * WARP);
    const uint half_of_depth = index / WARP % 2;
    const uint slot = index % WARP / 4;
    const uint lane = index % 4;
    const uint output = (uint)get_global_id(2) * CHUNK + 4 * slot + 2 * piece;
    const uint input = (uint)get_global_id(1) / TAPS * CHUNK + 8 * lane + 4 * half_of_depth;
    uint words[4];
    for (uint i = 0; i < 4; i++)
        words[i] =
            two_halves(weight_for(weights, pass, output + i % 2, input + i / 2 * 2, tap),
                       weight_for(weights, pass, output + i % 2, input + i / 2 * 2 + 1, tap));
    const uint taps = rounded_up(pass.inputs, CHUNK) / CHUNK * TAPS;
    arranged[(get_global_id(2) * taps + get_global_id(1)) * TAP_QUADS + index] =
        (uint4)(words[0], words[1], words[2], words[3]);
}

// Column `slot` of piece j is pixel 8·slot + j. So a step to the right is just the next piece, and
// ten reads serve the three taps of a row.
static inline void add_row(float sums[PIECES][THREAD_PIXELS][4], global const uint4 *row,
                           global const uint4 *weights) {
    uint4 pixels[THREAD_PIXELS + SIDE - 1];
#pragma unroll
    for (uint j = 0; j < THREAD_PIXELS + SIDE - 1; j++)
        pixels[j] = row[j * PIXEL_QUADS];
#pragma unroll
    for (uint dx = 0; dx < SIDE; dx++) {
#pragma unroll
        for (uint i = 0; i < PIECES; i++) {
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
convolve_half(global uint2 *restrict made, global const uint4 *restrict given,
              global const uint4 *restrict arranged, global const float *restrict biases,
              Pass pass) {
    const uint thread = true_local_id();
    const uint slot = thread % WARP / 4;
    const uint lane = thread % 4;
    const uint chunk = get_group_id(0);
    const uint first = ((uint)get_group_id(1) * LAYER_THREADS + thread) / WARP * RUN;
    if (first >= pass.length)
        return;
    const uint rows = rounded_up(pass.inputs, CHUNK) / CHUNK * SIDE;

    float sums[PIECES][THREAD_PIXELS][4] = {{{0}}};
    for (uint row = 0; row < rows; row++) {
        const uint pixel =
            row / SIDE * pass.stride + row % SIDE * pass.pitch + first + THREAD_PIXELS * slot;
        add_row(sums, given + pixel * PIXEL_QUADS + lane,
                arranged + (chunk * rows + row) * SIDE * TAP_QUADS + thread % WARP);
    }

    global const float *bias = biases + pass.first_bias + chunk * CHUNK + 4 * slot;
#pragma unroll
    for (uint j = 0; j < 2 * THREAD_PIXELS; j++) {
        uint words[PIECES];
#pragma unroll
        for (uint i = 0; i < PIECES; i++) {
            const float *two = sums[i][j % THREAD_PIXELS] + j / THREAD_PIXELS;
            words[i] = two_halves(rectified(two[0] + bias[2 * i], pass),
                                  rectified(two[2] + bias[2 * i + 1], pass));
        }
        const uint pixel = chunk * pass.stride + first + 2 * THREAD_PIXELS * lane + j;
        made[pixel * (CHUNK / 4) + slot] = (uint2)(words[0], words[1]);
    }
}

kernel void to_floats(global float *floats, global const ushort *halves, Pass pass) {
    const uint pixel = get_global_id(0);
    const uint plane = get_global_id(1);
    if (pixel < pass.length)
        floats[plane * pass.stride + pixel] =
            float_of_half(halves[(plane / CHUNK * pass.stride + pixel) * CHUNK + plane % CHUNK]);
}
