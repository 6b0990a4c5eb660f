// What every rung of the product needs: the matrices, their panels, the errors, and pictures.
#include "matmul/layout.h"
#include "random.h"

// Each row of A, and each column of B, is a wave along k. Two waves make a large entry of C only
// where they agree in length, so the product shows fringes that neither factor has.
static inline float wave(float across, float along, float bend) {
    const float turns = 1.5F + 5 * across + bend * sin(9 * across);
    return cos(6.2831853F * (turns * (along - 0.5F) + bend * across)) +
           0.7F * cos(6.2831853F * ((9 - turns) * along + 2 * across));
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

// A thread moves four entries.
kernel void pack_panels(global float4 *panels, global const float *restrict matrix,
                        Packing packing) {
    const uint first = 4 * (uint)get_global_id(0);
    const uint k = get_global_id(1);
    const uint depth = rounded_up(packing.depth, DEPTH_UNIT);
    if (first >= rounded_up(packing.count, packing.width) || k >= depth)
        return;
    float four[4];
#pragma unroll
    for (uint i = 0; i < 4; i++)
        four[i] = first + i < packing.count && k < packing.depth
                      ? matrix[packing.first + (first + i) * packing.across + k * packing.along]
                      : 0;
    const uint within = first % packing.width;
    panels[((first - within) * depth + k * packing.width + within) / 4] =
        (float4)(four[0], four[1], four[2], four[3]);
}

// Floats that are not negative have the order of their bits, and NaN comes above them all.
kernel void find_errors(global float *errors, global uint *worst, global const float *c,
                        global const float2 *exact, Sample sample, KsBox last_tile) {
    if (get_global_id(0) >= sample.columns || get_global_id(1) >= sample.rows)
        return;
    const uint index = (uint)get_global_id(1) * sample.columns + (uint)get_global_id(0);
    const uint column = spread(get_global_id(0), sample.columns, sample.n);
    const uint row = spread(get_global_id(1), sample.rows, sample.m);
    const float error = is_done(last_tile, (int)column, (int)row)
                            ? c[row * sample.n + column] - exact[index].x - exact[index].y
                            : 0;
    errors[index] = error;
    atomic_max(worst, as_uint(fabs(error)));
}

static inline float channel(float ground, float bright, float value) {
    return ground + (bright - ground) * value;
}

// Gold above zero and blue below it. What lies outside `lit` is dimmed.
kernel void draw_matrix(global KsColour *canvas, KsTexels texels, global const float *matrix,
                        Block block, float scale, KsBox lit, uint rows) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x >= texels.width || y >= texels.height)
        return;
    const uint column = min(texels.left + x * texels.stride, block.pitch - 1);
    const uint row = min(texels.top + y * texels.stride, rows - 1);
    const bool is_lit =
        column - (uint)lit.x < (uint)lit.width && row - (uint)lit.y < (uint)lit.height;
    const float value = scale * matrix[at(block, row, column)];
    const float size = fmin(fabs(value), 1.0F) * (is_lit ? 1 : 0.38F);
    canvas[texels.first + y * texels.width + x] =
        value > 0
            ? KS_RGBA(channel(24, 255, size), channel(28, 199, size), channel(44, 97, size), 255)
            : KS_RGBA(channel(24, 96, size), channel(28, 170, size), channel(44, 255, size), 255);
}
