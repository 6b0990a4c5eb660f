// The part of sim.h that writes files.
#ifndef KERNELSCOPE_OUTPUTS_H
#define KERNELSCOPE_OUTPUTS_H

#include "kernelscope/inputs.h"

typedef struct {
    const char *extension; // With its dot.
    const char *help;
    void (*write)(KsRun *run); // At the end of the run.
    void (*row)(KsRun *run);   // Or for a CSV table that grows, after each step. See ks_cell().
} KsOutput;

// Adds a cell to the row. `row` is also called once beforehand, and then the names make the header.
void ks_cell(KsRun *run, double value, const char *name_format, ...) KS_PRINTF(3);

// Fills `row`, one run of the last dimension. `index` counts through all the other dimensions.
typedef void KsRowFunction(const void *source, size_t index, void *row);

// Each writes the output file a row at a time: a NumPy array, or a PNG of 8-bit greys.
void ks_save_array(KsRun *run, KsType type, KsShape shape, KsRowFunction *fill, const void *source);
void ks_save_greys(KsRun *run, size_t width, size_t height, KsRowFunction *fill,
                   const void *source);

// Or a whole buffer, as a NumPy array.
void ks_save_buffer(KsRun *run, const KsBuffer *buffer);

// Or a CSV table of doubles. `columns` ends with NULL.
void ks_save_table(KsRun *run, const char *const *columns, size_t rows, KsRowFunction *fill,
                   const void *source);

// Or points with classes, named as in `examples`, whose values are not used.
void ks_save_examples(KsRun *run, KsExamples examples, KsRowFunction *fill, const void *source);

// Or a picture, in the format that the output's extension names.
void ks_save_colours(KsRun *run, KsColours picture);

// Or text, a piece at a time.
void ks_print(KsRun *run, const char *format, ...) KS_PRINTF(2);

#endif
