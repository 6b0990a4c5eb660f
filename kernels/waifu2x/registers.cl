// One convolution layer with register tiling: a thread computes 8 pixels of 16 output planes.
//
// Ten loaded pixels of a row serve all three horizontal taps, for all those planes: 384
// multiplications. The whole group uses the same weights, so they are staged in shared memory
// (OpenCL's `local`).
#include "waifu2x/layout.h"

enum {
    STAGED_PLANES = 32, // Input planes whose weights are in shared memory at a time.
    ROW_QUADS = FILTER_SIDE * GROUP_PLANES / 4,
};

typedef struct {
    float pixels[THREAD_PIXELS + FILTER_SIDE - 1];
} Row;

static inline Row read_row(global const float *first) {
    const float4 a = *(global const float4 *)first;
    const float4 b = *(global const float4 *)(first + 4);
    const float2 c = *(global const float2 *)(first + 8);
    const Row row = {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y}};
    return row;
}

static inline void add_row(float sums[GROUP_PLANES][THREAD_PIXELS], Row row,
                           local const float4 *weights) {
#pragma unroll
    for (uint quad = 0; quad < ROW_QUADS; quad++) {
        const uint dx = 4 * quad / GROUP_PLANES;
        const uint plane = 4 * quad % GROUP_PLANES;
        const float4 loaded = weights[quad];
        const float weight[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
        for (uint i = 0; i < 4; i++)
#pragma unroll
            for (uint j = 0; j < THREAD_PIXELS; j++)
                sums[plane + i][j] += weight[i] * row.pixels[j + dx];
    }
}

static inline void write_plane(global float *first, const float sums[THREAD_PIXELS], float bias,
                               Pass pass) {
#pragma unroll
    for (uint j = 0; j < THREAD_PIXELS; j += 4)
        *(global float4 *)(first + j) =
            (float4)(leaky_relu(sums[j] + bias, pass), leaky_relu(sums[j + 1] + bias, pass),
                     leaky_relu(sums[j + 2] + bias, pass), leaky_relu(sums[j + 3] + bias, pass));
}

kernel __attribute__((reqd_work_group_size(LAYER_THREADS, 1, 1))) void
convolve_registers(global float *restrict out_planes, global const float *restrict in_planes,
                   global const float4 *restrict weights, global const float *restrict biases,
                   Pass pass) {
    local float4 staged[STAGED_PLANES * FILTER_SIDE * ROW_QUADS];
    const uint thread = get_local_id(0);
    const uint output = (uint)get_group_id(0) * GROUP_PLANES;
    const uint pixel = ((uint)get_group_id(1) * LAYER_THREADS + thread) * THREAD_PIXELS;
    // A thread past the end still has to fetch its part, and to reach every barrier.
    global const float *plane = in_planes + min(pixel, pass.length - THREAD_PIXELS);
    global const float *last_plane = plane + (pass.inputs - 1) * pass.stride;

    float sums[GROUP_PLANES][THREAD_PIXELS] = {{0}};
    Row row = read_row(plane);
    for (uint first = 0; first < pass.inputs; first += STAGED_PLANES) {
        const uint count = min((uint)STAGED_PLANES, pass.inputs - first);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = thread; i < count * FILTER_SIDE * ROW_QUADS; i += LAYER_THREADS)
            staged[i] = weights[weight_at(pass, output, first, 0) / 4 + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint input = 0; input < count; input++) {
            global const float *next_plane = plane < last_plane ? plane + pass.stride : plane;
#pragma unroll
            // Prefetch the next row while using this one.
            for (uint dy = 0; dy < FILTER_SIDE; dy++) {
                const Row next =
                    read_row(dy + 1 < FILTER_SIDE ? plane + (dy + 1) * pass.pitch : next_plane);
                add_row(sums, row, staged + (input * FILTER_SIDE + dy) * ROW_QUADS);
                row = next;
            }
            plane = next_plane;
        }
    }
#pragma unroll
    for (uint i = 0; i < GROUP_PLANES; i++)
        if (pixel < pass.length && output + i < pass.outputs)
            write_plane(out_planes + (output + i) * pass.stride + pixel, sums[i],
                        biases[pass.first_bias + output + i], pass);
}
