// The part of sim.h that reads files and videos. A sim takes at most one kind of INPUT file: one
// that it parses itself, a grey image, a colour image, a dataset or a video. The host keeps what
// was read, and saves it in checkpoints, except for a video.
#ifndef KERNELSCOPE_INPUTS_H
#define KERNELSCOPE_INPUTS_H

#include "kernelscope/buffers.h"

// A file that the sim parses itself. Its `read` callback turns the file into a matrix.

typedef struct {
    size_t rows, columns;
    const double *values; // Row by row.
} KsMatrix;

// Returns the file's bytes, and sets `size`. Only `read` and `read_file` may call this.
const uint8_t *ks_input_bytes(KsRun *run, size_t *size);

// Parses the file as CSV, in any common dialect, and returns the columns that `columns` names. That
// list ends with NULL, and "mass|m" in it takes either name. `lines` is set to each row's line
// number in the file. The matrix and the line numbers are valid until the callback returns. If the
// file is refused, the matrix has no rows. Only `read` and `read_file` may call this.
KsMatrix ks_input_table(KsRun *run, const char *const *columns, size_t max_rows,
                        const size_t **lines);

// Returns the header's cell for one of those columns, such as "x (AU)". It is "" without a header.
const char *ks_input_heading(KsRun *run, size_t column);

// Returns a matrix of zeros for `read` to fill in. The host owns it, and keeps it as the input.
double *ks_keep_input(KsRun *run, size_t rows, size_t columns);

// Returns the matrix that `read` kept. It has no rows if there was no file.
KsMatrix ks_input(const KsRun *run);

// A grey image. A sim with a `sample_still` takes any image file, which the host converts to greys.

enum { KS_MOST_GREYS = 250000000 };

typedef struct {
    uint32_t width, height; // 0 if there was no file.
    const uint16_t *values; // Row by row. They are the file's own values if those fit: see KsUnits.
} KsGreys;

// ks_input_greys() returns the user's image, and ks_sample_greys() the sim's built-in one.
KsGreys ks_input_greys(const KsRun *run);
KsGreys ks_sample_greys(const KsRun *run);

// Floats, and integers that are negative or over 65,535, are shifted or scaled to fit. A grey then
// stands for offset + scale * grey in the file's own units.
typedef struct {
    double offset, scale;
} KsUnits;

// Returns the units of ks_input_greys().
KsUnits ks_input_units(const KsRun *run);

// A colour image, for a sim with a `sample_still` that also sets `still_in_colour`.

enum { KS_MOST_COLOURS = 60000000 };

typedef struct {
    uint32_t width, height; // 0 if there was no file.
    const KsColour *values; // Row by row. The colours are not multiplied by their opacity.
} KsColours;

// ks_input_colours() returns the user's image, and ks_sample_colours() the sim's built-in one.
KsColours ks_input_colours(const KsRun *run);
KsColours ks_sample_colours(const KsRun *run);

// The same with 16 bits in each channel. Red is in a value's lowest 16 bits, and opacity in its
// highest.
typedef struct {
    uint32_t width, height;
    const uint64_t *values;
} KsDeepColours;

// Returns the user's image if its file has more than 8 bits, and otherwise an empty one.
KsDeepColours ks_input_deep_colours(const KsRun *run);

// A dataset. A sim with `sample_examples` takes a table of points, each labelled with a class.

enum {
    KS_MOST_EXAMPLES = 1 << 20,
    KS_MOST_DIMENSIONS = 1024,
    KS_MOST_COORDINATES = 1 << 26, // The limit for all the points together.
    KS_MOST_CLASSES = 256,
};

typedef struct {
    size_t rows, dimensions, classes; // 0 if there was no file.
    // Row by row. A row has a point's coordinates, which are finite, and then its class, counted
    // from 0. A point without a class has -1.
    const double *values;
    const char *const *class_names; // Ends with NULL.
    const char *const *columns; // The names of a row's values, ending with NULL. NULL if unnamed.
} KsExamples;

// ks_input_examples() returns the user's dataset, and ks_sample_examples() the sim's built-in one.
KsExamples ks_input_examples(const KsRun *run);
KsExamples ks_sample_examples(const KsRun *run);

// Returns the initial contents that --load has given a state buffer, or NULL if it has given none.
// They have the buffer's type and shape.
const void *ks_loaded(const KsRun *run, const KsBuffer *buffer);

// Other files: one that a parameter names, and those that are built into the program.

typedef struct {
    const char *name;
    const uint8_t *bytes;
    size_t size; // 0 if there is no such file.
} KsFile;

// Returns `size` zero bytes for `read_file` to fill in. The host owns them, and saves them in
// checkpoints.
uint8_t *ks_keep_file(KsRun *run, size_t size);

// Returns what `read_file` kept of the file that a parameter names.
KsFile ks_param_file(const KsRun *run);

// Returns a file that is built into the program. `path` is relative to assets/.
KsFile ks_asset(const char *path);

// A video. A sim that sets `plays_video` takes a video, a still image or a camera as its INPUT, and
// plays a built-in sample if there is none. Each step gets one frame, and the first step gets the
// frame that the sim opened on.

typedef struct {
    uint32_t width, height;
    double pixel_aspect; // A pixel's width over its height, on screen.
    bool is_sample;
    bool is_live;  // The source cannot seek, as it is a camera or a pipe.
    int64_t frame; // The frame in ks_pixels, counted from 0. In `layout`, it and `time` are 0.
    double time;   // Seconds after frame 0.
} KsVideo;

KsVideo ks_video(const KsRun *run);

// The current frame, indexed as [y, x]. Each pixel is a KsColour whose opacity is undefined. The
// sim lists this among its buffers, and the host shapes and fills it.
extern const KsBuffer ks_pixels;

#endif
