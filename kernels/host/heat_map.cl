// The kernels behind the inspector and the views of sketches. They reduce a buffer of any type and
// size to its statistics, a histogram, or the texels on screen, so that the buffer itself never has
// to be downloaded.
#include "host/cells.h"
#include "lib/layout.h"
#include "wide.h"

#define MAX_FLOAT 3.402823466e38F
#define MIN_NORMAL_FLOAT 1.175494351e-38F
#define INFINITE_BITS 0x7F800000U
#define NAN_BITS 0x7FC00000U

// These are macros because PoCL would call the built-in functions, at several times the cost.
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define ABS_OF(a) ((a) < 0 ? -(a) : (a))

static inline bool is_nan(float value) {
    return as_uint(value) << 1 > INFINITE_BITS << 1;
}

static inline bool is_finite(float value) {
    return as_uint(value) << 1 < INFINITE_BITS << 1;
}

// Returns the raw bits of one element, whatever its size.
static inline ulong bits_at(global const Untyped *data, const Cells *cells, ulong index) {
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

// Converts a double to a float through its bits, as not every device has doubles. A finite value
// stays finite.
static inline float from_double(ulong bits) {
    const int exponent = (int)(bits >> 52 & 0x7FF) - 1023;
    const uint fraction = (uint)(bits >> 29) & 0x7FFFFF;
    const uint size = exponent == 1024  ? (bits << 12 ? NAN_BITS : INFINITE_BITS)
                      : exponent > 127  ? INFINITE_BITS - 1
                      : exponent < -126 ? 0
                                        : (uint)(exponent + 127) << 23 | fraction;
    return as_float((uint)(bits >> 63) << 31 | size);
}

// Sign-extends a signed element to 64 bits.
static inline long sign_extended(ulong bits, const Cells *cells) {
    const uint unused_bits = cells->kind == KIND_SIGNED ? 64 - 8 * cells->element_size : 0;
    return (long)(bits << unused_bits) >> unused_bits;
}

static inline float number_of(ulong bits, const Cells *cells) {
    if (cells->kind == KIND_FLOAT)
        return cells->element_size == 4 ? as_float((uint)bits) : from_double(bits);
    return cells->kind == KIND_SIGNED ? (float)sign_extended(bits, cells) : (float)bits;
}

// Returns how far two elements differ, or NaN if that is too far. Integers must be equal.
static inline float difference(ulong a, ulong b, const Cells *cells) {
    if (cells->kind != KIND_FLOAT)
        return as_float(a == b ? 0 : NAN_BITS);
    const float first = number_of(a, cells);
    const float second = number_of(b, cells);
    const float size = MAX_OF(ABS_OF(first), ABS_OF(second));
    // Two doubles may convert to the same float. Their distance in units in the last place (ULPs)
    // then gives the difference.
    const float ulps = (float)(a > b ? a - b : b - a);
    const float gap = first != second ? ABS_OF(first - second)
                      : a == b        ? 0
                                      : size * ulps * 1.6e-16F;
    const bool passes = is_finite(gap) && gap <= cells->tolerance * MAX_OF(size, cells->min_size);
    return passes ? gap : as_float(NAN_BITS);
}

static inline float value_at(global const Untyped *data, global const Untyped *second,
                             const Cells *cells, ulong index) {
    const ulong bits = bits_at(data, cells, index);
    return cells->use == SECOND_IS_REFERENCE
               ? difference(bits, bits_at(second, cells, index), cells)
               : number_of(bits, cells);
}

static inline bool has_changed(global const Untyped *data, global const Untyped *second,
                               const Cells *cells, ulong index) {
    return cells->use == SECOND_IS_PREVIOUS &&
           bits_at(data, cells, index) != bits_at(second, cells, index);
}

// Returns a value's position along the colour map, from 0 to 1.
static inline float map_position(float value, const Cells *cells) {
    const float scaled = cells->is_log ? log(MAX_OF(ABS_OF(value), MIN_NORMAL_FLOAT)) : value;
    const float half_span = cells->high / 2 - cells->low / 2; // The full span may overflow.
    const float position = half_span > 0 ? (scaled / 2 - cells->low / 2) / half_span : 0;
    return position > 0 ? MIN_OF(position, 1) : 0;
}

// Returns the cell that a work item reads in iteration `i`. On a CPU the stride is 1, so each item
// reads consecutive cells, which suits the cache. On a GPU it is the number of items, so
// neighbouring items read neighbouring cells, and their reads coalesce.
static inline ulong cell_of(ulong item, uint i, uint cells_per_item, uint stride) {
    return stride == 1 ? item * cells_per_item + i : item + (ulong)i * stride;
}

// Each work item writes the statistics of its own cells, and the host combines them. An item's
// `mean` adds up its values divided by `cells_per_item`, as a plain sum could overflow.
kernel void statistics(global BufferStatistics *partial_statistics, global const Untyped *data,
                       global const Untyped *second, Cells cells, uint items, uint cells_per_item,
                       uint stride) {
    const uint item = get_global_id(0);
    if (item >= items)
        return;
    BufferStatistics partial = {~(ulong)0, 0, 0, 0, 0, MAX_FLOAT, -MAX_FLOAT, MAX_FLOAT, 0};
    const float weight = 1.0F / (float)cells_per_item;
    for (uint i = 0; i < cells_per_item; i++) {
        const ulong cell = cell_of(item, i, cells_per_item, stride);
        for (uint component = 0; cell < cells.count && component < cells.components; component++) {
            const ulong index = cell * cells.components + component;
            const float value = value_at(data, second, &cells, index);
            partial.changed += has_changed(data, second, &cells, index);
            if (!is_finite(value)) {
                partial.first_bad = MIN_OF(partial.first_bad, index);
                partial.nans += is_nan(value);
                partial.infinities += !is_nan(value);
            } else if (component == cells.component) {
                partial.finite++;
                partial.minimum = MIN_OF(partial.minimum, value);
                partial.maximum = MAX_OF(partial.maximum, value);
                partial.min_positive =
                    MIN_OF(partial.min_positive, value != 0 ? ABS_OF(value) : MAX_FLOAT);
                partial.mean += weight * value;
            }
        }
    }
    partial_statistics[item] = partial;
}

// Each work item counts its cells in a private histogram, and then adds that to the global one, so
// that it calls add_wide() only once for each bin. A bin is a 64-bit counter in two words.
kernel void count_bars(global uint *bars, global const Untyped *data, Cells cells, uint items,
                       uint cells_per_item, uint stride) {
    const uint item = get_global_id(0);
    if (item >= items)
        return;
    uint private_bars[INSPECTOR_BINS] = {0};
    for (uint i = 0; i < cells_per_item; i++) {
        const ulong cell = cell_of(item, i, cells_per_item, stride);
        if (cell >= cells.count)
            break;
        const float value = value_at(data, data, &cells, cell * cells.components + cells.component);
        if (is_finite(value))
            private_bars[MIN_OF((uint)(map_position(value, &cells) * INSPECTOR_BINS),
                                (uint)INSPECTOR_BINS - 1)]++;
    }
    for (size_t bar = 0; bar < INSPECTOR_BINS; bar++)
        if (private_bars[bar] > 0)
            add_wide(&bars[2 * bar], private_bars[bar]);
}

// Interpolates the colour map. A dimmed cell, which the last launch did not change, is grey.
static inline KsColour colour_of(float position, bool is_dimmed) {
    const KsColour stops[] = MAP_STOPS;
    const uint grey = (uint)(24 + 56 * position);
    if (is_dimmed)
        return KS_RGBA(grey, grey, grey + 6, 255);
    const uint segment = (position > 1.0F / 3) + (position > 2.0F / 3);
    const KsColour from = segment == 0 ? stops[0] : segment == 1 ? stops[1] : stops[2];
    const KsColour to = segment == 0 ? stops[1] : segment == 1 ? stops[2] : stops[3];
    const uint weight = (uint)(256 * (3 * position - (float)segment));
    const uint red_blue = (from & 0xFF00FF) * (256 - weight) + (to & 0xFF00FF) * weight;
    const uint green = (from & 0xFF00) * (256 - weight) + (to & 0xFF00) * weight;
    return (red_blue >> 8 & 0xFF00FF) | (green >> 8 & 0xFF00) | KS_RGBA(0, 0, 0, 255);
}

// Draws the heat map. A texel shows the mean of its cells, but a single cell that is NaN, infinite
// or changed is not averaged away.
kernel void paint(global Untyped *canvas, KsTexels texels, global const Untyped *data,
                  global const Untyped *second, Cells cells) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x >= texels.width || y >= texels.height)
        return;
    const uint left = texels.left + x * texels.stride;
    const uint top = texels.top + y * texels.stride;
    float position_sum = 0;
    uint count = 0;
    bool changed = false;
    KsColour bad_colour = 0;
    for (uint row = top; row < MIN_OF(top + texels.stride, cells.rows); row++) {
        for (uint column = left; column < MIN_OF(left + texels.stride, cells.columns); column++) {
            const ulong cell = cell_at(&cells, column, row);
            if (cell >= cells.count)
                break;
            const ulong index = cell * cells.components + cells.component;
            const float value = value_at(data, second, &cells, index);
            changed |= has_changed(data, second, &cells, index);
            if (is_finite(value))
                position_sum += map_position(value, &cells);
            else if (bad_colour != NAN_COLOUR)
                bad_colour = is_nan(value) ? NAN_COLOUR : INFINITY_COLOUR;
            count++;
        }
    }
    const bool is_dimmed = cells.use == SECOND_IS_PREVIOUS && !changed;
    ((global KsColour *)canvas)[texels.first + y * texels.width + x] =
        bad_colour || count == 0 ? bad_colour : colour_of(position_sum / (float)count, is_dimmed);
}

