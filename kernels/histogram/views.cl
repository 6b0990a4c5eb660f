// The histogram kernels that every rung uses: cropping to the user's box, and drawing the scroll
// and the wheel.
#include "histogram/layout.h"
#include "video/draw.h"

// Copies the box's pixels into a contiguous array, so that they can be counted like a whole frame.
kernel void crop(global uint *cropped, global const uint *pixels, uint width, KsBox box) {
    const int x = (int)get_global_id(0);
    const int y = (int)get_global_id(1);
    if (x < box.width && y < box.height)
        cropped[y * box.width + x] = pixels[(box.y + y) * width + box.x + x];
}

// Stores this frame's histogram, as fractions, in the scroll's ring buffer.
kernel void remember(global ushort *scroll, uint frame, global const uint *counts, uint pixel_count,
                     Binning binning) {
    const uint chart_index = get_global_id(0);
    if (chart_index >= bin_count(binning))
        return;
    const ulong count = counts[bin_at_chart_index(binning, chart_index)];
    scroll[frame * bin_count(binning) + chart_index] =
        (ushort)(count * FULL_FRACTION / pixel_count);
}

// Returns a bin's colour, with an opacity that grows with its `level`. Dark greys are lightened, to
// show on a dark background.
static inline KsColour shade(KsColour colour, bool is_grey, float level, float min_opacity) {
    const KsColour visible = is_grey ? (colour >> 2 & 0x3F3F3F) + 0x888888 : colour & 0xFFFFFF;
    const float opacity = min_opacity + (1 - min_opacity) * sqrt(min(level, 1.0F));
    return visible | (uint)(255 * opacity) << 24;
}

// Draws the histogram over time. Time runs to the right, up to the frame before `next`, and the
// chart index runs upwards.
kernel void draw_scroll(global KsColour *canvas, KsTexels texels, global const ushort *scroll,
                        uint next, global const KsColour *palette, Binning binning, float full) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const uint bins = bin_count(binning);
    const uint frame = (next + texels.left + column * texels.stride) % SCROLL_FRAMES;
    const uint top = texels.top + row * texels.stride;
    uint fullest = bins - 1 - top; // Where bins share a texel, the fullest shows.
    for (uint y = top; y < min(top + texels.stride, bins); y++)
        if (scroll[frame * bins + bins - 1 - y] > scroll[frame * bins + fullest])
            fullest = bins - 1 - y;
    const uint bin = bin_at_chart_index(binning, fullest);
    canvas[texels.first + row * texels.width + column] =
        shade(palette[bin], bin >= first_grey(binning),
              (float)scroll[frame * bins + fullest] / full, 0.03F);
}

// Draws the colour bins as a wheel, with hue running clockwise from the top and saturation
// outwards. Each bin is a cell, and holds a centred patch whose area is proportional to the height
// of the bin's bar.
kernel void draw_wheel(global KsColour *canvas, KsTexels texels, global const uint *counts,
                       global const KsColour *palette, Binning binning, float full,
                       uint highlighted) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const float two_pi = 6.2831853F;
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
    const float sector = (atan2(-x, y) / two_pi + 0.5F) * (float)binning.hues;
    const uint hue = min((uint)sector, binning.hues - 1);
    const uint bin = (uint)ring * binning.hues + hue;

    // In texels: half the cell's two sides, and how far this texel is from its middle.
    const float half_across = 0.5F * ring_width / texel;
    const float half_along = 0.5F * two_pi * radius / (float)binning.hues / texel;
    const float across = fabs(2 * (ring - floor(ring)) - 1) * half_across;
    const float along = fabs(2 * (sector - (float)hue) - 1) * half_along;
    const float size = sqrt(sqrt(min((float)counts[bin] / full, 1.0F)));
    const float cell = clamp(min(half_across - across, half_along - along) - 0.2F, 0.0F, 1.0F);
    const float patch =
        clamp(min(size * half_across - across, size * half_along - along), 0.0F, 1.0F);
    const float base_opacity = bin == highlighted ? 0.5F : 0.14F;
    *out = (palette[bin] & 0xFFFFFF) |
           (uint)(255 * cell * (base_opacity + (1 - base_opacity) * patch)) << 24;
}
