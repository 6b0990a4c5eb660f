// The matrix product's kernels that every rung uses: they fill the matrices, pack them into panels,
// measure the errors, and draw the pictures.
#include "matmul/layout.h"
#include "random.h"

// Each row of A, and each column of B, is a wave along k. Two waves make a large entry of C only
// where their wavelengths agree, so the product shows fringes that neither factor has.
static inline float wave(float across, float along, float bend) {
    const float cycles = 1.5F + 5 * across + bend * sin(9 * across);
    return cos(6.2831853F * (cycles * (along - 0.5F) + bend * across)) +
           0.7F * cos(6.2831853F * ((9 - cycles) * along + 2 * across));
}

kernel void fill_matrix(global float *matrix, uint rows, uint columns, uint fill, uint is_right,
                        KsRandom key) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (row >= rows || column >= columns)
        return;
    const uint index = row * columns + column;
    const float x = ((float)column + 0.5F) / (float)columns;
    const float y = ((float)row + 0.5F) / (float)rows;
    const float uniform = (float)(random_block(key, index, 0).word[0] >> 8) * 0x1p-24F;
    if (fill == FILL_WAVES)
        matrix[index] = is_right ? wave(x, y, 1.3F) : wave(y, x, 0);
    else
        matrix[index] = fill == FILL_RANDOM ? 2 * uniform - 1 : uniform;
}

// Copies part of a matrix into zero-padded panels. A thread moves four entries.
kernel void pack_panels(global float4 *panels, global const float *restrict matrix,
                        Packing packing) {
    const uint first = 4 * (uint)get_global_id(0);
    const uint k = get_global_id(1);
    const uint depth = round_up(packing.depth, DEPTH_UNIT);
    if (first >= round_up(packing.count, packing.width) || k >= depth)
        return;
    float quad[4];
#pragma unroll
    for (uint i = 0; i < 4; i++)
        quad[i] = first + i < packing.count && k < packing.depth
                      ? matrix[packing.first + (first + i) * packing.width_stride +
                               k * packing.depth_stride]
                      : 0;
    const uint within = first % packing.width;
    panels[((first - within) * depth + k * packing.width + within) / 4] =
        (float4)(quad[0], quad[1], quad[2], quad[3]);
}

// Computes the error of each sampled entry, and the maximum. An integer atomic_max() can find that,
// because non-negative floats are ordered like their bits, with NaN above them all.
kernel void find_errors(global float *errors, global uint *max_error, global const float *c,
                        global const float2 *exact, Sample sample, KsBox last_tile) {
    if (get_global_id(0) >= sample.columns || get_global_id(1) >= sample.rows)
        return;
    const uint index = (uint)get_global_id(1) * sample.columns + (uint)get_global_id(0);
    const uint column = sampled_index(get_global_id(0), sample.columns, sample.n);
    const uint row = sampled_index(get_global_id(1), sample.rows, sample.m);
    const float error = is_in_finished_tile(last_tile, (int)column, (int)row)
                            ? c[row * sample.n + column] - exact[index].x - exact[index].y
                            : 0;
    errors[index] = error;
    atomic_max(max_error, as_uint(fabs(error)));
}

static inline float blend(float background, float bright, float value) {
    return background + (bright - background) * value;
}

// Draws positive entries gold and negative ones blue, and dims those outside `highlight`.
kernel void draw_matrix(global KsColour *canvas, KsTexels texels, global const float *matrix,
                        Block block, float scale, KsBox highlight, uint rows) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x >= texels.width || y >= texels.height)
        return;
    const uint column = min(texels.left + x * texels.stride, block.pitch - 1);
    const uint row = min(texels.top + y * texels.stride, rows - 1);
    const bool is_highlighted = column - (uint)highlight.x < (uint)highlight.width &&
                                row - (uint)highlight.y < (uint)highlight.height;
    const float value = scale * matrix[entry_index(block, row, column)];
    const float magnitude = fmin(fabs(value), 1.0F) * (is_highlighted ? 1 : 0.38F);
    canvas[texels.first + y * texels.width + x] =
        value > 0 ? KS_RGBA(blend(24, 255, magnitude), blend(28, 199, magnitude),
                            blend(44, 97, magnitude), 255)
                  : KS_RGBA(blend(24, 96, magnitude), blend(28, 170, magnitude),
                            blend(44, 255, magnitude), 255);
}
