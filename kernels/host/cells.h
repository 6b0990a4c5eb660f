// What the host and the kernels of heat_map.cl both know. Both sides compile this file.
#ifndef HOST_CELLS_H
#define HOST_CELLS_H

enum { KIND_BIT, KIND_SIGNED, KIND_UNSIGNED, KIND_FLOAT };
enum { ALONE, SINCE_BEFORE, AGAINST_REFERENCE }; // What the second buffer is for.
enum { BARS = 48 };

// The colour map of shaders/image.frag.
#define MAP_STOPS                                                                          \
    {                                                                                      \
        KS_RGBA(20, 32, 81, 255), KS_RGBA(107, 60, 134, 255), KS_RGBA(213, 111, 102, 255), \
            KS_RGBA(255, 199, 97, 255)                                                     \
    }
#define NAN_COLOUR KS_RGBA(0, 240, 255, 255)
#define INFINITY_COLOUR KS_RGBA(255, 255, 255, 255)

// Any buffer as a picture: rows of cells, each of which is a vector of elements.
typedef struct {
    uint64_t count; // Of cells. The last row may be short.
    uint32_t columns, rows;
    uint32_t plane_columns, plane_rows; // Planes lie side by side, and then in rows of those.
    uint32_t components, component;
    uint32_t kind, element_size;
    uint32_t row_bits, padded_row_bits;
    uint32_t use;
    float tolerance, min_size; // As in values_compare().
    float low, high;           // The ends of the colour map, as logarithms if `is_log`.
    uint32_t is_log;
} Cells;

// It is `count` or more where there is none.
static inline uint64_t cell_at(const Cells *cells, uint32_t column, uint32_t row) {
    const uint32_t width = cells->plane_columns;
    const uint32_t height = cells->plane_rows;
    if (width == cells->columns)
        return (uint64_t)row * width + column;
    const uint64_t plane = (uint64_t)(row / height) * (cells->columns / width) + column / width;
    return (plane * height + row % height) * width + column % width;
}

// What a work item has seen of its share of the cells. Against a reference run, values are
// differences, and NaN stands for one that is too large.
typedef struct {
    uint64_t first_bad;                 // An element, in any component, or all ones.
    uint64_t nans, infinities, changed; // Likewise.
    uint64_t finite;                    // This and the rest are of the chosen component.
    float least, most, min_positive;
    float mean;
} BufferStatistics;

#endif
