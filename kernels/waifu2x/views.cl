// What the window shows: the picture on both sides of the divider, and the planes of a layer.
#include "waifu2x/colour.h"

enum { CHECK_SIDE = 12, DARKEST_FEATURE = 20 };

// Left of the divider is bicubic. On its right, what the network has yet to reach is dim and
// coarse.
kernel void draw_picture(global KsColour *canvas, KsTexels texels, global const KsColour *source,
                         global const float *result, Picture picture, KsBox last, int divider) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const int x = (int)(texels.left + column * texels.stride);
    const int y = (int)(texels.top + row * texels.stride);
    const bool waits = x >= divider && !is_done(last, x, y);
    Colour colour = waits ? source_at(source, picture, x / picture.scale, y / picture.scale)
                          : bicubic(source, picture, x, y);
    if (x >= divider && !waits)
        colour = with_network(colour, result, picture, x, y);

    const int check = CHECK_SIDE * (int)texels.stride;
    const float ground = (x / check + y / check) % 2 ? 0.62F : 0.74F;
    const float alpha = clamp(colour.channel[ALPHA], 0.0F, 1.0F);
    for (int i = RED; i <= BLUE; i++)
        colour.channel[i] = (ground + alpha * (colour.channel[i] - ground)) * (waits ? 0.4F : 1);
    colour.channel[ALPHA] = 1;
    canvas[texels.first + row * texels.width + column] = bytes_of(colour);
}

// Up to three deviations from the mean, or a few sharp peaks would leave the rest of a plane dark.
kernel void find_ranges(global float2 *ranges, global const float *features, uint planes) {
    const uint plane = get_global_id(0);
    if (plane >= planes)
        return;
    global const float *values = features + plane * PATCH * PATCH;
    float low = values[0];
    float high = values[0];
    float sum = 0;
    float squares = 0;
    for (uint i = 0; i < PATCH * PATCH; i++) {
        low = min(low, values[i]);
        high = max(high, values[i]);
        sum += values[i] - values[0];
        squares += (values[i] - values[0]) * (values[i] - values[0]);
    }
    const float mean = sum / (PATCH * PATCH);
    const float reach = 3 * sqrt(max(squares / (PATCH * PATCH) - mean * mean, 0.0F));
    ranges[plane] =
        (float2)(max(low, values[0] + mean - reach), min(high, values[0] + mean + reach));
}

// `count` planes from `first` on, `across` to a row, each over the whole colour map.
kernel void draw_planes(global uchar *canvas, KsTexels texels, global const float *features,
                        global const float2 *ranges, uint first, uint count, uint across) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const uint x = texels.left + column * texels.stride;
    const uint y = texels.top + row * texels.stride;
    const uint plane = y / (PATCH + GAP) * across + x / (PATCH + GAP);
    const uint inner_x = x % (PATCH + GAP);
    const uint inner_y = y % (PATCH + GAP);
    float shade = 0;
    if (plane < count && inner_x < PATCH && inner_y < PATCH) {
        const float2 range = ranges[first + plane];
        const float value = features[((first + plane) * PATCH + inner_y) * PATCH + inner_x];
        const float share = (value - range.x) / (range.y - range.x);
        shade = DARKEST_FEATURE + (255 - DARKEST_FEATURE) * (share > 0 ? min(share, 1.0F) : 0);
    }
    canvas[texels.first + row * texels.width + column] = (uchar)shade;
}
