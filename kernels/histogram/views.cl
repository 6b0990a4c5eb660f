// What every rung of the histogram uses: cutting out the box, and the pictures.
#include "histogram/layout.h"
#include "video/draw.h"

// Afterwards the box's pixels lie in one run, as a whole frame's do.
kernel void crop(global uint *cropped, global const uint *pixels, uint width, KsBox box) {
    const int x = (int)get_global_id(0);
    const int y = (int)get_global_id(1);
    if (x < box.width && y < box.height)
        cropped[y * box.width + x] = pixels[(box.y + y) * width + box.x + x];
}

kernel void remember(global ushort *scroll, uint frame, global const uint *counts, uint pixel_count,
                     Binning binning) {
    const uint place = get_global_id(0);
    if (place >= bin_count(binning))
        return;
    const ulong count = counts[bin_at_place(binning, place)];
    scroll[frame * bin_count(binning) + place] = (ushort)(count * FULL_SHARE / pixel_count);
}

// The bin's colour, as opaque as the bin is full. Dark greys are lifted to show on a dark ground.
static inline KsColour shade(KsColour colour, bool is_grey, float fullness, float faintest) {
    const KsColour visible = is_grey ? (colour >> 2 & 0x3F3F3F) + 0x888888 : colour & 0xFFFFFF;
    const float opacity = faintest + (1 - faintest) * sqrt(min(fullness, 1.0F));
    return visible | (uint)(255 * opacity) << 24;
}

// Time runs to the right, up to the frame before `next`, and the chart's places run upwards.
kernel void draw_scroll(global KsColour *canvas, KsTexels texels, global const ushort *scroll,
                        uint next, global const KsColour *palette, Binning binning, float full) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const uint bins = bin_count(binning);
    const uint frame = (next + texels.left + column * texels.stride) % SCROLL_FRAMES;
    const uint top = texels.top + row * texels.stride;
    uint fullest = bins - 1 - top; // Where bins share a texel, this one shows.
    for (uint y = top; y < min(top + texels.stride, bins); y++)
        if (scroll[frame * bins + bins - 1 - y] > scroll[frame * bins + fullest])
            fullest = bins - 1 - y;
    const uint bin = bin_at_place(binning, fullest);
    canvas[texels.first + row * texels.width + column] =
        shade(palette[bin], bin >= first_grey(binning),
              (float)scroll[frame * bins + fullest] / full, 0.03F);
}

// Hue runs clockwise from the top, and saturation outwards. A bin is a cell, and a patch that grows
// from the cell's middle has an area in proportion to the bin's bar.
kernel void draw_wheel(global KsColour *canvas, KsTexels texels, global const uint *counts,
                       global const KsColour *palette, Binning binning, float full, uint lit) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const float turn = 6.2831853F;
    const float texel = 2.0F * (float)texels.stride / WHEEL_CELLS; // The radius is 1.
    const float x = 2.0F * (float)texels.left / WHEEL_CELLS + texel * ((float)column + 0.5F) - 1;
    const float y = 2.0F * (float)texels.top / WHEEL_CELLS + texel * ((float)row + 0.5F) - 1;
    const float radius = sqrt(x * x + y * y);
    const float ring_width = (1 - WHEEL_HUB) / (float)binning.saturations;
    const float ring = (radius - WHEEL_HUB) / ring_width;
    global KsColour *out = &canvas[texels.first + row * texels.width + column];
    if (ring < 0 || ring >= (float)binning.saturations) {
        *out = 0;
        return;
    }
    const float sector = (atan2(-x, y) / turn + 0.5F) * (float)binning.hues;
    const uint hue = min((uint)sector, binning.hues - 1);
    const uint bin = (uint)ring * binning.hues + hue;

    // In texels: half the cell's two sides, and how far this texel is from its middle.
    const float half_across = 0.5F * ring_width / texel;
    const float half_along = 0.5F * turn * radius / (float)binning.hues / texel;
    const float across = fabs(2 * (ring - floor(ring)) - 1) * half_across;
    const float along = fabs(2 * (sector - (float)hue) - 1) * half_along;
    const float size = sqrt(sqrt(min((float)counts[bin] / full, 1.0F)));
    const float cell = clamp(min(half_across - across, half_along - along) - 0.2F, 0.0F, 1.0F);
    const float patch =
        clamp(min(size * half_across - across, size * half_along - along), 0.0F, 1.0F);
    const float ground = bin == lit ? 0.5F : 0.14F;
    *out = (palette[bin] & 0xFFFFFF) | (uint)(255 * cell * (ground + (1 - ground) * patch)) << 24;
}
