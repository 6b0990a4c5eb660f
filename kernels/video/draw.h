// The kernel that draws a video frame. A thread for each texel on screen averages a few of the
// frame's pixels.
#include "video/fast_bin.h"

enum { MAX_SAMPLES = 3 };                         // Pixels sampled along each side of a texel.
#define GREY_HIGHLIGHT KS_RGBA(255, 199, 97, 255) // A dark grey would not stand out.

static inline KsColour display_colour(KsColour pixel, global const KsColour *palette,
                                      FastBinning fast, Look style) {
    if (style.highlighted == NO_BIN && !style.repainted)
        return pixel;
    const uint bin = fast_bin_of(pixel, fast);
    if (style.highlighted == NO_BIN)
        return palette[bin];
    if (bin == style.highlighted)
        return bin < fast.first_grey ? palette[bin] : GREY_HIGHLIGHT;
    const uint shadow = 12 + ((pixel & 0xFF) + 2 * (pixel >> 8 & 0xFF) + (pixel >> 16 & 0xFF)) / 14;
    return KS_RGBA(shadow, shadow, shadow, 255);
}

kernel void draw_frame(global KsColour *canvas, KsTexels texels, global const KsColour *pixels,
                       uint width, uint height, global const KsColour *palette, Binning binning,
                       Look style) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const FastBinning fast = fast_binning(binning);
    const uint left = texels.left + column * texels.stride;
    const uint top = texels.top + row * texels.stride;
    const uint samples = min(texels.stride, (uint)MAX_SAMPLES);
    const uint spacing = texels.stride / samples;

    uint red = 0, green = 0, blue = 0;
    for (uint j = 0; j < samples; j++) {
        for (uint i = 0; i < samples; i++) {
            const uint x = min(left + i * spacing, width - 1);
            const uint y = min(top + j * spacing, height - 1);
            const KsColour colour = display_colour(pixels[y * width + x], palette, fast, style);
            red += colour & 0xFF;
            green += colour >> 8 & 0xFF;
            blue += colour >> 16 & 0xFF;
        }
    }
    const bool in_focus = left - style.focus.x < (uint)style.focus.width &&
                          top - style.focus.y < (uint)style.focus.height;
    const uint gain = (in_focus ? 256 : style.dim_gain) * (256 / samples) / samples; // Out of 2^16.
    canvas[texels.first + row * texels.width + column] =
        KS_RGBA(red * gain >> 16, green * gain >> 16, blue * gain >> 16, 255);
}
