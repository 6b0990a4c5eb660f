// What the window shows: the tinted image, both regions' histograms, and one node's candidates.
#include "snake/fill.h"
#include "snake/turn.h"

enum { MOST_SAMPLES = 3 }; // Along each side of a texel.

// From 0 to 1. Most of a speckled image is far darker than its brightest pixels, and a projector
// loses the darks, so a curve lifts the median towards a third.
static inline float stretched(float grey, Stretch stretch) {
    const float range = (float)(stretch.white - stretch.black + 1);
    const float share = clamp((grey - (float)stretch.black + 0.5F) / range, 0.0F, 1.0F);
    const float median = ((float)(stretch.median - stretch.black) + 0.5F) / range;
    const float bend = clamp(2 * median / (1 - median), 0.25F, 0.8F);
    return share / (share + bend * (1 - share));
}

static inline float shade_of(global const ushort *greys, int left, int top, int side,
                             Stretch stretch, Rules rules) {
    const int samples = min(side, (int)MOST_SAMPLES);
    const int spacing = side / samples;
    uint sum = 0;
    for (int j = 0; j < samples; j++) {
        const long y = min(top + j * spacing, rules.height - 1);
        for (int i = 0; i < samples; i++)
            sum += greys[y * rules.width + min(left + i * spacing, rules.width - 1)];
    }
    return stretched((float)sum / (float)(samples * samples), stretch);
}

// Warm inside and cool outside, with the same lightness, so that the tint hides nothing.
static inline KsColour tinted(float shade, bool is_inside, bool is_in_roi) {
    if (!is_in_roi)
        return KS_RGBA(12 + 100 * shade, 12 + 100 * shade, 14 + 100 * shade, 255);
    if (is_inside)
        return KS_RGBA(52 + 203 * shade, 14 + 200 * shade, 8 + shade * (90 + 60 * shade), 255);
    return KS_RGBA(8 + 202 * shade, 14 + 211 * shade, 34 + 221 * shade, 255);
}

// A thread draws SPAN texels of a row, so it goes through the edges only once for them all.
kernel void draw_image(global KsColour *canvas, KsTexels texels, global const ushort *greys,
                       global const Stretch *stretch, global const Node *polygon, int nodes,
                       Rules rules) {
    const uint column = (uint)get_global_id(0) * SPAN;
    const uint row = (uint)get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const int side = (int)texels.stride; // Of a texel, in pixels.
    const int left = (int)(texels.left + column * texels.stride);
    const int top = (int)(texels.top + row * texels.stride);
    const ulong inside = inside_bits(polygon, nodes, left + side / 2, top + side / 2, side);
    const KsBox roi = rules.roi;
    for (uint i = 0; i < SPAN && column + i < texels.width; i++) {
        const int x = left + (int)i * side;
        const bool is_in_roi = x + side > roi.x && x < roi.x + roi.width && top + side > roi.y &&
                               top < roi.y + roi.height;
        canvas[texels.first + row * texels.width + column + i] =
            tinted(shade_of(greys, x, top, side, *stretch, rules), inside >> i & 1, is_in_roi);
    }
}

// `counts` is [region][bin], with a last bin for the greys that are off the scale.
kernel void count_regions(global uint *counts, global const ushort *greys,
                          global const Node *polygon, int nodes, Survey survey, Rules rules) {
    const int region = (int)get_global_id(2);
    const KsBox box = survey.boxes[region];
    const int across = (box.width + SAMPLES_ACROSS - 1) / SAMPLES_ACROSS;
    const int down = (box.height + SAMPLES_ACROSS - 1) / SAMPLES_ACROSS;
    const int left = box.x + (int)get_global_id(0) * SPAN * across;
    const int y = box.y + (int)get_global_id(1) * down;
    if (y >= box.y + box.height)
        return;
    const ulong inside = inside_bits(polygon, nodes, left, y, across);
    const ulong counted = region == 0 ? inside : ~inside;
    for (int i = 0, x = left; i < SPAN && x < box.x + box.width; i++, x += across) {
        const uint bin = (greys[(long)y * rules.width + x] - survey.least) / survey.bin_width;
        if (counted >> i & 1)
            atomic_inc(&counts[region * (HISTOGRAM_BINS + 1) + min(bin, (uint)HISTOGRAM_BINS)]);
    }
}

// A thread for each candidate of some nodes, from `first` on.
kernel void rate_candidates(global Edit *edits, global const Node *polygon,
                            global const Snake *snake, global const RunningSum *sums, int first,
                            Turn turn, Rules rules) {
    const int place = (int)get_global_id(0);
    const int row = (int)get_global_id(1);
    const int node = (first + row) % snake->nodes;
    const Chain present = chain_at(polygon, snake->nodes, turn, node);
    const Chain chain = chain_through(present, place, turn, rules.roi);
    const Tally change = minus(tally_chain(sums, rules.width, chain, 0, 1),
                               tally_chain(sums, rules.width, present, 0, 1));
    const Edit edit = {chain, change,
                       meets_polygon(chain, polygon, snake->nodes, turn, node, 0, 1)
                           ? BLOCKED
                           : gain_of(chain, place, change, *snake, turn, rules)};
    edits[row * CANDIDATES + place] = edit;
}
