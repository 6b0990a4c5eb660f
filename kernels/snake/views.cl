// The snake's drawing kernels: the tinted image, both regions' histograms, and the gains of one
// node's candidates.
#include "snake/fill.h"
#include "snake/turn.h"

enum { MAX_SAMPLES = 3 }; // Pixels sampled along each side of a texel.

// Maps a grey to the range 0 to 1. Most of a speckled image is far darker than its brightest
// pixels, and a projector loses dark tones, so a tone curve lifts the median towards a third.
static inline float stretched(float grey, Stretch stretch) {
    const float range = (float)(stretch.white - stretch.black + 1);
    const float fraction = clamp((grey - (float)stretch.black + 0.5F) / range, 0.0F, 1.0F);
    const float median = ((float)(stretch.median - stretch.black) + 0.5F) / range;
    const float bend = clamp(2 * median / (1 - median), 0.25F, 0.8F);
    return fraction / (fraction + bend * (1 - fraction));
}

static inline float shade_of(global const ushort *greys, int left, int top, int side,
                             Stretch stretch, Rules rules) {
    const int samples = min(side, (int)MAX_SAMPLES);
    const int spacing = side / samples;
    uint sum = 0;
    for (int j = 0; j < samples; j++) {
        const long y = min(top + j * spacing, rules.height - 1);
        for (int i = 0; i < samples; i++)
            sum += greys[y * rules.width + min(left + i * spacing, rules.width - 1)];
    }
    return stretched((float)sum / (float)(samples * samples), stretch);
}

// Tints the inside warm and the outside cool, at the same lightness, so that the tint hides
// nothing.
static inline KsColour tinted(float shade, bool is_inside, bool is_in_roi) {
    if (!is_in_roi)
        return KS_RGBA(12 + 100 * shade, 12 + 100 * shade, 14 + 100 * shade, 255);
    if (is_inside)
        return KS_RGBA(52 + 203 * shade, 14 + 200 * shade, 8 + shade * (90 + 60 * shade), 255);
    return KS_RGBA(8 + 202 * shade, 14 + 211 * shade, 34 + 221 * shade, 255);
}

// A thread draws SPAN_PIXELS texels of a row, so it loops over the edges only once for them all.
kernel void draw_image(global KsColour *canvas, KsTexels texels, global const ushort *greys,
                       global const Stretch *stretch, global const Node *polygon, int nodes,
                       Rules rules) {
    const uint column = (uint)get_global_id(0) * SPAN_PIXELS;
    const uint row = (uint)get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const int side = (int)texels.stride; // A texel's side, in pixels.
    const int left = (int)(texels.left + column * texels.stride);
    const int top = (int)(texels.top + row * texels.stride);
    const ulong inside = inside_bits(polygon, nodes, left + side / 2, top + side / 2, side);
    const KsBox roi = rules.roi;
    for (uint i = 0; i < SPAN_PIXELS && column + i < texels.width; i++) {
        const int x = left + (int)i * side;
        const bool is_in_roi = x + side > roi.x && x < roi.x + roi.width && top + side > roi.y &&
                               top < roi.y + roi.height;
        canvas[texels.first + row * texels.width + column + i] =
            tinted(shade_of(greys, x, top, side, *stretch, rules), inside >> i & 1, is_in_roi);
    }
}

// Builds the histograms of the inside and the outside. `counts` is [region][bin], with a last bin
// for the greys that are off the scale.
kernel void count_regions(global uint *counts, global const ushort *greys,
                          global const Node *polygon, int nodes, Survey sampling, Rules rules) {
    const int region = (int)get_global_id(2);
    const KsBox box = sampling.boxes[region];
    const int step_x = (box.width + SAMPLES_ACROSS - 1) / SAMPLES_ACROSS;
    const int step_y = (box.height + SAMPLES_ACROSS - 1) / SAMPLES_ACROSS;
    const int left = box.x + (int)get_global_id(0) * SPAN_PIXELS * step_x;
    const int y = box.y + (int)get_global_id(1) * step_y;
    if (y >= box.y + box.height)
        return;
    const ulong inside = inside_bits(polygon, nodes, left, y, step_x);
    const ulong counted = region == 0 ? inside : ~inside;
    for (int i = 0, x = left; i < SPAN_PIXELS && x < box.x + box.width; i++, x += step_x) {
        const uint bin =
            (greys[(long)y * rules.width + x] - sampling.first_grey) / sampling.bin_width;
        if (counted >> i & 1)
            atomic_inc(&counts[region * (HISTOGRAM_BINS + 1) + min(bin, (uint)HISTOGRAM_BINS)]);
    }
}

// Computes the gain of every candidate of some nodes, starting at node `first`, with a thread for
// each.
kernel void rate_candidates(global Edit *edits, global const Node *polygon,
                            global const Snake *snake, global const RunningSum *sums, int first,
                            Turn turn, Rules rules) {
    const int option = (int)get_global_id(0);
    const int row = (int)get_global_id(1);
    const int node = (first + row) % snake->nodes;
    const Chain current = chain_at(polygon, snake->nodes, turn, node);
    const Chain chain = chain_for_option(current, option, turn, rules.roi);
    const Tally change = tally_subtract(tally_chain(sums, rules.width, chain, 0, 1),
                                        tally_chain(sums, rules.width, current, 0, 1));
    const Edit edit = {
        chain, change,
        intersects_polygon(chain, polygon, snake->nodes, turn, node)
            ? BLOCKED
            : gain_of(chain, current.via, option, change, *snake, prior_of(snake), turn, rules)};
    edits[row * CANDIDATES + option] = edit;
}
