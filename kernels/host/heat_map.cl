// Reduces a buffer of any type and size to a few figures, a histogram, and the pixels on screen.
#include "host/cells.h"
#include "wide.h"

#define LARGEST 3.402823466e38F
#define SMALLEST 1.175494351e-38F
#define INFINITE_BITS 0x7F800000U
#define NAN_BITS 0x7FC00000U

// So that a launch may give it a buffer of any type.
typedef struct {
    uchar first_byte;
} Anything;

// PoCL would call the built-in functions for these, at several times the cost.
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define SIZE(a) ((a) < 0 ? -(a) : (a))

static inline bool is_nan(float value) {
    return as_uint(value) << 1 > INFINITE_BITS << 1;
}

static inline bool is_finite(float value) {
    return as_uint(value) << 1 < INFINITE_BITS << 1;
}

static inline ulong bits_at(global const Anything *data, const Cells *cells, ulong index) {
    if (cells->kind == KIND_BIT) {
        if (cells->row_bits != cells->padded_row_bits)
            index = index / cells->row_bits * cells->padded_row_bits + index % cells->row_bits;
        return ((global const uint *)data)[index / 32] >> index % 32 & 1;
    }
    const uint size = cells->element_size;
    return size == 4   ? ((global const uint *)data)[index]
           : size == 8 ? ((global const ulong *)data)[index]
           : size == 2 ? ((global const ushort *)data)[index]
                       : ((global const uchar *)data)[index];
}

// By its bits, as not every device has doubles. What is finite stays so.
static inline float from_double(ulong bits) {
    const int power = (int)(bits >> 52 & 0x7FF) - 1023;
    const uint fraction = (uint)(bits >> 29) & 0x7FFFFF;
    const uint size = power == 1024  ? (bits << 12 ? NAN_BITS : INFINITE_BITS)
                      : power > 127  ? INFINITE_BITS - 1
                      : power < -126 ? 0
                                     : (uint)(power + 127) << 23 | fraction;
    return as_float((uint)(bits >> 63) << 31 | size);
}

static inline long extended(ulong bits, const Cells *cells) {
    const uint spare = cells->kind == KIND_SIGNED ? 64 - 8 * cells->element_size : 0;
    return (long)(bits << spare) >> spare;
}

static inline float number_of(ulong bits, const Cells *cells) {
    if (cells->kind == KIND_FLOAT)
        return cells->element_size == 4 ? as_float((uint)bits) : from_double(bits);
    return cells->kind == KIND_SIGNED ? (float)extended(bits, cells) : (float)bits;
}

static inline float difference(ulong a, ulong b, const Cells *cells) {
    if (cells->kind != KIND_FLOAT)
        return as_float(a == b ? 0 : NAN_BITS);
    const float first = number_of(a, cells);
    const float second = number_of(b, cells);
    const float size = GREATER(SIZE(first), SIZE(second));
    const float last_places = (float)(a > b ? a - b : b - a); // For doubles that narrow alike.
    const float gap = first != second ? SIZE(first - second)
                      : a == b        ? 0
                                      : size * last_places * 1.6e-16F;
    const bool passes = is_finite(gap) && gap <= cells->tolerance * GREATER(size, cells->min_size);
    return passes ? gap : as_float(NAN_BITS);
}

static inline float value_at(global const Anything *data, global const Anything *second,
                             const Cells *cells, ulong index) {
    const ulong bits = bits_at(data, cells, index);
    return cells->use == AGAINST_REFERENCE ? difference(bits, bits_at(second, cells, index), cells)
                                           : number_of(bits, cells);
}

static inline bool has_changed(global const Anything *data, global const Anything *second,
                               const Cells *cells, ulong index) {
    return cells->use == SINCE_BEFORE &&
           bits_at(data, cells, index) != bits_at(second, cells, index);
}

// From 0 to 1 along the colour map.
static inline float share_of(float value, const Cells *cells) {
    const float level = cells->is_log ? log(GREATER(SIZE(value), SMALLEST)) : value;
    const float half_span = cells->high / 2 - cells->low / 2; // The whole may overflow.
    const float share = half_span > 0 ? (level / 2 - cells->low / 2) / half_span : 0;
    return share > 0 ? LESSER(share, 1) : 0;
}

// An item takes `run` cells that are `apart`: neighbours on a CPU, and every so many on a GPU.
static inline ulong cell_of(ulong item, uint turn, uint run, uint apart) {
    return apart == 1 ? item * run + turn : item + (ulong)turn * apart;
}

kernel void statistics(global BufferStatistics *partial_statistics, global const Anything *data,
                       global const Anything *second, Cells cells, uint items, uint run,
                       uint apart) {
    const uint item = get_global_id(0);
    if (item >= items)
        return;
    BufferStatistics seen = {~(ulong)0, 0, 0, 0, 0, LARGEST, -LARGEST, LARGEST, 0};
    const float weight = 1.0F / (float)run;
    for (uint turn = 0; turn < run; turn++) {
        const ulong cell = cell_of(item, turn, run, apart);
        for (uint component = 0; cell < cells.count && component < cells.components; component++) {
            const ulong index = cell * cells.components + component;
            const float value = value_at(data, second, &cells, index);
            seen.changed += has_changed(data, second, &cells, index);
            if (!is_finite(value)) {
                seen.first_bad = LESSER(seen.first_bad, index);
                seen.nans += is_nan(value);
                seen.infinities += !is_nan(value);
            } else if (component == cells.component) {
                seen.finite++;
                seen.least = LESSER(seen.least, value);
                seen.most = GREATER(seen.most, value);
                seen.min_positive = LESSER(seen.min_positive, value != 0 ? SIZE(value) : LARGEST);
                seen.mean += weight * value;
            }
        }
    }
    partial_statistics[item] = seen;
}