// Draws each cell in the colour that three components, from `cells.component` on, give as red,
// green and blue.
kernel void paint_colours(global Untyped *canvas, KsTexels texels, global const Untyped *data,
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
        const float value =
            value_at(data, data, &cells, cell * cells.components + cells.component + part);
        is_bad |= !is_finite(value);
        colour |= is_bad ? 0 : (uint)(255 * map_position(value, &cells) + 0.5F) << 8 * part;
    }
    ((global KsColour *)canvas)[texels.first + y * texels.width + x] = is_bad ? NAN_COLOUR : colour;
}

// Makes a dot for each cell. Two components, from `cells.component` on, place it in the unit
// square, with y upwards.
kernel void place_dots(global Untyped *canvas, uint first, uint count, global const Untyped *data,
                       Cells cells, float thickness) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const ulong index = (ulong)i * cells.components + cells.component;
    const float across = value_at(data, data, &cells, index);
    const float up = value_at(data, data, &cells, index + 1);
    const bool is_in_view =
        across >= cells.low && across <= cells.high && up >= cells.low && up <= cells.high;
    const float x = is_in_view ? map_position(across, &cells) : 0;
    const float y = is_in_view ? 1 - map_position(up, &cells) : 0;
    const KsMark mark = {x, y, x, y, thickness, is_in_view ? KS_RGBA(255, 199, 97, 200) : 0};
    ((global KsMark *)canvas)[first + i] = mark;
}

kernel void copy_bytes(global Untyped *to, global const Untyped *from, ulong size,
                       uint bytes_per_item) {
    const ulong first = get_global_id(0) * (ulong)bytes_per_item;
    for (ulong i = first; i < MIN_OF(first + bytes_per_item, size); i++)
        to[i] = from[i];
}
