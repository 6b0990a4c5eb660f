// The types that the host shares with the kernels of heat_map.cl. Both sides compile this file.
#ifndef HOST_CELLS_H
#define HOST_CELLS_H

enum { KIND_BIT, KIND_SIGNED, KIND_UNSIGNED, KIND_FLOAT }; // The values of Cells.kind.

// The values of Cells.use, which says what the second buffer holds: nothing, the first buffer's
// earlier contents, or the reference run's copy of the buffer.
enum { SECOND_UNUSED, SECOND_IS_PREVIOUS, SECOND_IS_REFERENCE };
enum { INSPECTOR_BINS = 48 }; // The number of bins in the histogram.

// The evenly spaced colours of the colour map, which must match shaders/image.frag.
#define MAP_STOPS                                                                          \
    {                                                                                      \
        KS_RGBA(20, 32, 81, 255), KS_RGBA(107, 60, 134, 255), KS_RGBA(213, 111, 102, 255), \
            KS_RGBA(255, 199, 97, 255)                                                     \
    }
#define NAN_COLOUR KS_RGBA(0, 240, 255, 255)
#define INFINITY_COLOUR KS_RGBA(255, 255, 255, 255)

// The layout of any buffer as a picture: rows of cells, each of which is a vector of elements. A
// buffer with more than two dimensions is a series of 2D planes.
typedef struct {
    uint64_t count;                     // The number of cells. The last row may be short.
    uint32_t columns, rows;             // The size of the whole picture, in cells.
    uint32_t plane_columns, plane_rows; // The size of one plane. Planes are tiled row by row.
    uint32_t components, component;     // The elements in a cell, and which of them is shown.
    uint32_t kind, element_size;
    // For KIND_BIT: a row's length without and with its padding.
    uint32_t row_bits, padded_row_bits;
    uint32_t use;
    float tolerance, min_size; // As in values_compare().
    float low, high;           // The ends of the colour map, as logarithms if `is_log`.
    uint32_t is_log;
} Cells;

// Returns the index of the cell at a column and row, or `count` or more if there is none.
static inline uint64_t cell_at(const Cells *cells, uint32_t column, uint32_t row) {
    const uint32_t width = cells->plane_columns;
    const uint32_t height = cells->plane_rows;
    if (width == cells->columns)
        return (uint64_t)row * width + column;
    const uint64_t plane = (uint64_t)(row / height) * (cells->columns / width) + column / width;
    return (plane * height + row % height) * width + column % width;
}

// Statistics of a buffer, or of one work item's part of it. In a comparison with a reference run,
// the values are differences, and NaN stands for a difference beyond the tolerance.
typedef struct {
    // These fields cover every component. `first_bad` is the index of the first element that is not
    // finite, or all ones if there is none.
    uint64_t first_bad;
    uint64_t nans, infinities, changed;
    // These fields cover the finite values of the shown component. `min_positive` is the smallest
    // magnitude above zero.
    uint64_t finite;
    float minimum, maximum, min_positive;
    float mean;
} BufferStatistics;

#endif
