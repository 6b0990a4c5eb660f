// The part of sim.h that writes the files which --output asks for. An output's `write` calls one of
// the ks_save_ functions or ks_print(), and an output's `row` calls ks_cell().
#ifndef KERNELSCOPE_OUTPUTS_H
#define KERNELSCOPE_OUTPUTS_H

#include "kernelscope/inputs.h"

// One kind of output file. It has either `write` or `row`.
typedef struct {
    const char *extension; // With its dot.
    const char *help;
    void (*write)(KsRun *run); // Writes the whole file, at the end of the run.
    void (*row)(KsRun *run);   // Adds a row to a CSV table, after each step. See ks_cell().
} KsOutput;

// Adds a cell to the current row. A value that is not finite leaves the cell empty. The host also
// calls `row` once before the first step, and then the cells' names make the header.
void ks_cell(KsRun *run, double value, const char *name_format, ...) KS_PRINTF(3);

// Fills `row` with one row of an array, that is, all of its last dimension. `index` counts through
// the other dimensions together. `source` is whatever the sim passed to the ks_save_ function.
typedef void KsRowFunction(const void *source, size_t index, void *row);

// Writes a NumPy array, calling `fill` for each row.
void ks_save_array(KsRun *run, KsType type, KsShape shape, KsRowFunction *fill, const void *source);

// Writes a PNG of 8-bit greys, calling `fill` for each row.
void ks_save_greys(KsRun *run, size_t width, size_t height, KsRowFunction *fill,
                   const void *source);

// Writes a whole buffer as a NumPy array.
void ks_save_buffer(KsRun *run, const KsBuffer *buffer);

// Writes a CSV table of doubles, calling `fill` for each row. `columns` ends with NULL.
void ks_save_table(KsRun *run, const char *const *columns, size_t rows, KsRowFunction *fill,
                   const void *source);

// Writes a dataset, calling `fill` for each point. `examples` gives the sizes and the names of the
// columns and classes, and its `values` are not used.
void ks_save_examples(KsRun *run, KsExamples examples, KsRowFunction *fill, const void *source);

// Writes an image, in the format that the output's extension names. While the sim uses a colour
// INPUT, the image is taken to have that file's ICC profile.
void ks_save_colours(KsRun *run, KsColours picture);

// The same, with 16 bits in each channel if the format can hold them.
void ks_save_deep_colours(KsRun *run, KsDeepColours picture);

// Appends text to the output file.
void ks_print(KsRun *run, const char *format, ...) KS_PRINTF(2);

#endif
