// Reduction, scan and compaction, on any device.
//
// A thread takes one chunk of consecutive elements. `reduce_chunks` turns each chunk into one
// number, and repeating that reduces the whole array. A scan does the same, and then goes back
// down: once the chunks' sums have been scanned, each chunk knows what lies before it. The order of
// the additions is fixed, so floats give the same bits on every run and every device.
#include "real.h"

#include "lib/number.h"

// The arrays have rows of `columns` elements, and each column is reduced by itself.
kernel void reduce_chunks(global Untyped *results, Span to, global const Untyped *values, Span from,
                          uint columns, uint operation) {
    const size_t index = get_global_id(0);
    if (index >= (size_t)to.length * columns)
        return;
    const uint column = (uint)index % columns;
    const uint first = (uint)index / columns * CHUNK;
    const uint end = min(first + CHUNK, from.length);
    Number result = {0, 0};
    for (uint row = first; row < end; row++) {
        const Number next = load_number(values, from, (size_t)row * columns + column);
        if (operation == REDUCE_SUM)
            result = add_numbers(result, next);
        else if (operation == REDUCE_COUNT_NONZERO)
            result.bits += is_nonzero(next);
        else if (row == first || result.value != result.value || // Any number replaces a NaN.
                 (operation == REDUCE_MIN ? is_less(next, result, from.element)
                                          : is_less(result, next, from.element)))
            result = next;
    }
    store_number(results, to, index, result);
}

// Writes the sum of all that comes before each element, and after those the total. `starts` has
// that sum for the first element of each chunk. `sums` may be the same array as `values`.
kernel void scan_chunks(global Untyped *sums, Span to, global const Untyped *values, Span from,
                        global const Untyped *chunk_starts, Span starts) {
    const uint chunk = get_global_id(0);
    if (chunk > from.length / CHUNK)
        return;
    Number sum = {0, 0};
    if (chunk > 0)
        sum = load_number(chunk_starts, starts, chunk);
    const uint end = min((chunk + 1) * CHUNK, from.length);
    for (uint i = chunk * CHUNK; i < end; i++) {
        const Number next = load_number(values, from, i);
        store_number(sums, to, i, sum);
        sum = add_numbers(sum, next);
    }
    if (chunk == from.length / CHUNK)
        store_number(sums, to, from.length, sum);
}

// Lists the indices of the nonzero flags. `starts` has how many come before each chunk.
kernel void compact_chunks(global uint *indices, global uint *total, global const Untyped *flags,
                           Span from, global const Untyped *chunk_starts, Span starts) {
    const uint chunk = get_global_id(0);
    if (chunk > from.length / CHUNK)
        return;
    uint listed = chunk > 0 ? (uint)load_number(chunk_starts, starts, chunk).bits : 0;
    const uint end = min((chunk + 1) * CHUNK, from.length);
    for (uint i = chunk * CHUNK; i < end; i++)
        if (is_nonzero(load_number(flags, from, i)))
            indices[listed++] = i;
    if (chunk == from.length / CHUNK)
        *total = listed;
}