kernel void count_bars(global uint *bars, global const Anything *data, Cells cells, uint items,
                       uint run, uint apart) {
    const uint item = get_global_id(0);
    if (item >= items)
        return;
    uint own[BARS] = {0};
    for (uint turn = 0; turn < run; turn++) {
        const ulong cell = cell_of(item, turn, run, apart);
        if (cell >= cells.count)
            break;
        const float value = value_at(data, data, &cells, cell * cells.components + cells.component);
        if (is_finite(value))
            own[LESSER((uint)(share_of(value, &cells) * BARS), (uint)BARS - 1)]++;
    }
    for (size_t bar = 0; bar < BARS; bar++)
        if (own[bar] > 0)
            add_wide(&bars[2 * bar], own[bar]);
}

// What has not changed is drawn in dim greys.
static inline KsColour colour_of(float share, bool is_dimmed) {
    const KsColour stops[] = MAP_STOPS;
    const uint grey = (uint)(24 + 56 * share);
    if (is_dimmed)
        return KS_RGBA(grey, grey, grey + 6, 255);
    const uint third = (share > 1.0F / 3) + (share > 2.0F / 3);
    const KsColour from = third == 0 ? stops[0] : third == 1 ? stops[1] : stops[2];
    const KsColour to = third == 0 ? stops[1] : third == 1 ? stops[2] : stops[3];
    const uint weight = (uint)(256 * (3 * share - (float)third));
    const uint red_blue = (from & 0xFF00FF) * (256 - weight) + (to & 0xFF00FF) * weight;
    const uint green = (from & 0xFF00) * (256 - weight) + (to & 0xFF00) * weight;
    return (red_blue >> 8 & 0xFF00FF) | (green >> 8 & 0xFF00) | KS_RGBA(0, 0, 0, 255);
}

// A texel shows the mean of its cells, but a single bad or changed one is not averaged away.
kernel void paint(global Anything *canvas, KsTexels texels, global const Anything *data,
                  global const Anything *second, Cells cells) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x >= texels.width || y >= texels.height)
        return;
    const uint left = texels.left + x * texels.stride;
    const uint top = texels.top + y * texels.stride;
    float shares = 0;
    uint count = 0;
    bool changed = false;
    KsColour loud = 0;
    for (uint row = top; row < LESSER(top + texels.stride, cells.rows); row++) {
        for (uint column = left; column < LESSER(left + texels.stride, cells.columns); column++) {
            const ulong cell = cell_at(&cells, column, row);
            if (cell >= cells.count)
                break;
            const ulong index = cell * cells.components + cells.component;
            const float value = value_at(data, second, &cells, index);
            changed |= has_changed(data, second, &cells, index);
            if (is_finite(value))
                shares += share_of(value, &cells);
            else if (loud != NAN_COLOUR)
                loud = is_nan(value) ? NAN_COLOUR : INFINITY_COLOUR;
            count++;
        }
    }
    const bool is_dimmed = cells.use == SINCE_BEFORE && !changed;
    ((global KsColour *)canvas)[texels.first + y * texels.width + x] =
        loud || count == 0 ? loud : colour_of(shares / (float)count, is_dimmed);
}

// The first three components are red, green and blue.
kernel void paint_colours(global Anything *canvas, KsTexels texels, global const Anything *data,
                          Cells cells) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x >= texels.width || y >= texels.height)
        return;
    const ulong cell =
        cell_at(&cells, texels.left + x * texels.stride, texels.top + y * texels.stride);
    KsColour colour = KS_RGBA(0, 0, 0, 255);
    bool is_bad = false;
    for (uint part = 0; cell < cells.count && part < 3; part++) {
        const float value = value_at(data, data, &cells, cell * cells.components + part);
        is_bad |= !is_finite(value);
        colour |= is_bad ? 0 : (uint)(255 * share_of(value, &cells) + 0.5F) << 8 * part;
    }
    ((global KsColour *)canvas)[texels.first + y * texels.width + x] = is_bad ? NAN_COLOUR : colour;
}

// The first two components place a dot in a unit square, with y upwards.
kernel void place_dots(global Anything *canvas, uint first, uint count, global const Anything *data,
                       Cells cells, float thickness) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const float across = value_at(data, data, &cells, (ulong)i * cells.components);
    const float up = value_at(data, data, &cells, (ulong)i * cells.components + 1);
    const bool is_in_view =
        across >= cells.low && across <= cells.high && up >= cells.low && up <= cells.high;
    const float x = is_in_view ? share_of(across, &cells) : 0;
    const float y = is_in_view ? 1 - share_of(up, &cells) : 0;
    const KsMark mark = {x, y, x, y, thickness, is_in_view ? KS_RGBA(255, 199, 97, 200) : 0};
    ((global KsMark *)canvas)[first + i] = mark;
}

kernel void copy_bytes(global Anything *to, global const Anything *from, ulong size, uint run) {
    const ulong first = get_global_id(0) * (ulong)run;
    for (ulong i = first; i < LESSER(first + run, size); i++)
        to[i] = from[i];
}
