// Draws a video's frame: a thread for each texel on screen, which blends a few of its pixels.
#include "video/quick_bin.h"

enum { MOST_SAMPLES = 3 };                  // Along each side of a texel.
#define LIT_GREY KS_RGBA(255, 199, 97, 255) // A dark grey could not stand out in its own colour.

static inline KsColour shown_colour(KsColour pixel, global const KsColour *palette,
                                    QuickBinning quick, Look look) {
    if (look.lit == NO_BIN && !look.repainted)
        return pixel;
    const uint bin = quick_bin_of(pixel, quick);
    if (look.lit == NO_BIN)
        return palette[bin];
    if (bin == look.lit)
        return bin < quick.first_grey ? palette[bin] : LIT_GREY;
    const uint shadow = 12 + ((pixel & 0xFF) + 2 * (pixel >> 8 & 0xFF) + (pixel >> 16 & 0xFF)) / 14;
    return KS_RGBA(shadow, shadow, shadow, 255);
}

kernel void draw_frame(global KsColour *canvas, KsTexels texels, global const KsColour *pixels,
                       uint width, uint height, global const KsColour *palette, Binning binning,
                       Look look) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const QuickBinning quick = quick_binning(binning);
    const uint left = texels.left + column * texels.stride;
    const uint top = texels.top + row * texels.stride;
    const uint samples = min(texels.stride, (uint)MOST_SAMPLES);
    const uint spacing = texels.stride / samples;

    uint red = 0, green = 0, blue = 0;
    for (uint j = 0; j < samples; j++) {
        for (uint i = 0; i < samples; i++) {
            const uint x = min(left + i * spacing, width - 1);
            const uint y = min(top + j * spacing, height - 1);
            const KsColour colour = shown_colour(pixels[y * width + x], palette, quick, look);
            red += colour & 0xFF;
            green += colour >> 8 & 0xFF;
            blue += colour >> 16 & 0xFF;
        }
    }
    const bool in_focus = left - look.focus.x < (uint)look.focus.width &&
                          top - look.focus.y < (uint)look.focus.height;
    const uint gain = (in_focus ? 256 : look.dimmed) * (256 / samples) / samples; // Out of 2^16.
    canvas[texels.first + row * texels.width + column] =
        KS_RGBA(red * gain >> 16, green * gain >> 16, blue * gain >> 16, 255);
}
