// The part of sim.h that reads files and videos.
#ifndef KERNELSCOPE_INPUTS_H
#define KERNELSCOPE_INPUTS_H

#include "kernelscope/buffers.h"

// The INPUT file. `read` turns it into a matrix, which the host keeps, also in checkpoints.

typedef struct {
    size_t rows, columns;
    const double *values; // Row by row.
} KsMatrix;

// The file's bytes. Only for `read` or `read_file`, like the next two.
const uint8_t *ks_input_bytes(KsRun *run, size_t *size);

// Reads the file as CSV, however it was saved. `columns` ends with NULL. `lines` gets each row's
// line in the file. Both are valid until the callback returns. After a refusal, there are no rows.
KsMatrix ks_input_table(KsRun *run, const char *const *columns, size_t most_rows,
                        const size_t **lines);

// Returns zeros to fill in.
double *ks_keep_input(KsRun *run, size_t rows, size_t columns);

// What `read` kept. It has no rows if there was no file.
KsMatrix ks_input(const KsRun *run);

// Or a sim with a `sample_still` takes any picture, in greys. The host keeps it likewise.

enum { KS_MOST_GREYS = 250000000 };

typedef struct {
    uint32_t width, height; // 0 if there was no file.
    const uint16_t *values; // Row by row, in the file's own units.
} KsGreys;

KsGreys ks_input_greys(const KsRun *run);
KsGreys ks_sample_greys(const KsRun *run);

// Or in colour, if it says so with `still_in_colour`.

enum { KS_MOST_COLOURS = 60000000 };

typedef struct {
    uint32_t width, height; // 0 if there was no file.
    const KsColour *values; // Row by row. The colours are not multiplied by their opacity.
} KsColours;

KsColours ks_input_colours(const KsRun *run);
KsColours ks_sample_colours(const KsRun *run);

// Or a sim with `sample_examples` takes a table of points with classes.

enum {
    KS_MOST_EXAMPLES = 1 << 20,
    KS_MOST_DIMENSIONS = 1024,
    KS_MOST_COORDINATES = 1 << 26, // Of all the points together.
    KS_MOST_CLASSES = 256,
};

typedef struct {
    size_t rows, dimensions, classes; // 0 if there was no file.
    const double *values; // In each row, finite coordinates and then a class from 0, or -1.
    const char *const *class_names;
    const char *const *columns; // The names of a row's values, or NULL. Both end with NULL.
} KsExamples;

KsExamples ks_input_examples(const KsRun *run);
KsExamples ks_sample_examples(const KsRun *run);

// What --load has given a state buffer to start with, or NULL. It has the buffer's type and shape.
const void *ks_loaded(const KsRun *run, const KsBuffer *buffer);

// Other files: one that a parameter names, and those that are built into the program.

typedef struct {
    const char *name;
    const uint8_t *bytes;
    size_t size; // 0 if there is no such file.
} KsFile;

// For `read_file`. Returns zeros to fill in, which the host keeps, also in checkpoints.
uint8_t *ks_keep_file(KsRun *run, size_t size);
KsFile ks_param_file(const KsRun *run);

KsFile ks_asset(const char *path); // Below assets/.

// A sim that `plays_video` takes a video, a still or a camera as its INPUT, and has a sample
// without one. Each step takes a frame, and the first step takes the one that the sim opened on.

typedef struct {
    uint32_t width, height;
    double pixel_aspect; // A pixel's width over its height, on screen.
    bool is_sample;
    bool is_live;  // It cannot go back.
    int64_t frame; // The one in ks_pixels, counted from 0. It is 0 in `layout`, like the time.
    double time;   // Seconds after frame 0.
} KsVideo;

KsVideo ks_video(const KsRun *run);

// The frame as [y, x], each pixel a KsColour whose opacity means nothing. The sim lists it among
// its buffers, and the host shapes and fills it.
extern const KsBuffer ks_pixels;

#endif
