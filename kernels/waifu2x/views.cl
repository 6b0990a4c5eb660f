// waifu2x's drawing kernels: the picture on both sides of the divider, and the planes of a layer.
#include "waifu2x/colour.h"

enum { CHECKER_SIDE = 12, DARKEST_FEATURE = 20 };

// Draws bicubic enlargement left of the divider, and the network's result right of it. Tiles that
// the network has yet to reach are dim and blocky.
kernel void draw_picture(global KsColour *canvas, KsTexels texels, global const KsColour *source,
                         global const float *result, Picture picture, KsBox last, int divider) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const int x = (int)(texels.left + column * texels.stride);
    const int y = (int)(texels.top + row * texels.stride);
    const bool is_pending = x >= divider && !is_in_finished_tile(last, x, y);
    Colour colour = is_pending ? read_source(source, picture, x / picture.scale, y / picture.scale)
                               : bicubic(source, picture, x, y);
    if (x >= divider && !is_pending)
        colour = apply_network(colour, result, picture, x, y);

    const int checker = CHECKER_SIDE * (int)texels.stride;
    const float background = (x / checker + y / checker) % 2 ? 0.62F : 0.74F;
    const float alpha = clamp(colour.channel[ALPHA], 0.0F, 1.0F);
    for (int i = RED; i <= BLUE; i++)
        colour.channel[i] =
            (background + alpha * (colour.channel[i] - background)) * (is_pending ? 0.4F : 1);
    colour.channel[ALPHA] = 1;
    canvas[texels.first + row * texels.width + column] = pack_rgba(colour);
}

// Finds each plane's range for the colour map. It is limited to three standard deviations from the
// mean, or a few sharp peaks would leave the rest of the plane dark.
kernel void find_ranges(global float2 *ranges, global const float *features, uint planes) {
    const uint plane = get_global_id(0);
    if (plane >= planes)
        return;
    global const float *values = features + plane * PATCH_SIDE * PATCH_SIDE;
    float low = values[0];
    float high = values[0];
    float sum = 0;
    float squares = 0;
    for (uint i = 0; i < PATCH_SIDE * PATCH_SIDE; i++) {
        low = min(low, values[i]);
        high = max(high, values[i]);
        sum += values[i] - values[0];
        squares += (values[i] - values[0]) * (values[i] - values[0]);
    }
    const float mean = sum / (PATCH_SIDE * PATCH_SIDE);
    const float half_width = 3 * sqrt(max(squares / (PATCH_SIDE * PATCH_SIDE) - mean * mean, 0.0F));
    ranges[plane] =
        (float2)(max(low, values[0] + mean - half_width), min(high, values[0] + mean + half_width));
}

// Draws `count` planes in a grid, starting at plane `first`. Each is scaled to the whole colour
// map.
kernel void draw_planes(global uchar *canvas, KsTexels texels, global const float *features,
                        global const float2 *ranges, uint first, uint count, uint planes_per_row) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const uint x = texels.left + column * texels.stride;
    const uint y = texels.top + row * texels.stride;
    const uint plane = y / (PATCH_SIDE + PATCH_GAP) * planes_per_row + x / (PATCH_SIDE + PATCH_GAP);
    const uint inner_x = x % (PATCH_SIDE + PATCH_GAP);
    const uint inner_y = y % (PATCH_SIDE + PATCH_GAP);
    float shade = 0;
    if (plane < count && inner_x < PATCH_SIDE && inner_y < PATCH_SIDE) {
        const float2 range = ranges[first + plane];
        const float value =
            features[((first + plane) * PATCH_SIDE + inner_y) * PATCH_SIDE + inner_x];
        const float fraction = (value - range.x) / (range.y - range.x);
        shade =
            DARKEST_FEATURE + (255 - DARKEST_FEATURE) * (fraction > 0 ? min(fraction, 1.0F) : 0);
    }
    canvas[texels.first + row * texels.width + column] = (uchar)shade;
}
