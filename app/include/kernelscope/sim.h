// All that a sim sees of Kernelscope.
//
// A sim declares its parameters, buffers, observables, kernels and presets in a KsSim, and the host
// owns them. The sim keeps nothing of its own: each callback gets a KsRun, reads what it needs from
// it and queues work on it. No call here returns an error. The first fault is kept in the run,
// later calls do nothing, and the host reports it when the callback returns.
#ifndef KERNELSCOPE_SIM_H
#define KERNELSCOPE_SIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernelscope/program.h"

typedef struct KsRun KsRun;

#define KS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KS_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// What a choice or a rung needs: of the device, or that an INPUT file was given.
enum {
    KS_NEEDS_GROUPS = 1,
    KS_NEEDS_DOUBLES = 2,
    KS_NEEDS_CUDA = 4,
    KS_NEEDS_INPUT = 8,
    KS_NEEDS_COMPILER = 16,
    KS_NEEDS_TENSOR_CORES = 32 // NVIDIA's, from sm_80 on.
};

// Parameters live in a plain struct of the sim's, which a table of KsParam describes.

typedef enum { KS_PARAM_REAL, KS_PARAM_INT, KS_PARAM_CHOICE, KS_PARAM_BOX } KsParamKind;

typedef struct {
    const char *name;
    const char *help;
    KsParamKind kind; // In the struct, a real is a double, a box a KsBox, and the others ints.
    size_t offset;
    double initial;
    double min, max;
    double step;                // What an arrow key adds. 0: the keys double and halve instead.
    const char *const *choices; // Ends with NULL.
    unsigned last_needs;        // KS_NEEDS_ flags, without which the last choice is not offered.
    bool is_long;               // It is an int64_t. KS_INT sees to this.
    bool is_group_size; // A device that cannot run the kernels in groups so large refuses it.
    bool even;          // Odd values are refused.
    bool restarts;      // A change starts the sim again from step 0.
    bool cosmetic;      // A change alters no result, so averages carry on.
    bool rescales;      // After a change, the plots drop their past, which would dwarf the present.
    bool of_input; // It points into the input. A new one resets it, and a video's outlasts presets.
    bool picks_input;   // A change in mid-run counts as a new input.
    bool shapes_output; // It cannot change while an output is being written row by row.
    bool (*applies)(const void *params); // The panel hides the row when false. NULL: always shown.
    // A default in place of `initial`, from the device, the input or the parameters that restart.
    // It is followed until the user sets a value, or if the parameter restarts, until the sim has
    // started. While the parameter does not apply, it is always the value.
    double (*automatic)(KsRun *run);
    // For one choice of a sim's, which restarts. A value that is none of the choices names a file,
    // which this reads, and the last choice then stands for it. See ks_param_file().
    void (*read_file)(KsRun *run);
} KsParam;

#define KS_PARAM(kind_, type, field, initial_, ...)                                              \
    {                                                                                            \
        .name = #field, .kind = (kind_), .offset = offsetof(type, field), .initial = (initial_), \
        .is_long = KS_TYPE_OF(((type *)0)->field) == KS_I64, __VA_ARGS__                         \
    }
#define KS_REAL(...) KS_PARAM(KS_PARAM_REAL, __VA_ARGS__)
#define KS_INT(...) KS_PARAM(KS_PARAM_INT, __VA_ARGS__)
#define KS_CHOICE(...) KS_PARAM(KS_PARAM_CHOICE, __VA_ARGS__)
#define KS_BOX(type, field, ...) KS_PARAM(KS_PARAM_BOX, type, field, 0, __VA_ARGS__)
#define KS_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    const char *name;
    const char *help;
    const char *settings; // "NAME=VALUE NAME=VALUE". All other parameters take their defaults.
    double speed;         // Steps a frame.
} KsPreset;

const void *ks_params(const KsRun *run);

// The number of steps done since the start.
uint64_t ks_step(const KsRun *run);

// About what the device can do, for `automatic`. A laptop has hundreds, and an H100 50,000.
double ks_nominal_gflops(const KsRun *run);

// For `automatic`: there is a window, so work may be cut into steps that are worth seeing.
bool ks_is_watched(const KsRun *run);

// About how many work items a GPU computes at once, for sizing grids. 0 on a CPU.
uint32_t ks_lanes(const KsRun *run);

// Tells the user of something that the sim has worked round.
void ks_warn(KsRun *run, const char *format, ...) KS_PRINTF(2);

// Rejects the parameters or the input, with a message that names the cause and the remedy.
void ks_refuse(KsRun *run, const char *format, ...) KS_PRINTF(2);

// For `observe`, when the results have become nonsense. The window pauses and shows the message,
// which says what to change. A run without one ends with a failure.
void ks_halt(KsRun *run, const char *format, ...) KS_PRINTF(2);

// For `observe`, in a sim that `finishes`, while further steps would change nothing. The window
// rests until the user interferes, and a run without one ends.
void ks_finish(KsRun *run);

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

// Buffers hold all of a sim's data. Each is known by the address of its KsBuffer.

typedef enum {
    KS_BITS, // Lowest bit first. Each row is padded with zeros to a multiple of KS_BIT_ROW_UNIT.
    KS_I8,
    KS_U8,
    KS_I16,
    KS_U16,
    KS_I32,
    KS_U32,
    KS_I64,
    KS_U64,
    KS_F32,
    KS_F64,
    KS_STRUCT, // These two describe kernel arguments only.
    KS_BUFFER,
} KsType;

enum { KS_BIT_ROW_UNIT = 128, KS_MAX_RANK = 4 };

typedef enum {
    KS_STATE,      // On the device. Saved in checkpoints.
    KS_INPUT,      // On the device. Follows from the rest, and is filled again after a checkpoint.
    KS_SCRATCH,    // On the device. Means nothing between steps.
    KS_RESULT,     // Zeroed before each step or measurement, and read back after it.
    KS_HOST_STATE, // On the host. Saved in checkpoints.
    KS_AVERAGE,    // Host state that is zeroed when a parameter changes or the user interferes.
} KsRole;

typedef struct {
    const char *name;
    const char *help;
    KsType type;
    KsRole role;
    bool is_raw;       // It may hold other types, so checks take it as bytes.
    bool is_unordered; // Threads append to it in any order, so checks do not compare it.
} KsBuffer;

// The last dimension runs fastest, as in C and NumPy.
typedef struct {
    size_t rank;
    size_t size[KS_MAX_RANK];
} KsShape;

#define KS_SHAPE(...) ((KsShape){KS_COUNT(((size_t[]){__VA_ARGS__})), {__VA_ARGS__}})

// Gives a buffer its shape. Only for `layout`, which must shape every buffer. Buffers start as
// zeros.
void ks_shape(KsRun *run, const KsBuffer *buffer, KsShape shape);

// The host's copy of a result, of host state or of an average. Valid until the callback returns.
void *ks_host(KsRun *run, const KsBuffer *buffer);

// Queues an upload of the whole buffer, and returns zeroed memory to put the new contents in.
void *ks_write(KsRun *run, const KsBuffer *buffer);

// The same without a copy, for memory that outlasts the run, such as that of KsGreys.
void ks_upload(KsRun *run, const KsBuffer *buffer, const void *contents);

// Queues the zeroing of a buffer, or the exchange of two that have the same type and shape.
void ks_clear(KsRun *run, const KsBuffer *buffer);
void ks_swap(KsRun *run, const KsBuffer *a, const KsBuffer *b);

// Downloads a buffer, until the callback returns. NULL after a fault. It waits for the device, so
// steps use results instead. What `draw`, `plot`, `drag` or an output has queued is done first, and
// `draw` must not have added a layer yet.
const void *ks_read(KsRun *run, const KsBuffer *buffer);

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

// Kernels. A sim offers a ladder of them over the same state, from `plain` upwards.

typedef struct {
    const KsProgram *program;
    const char *name;
} KsKernel;

typedef struct {
    const char *name;
    const char *help;
    const KsProgram *program;
    unsigned needs;                     // KS_NEEDS_ flags. The first rung has none.
    const char *same_as;                // An earlier rung that gives the same results, or NULL.
    uint32_t group_size;                // If its kernels must have groups of just this size.
    bool (*suits)(const void *params);  // Where false, the best rung is a lower one. NULL: always.
    bool (*can_do)(const void *params); // Likewise, but it falls back even if it was chosen.
    bool draws_otherwise; // Its random numbers are not the first rung's, so they do not compare.
    double tolerance;     // In place of the sim's, if it rounds more coarsely than the others.
} KsRung;

// The place in the ladder of the rung that is running.
size_t ks_rung(const KsRun *run);

// Unused dimensions may be left 0. The host rounds `size` up to whole groups, so kernels check
// their bounds. It cuts down a group that is too large for the device, and may cut the launch into
// slices.
typedef struct {
    uint32_t size[3];
    uint32_t group[3];
    uint32_t
        effort; // The turns of an item's loop, if that grows with the problem. It sizes slices.
    uint32_t shared_bytes;  // For `extern __shared__`, in CUDA C.
    bool groups_stay_whole; // Each runs on one core. Otherwise `cpu` shares out single items.
    uint32_t timer;         // From 1 to KS_TIMERS, for ks_seconds(). 0: none.
} KsGrid;

enum { KS_TIMERS = 16 };

// What the device spent on the last step's launches with that timer. 0 before the first step.
double ks_seconds(const KsRun *run, uint32_t timer);

// For working out grids.
static inline uint32_t ks_divide_up(uint32_t count, uint32_t unit) {
    return (count + unit - 1) / unit;
}

static inline uint32_t ks_least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

typedef struct {
    KsType type;
    size_t size;
    const void *value;
} KsArgument;

// Queues a kernel. Each argument is a number, a struct or a `const KsBuffer *`. They are copied,
// and checked against the kernel's signature.
#define KS_LAUNCH(run, kernel, grid, ...)                                          \
    ks_launch((run), (kernel), (grid), (const KsArgument[]){KS_EACH(__VA_ARGS__)}, \
              KS_LENGTH(__VA_ARGS__))

void ks_launch(KsRun *run, const KsKernel *kernel, KsGrid grid, const KsArgument *arguments,
               size_t count);

// A supply of random numbers that depends only on the seed, the step, and how many supplies this
// callback has taken before.
KsRandom ks_random_key(KsRun *run);

// Observables are the numbers that a sim reports after each step.

// Which steps a value tells of. A sweep averages the first kind, and takes the last of the others.
typedef enum {
    KS_NOW,
    KS_RUNNING_MEAN, // It is worked out from the KS_AVERAGE buffers, and settles as they fill.
    KS_SO_FAR,       // A total, or anything else that goes on changing with the number of steps.
} KsSpan;

typedef struct {
    const char *name;
    const char *help;
    const char *symbol; // Its short name in the panel. NULL keeps it out of the panel.
    bool scientific;    // The panel shows its order of magnitude, however small.
    bool whole;         // It shows no decimals.
    bool in_full;       // It takes a line of the panel, for all the digits that matter.
    KsSpan span;
} KsObservable;

// One value for each KsObservable, for `observe` to fill. NaN means that it has no value now.
double *ks_observables(KsRun *run);

// For `observe`: the rate of the step just taken, in the sim's unit. NaN before the first.
double ks_rate(KsRun *run);

// Pictures are drawn in the sim's own world, where x runs right and y runs down.

typedef struct {
    double x, y;
} KsPoint;

typedef struct {
    double x, y, width, height;
} KsRect;

// A texel's byte picks its colour from a map that runs from dark blue to gold.
typedef struct {
    KsRect place;
    uint32_t columns, rows; // Its cells, however many.
    bool periodic;          // Dimmed copies fill the window around it.
    bool in_colour;         // Each texel is a KsColour instead.
} KsImage;

// The bytes behind the layers of the frame being drawn.
extern const KsBuffer ks_canvas;

// States the extent of the world, before anything is drawn in it.
void ks_world(KsRun *run, double width, double height);

// The part of the world that is on screen. It may reach beyond the world.
KsRect ks_view(const KsRun *run);

// Adds an image layer. The caller launches a kernel that fills the texels returned. Their number is
// bounded by the window, and is zero if the image is out of sight.
KsTexels ks_image(KsRun *run, KsImage image);

// Or makes the world a heat map of a buffer, with a unit for each value, and a list folded into
// rows. Returns its width and height.
KsPoint ks_heat_map(KsRun *run, const KsBuffer *buffer, double low, double high);

// Adds text with its top left corner at a point of the world.
void ks_label(KsRun *run, double x, double y, const char *format, ...) KS_PRINTF(4);

// Marks lie over the images. The first call adds a layer of KsMark, and the caller launches a
// kernel that fills `count` of them in the canvas, from the index returned. The others draw over
// those.
uint32_t ks_marks(KsRun *run, uint32_t count);
void ks_line(KsRun *run, KsPoint from, KsPoint to, double thickness, KsColour colour);
void ks_fill(KsRun *run, KsRect rect, KsColour colour);
void ks_outline(KsRun *run, KsRect rect, double thickness, KsColour colour);

typedef enum { KS_NOTE, KS_TAG, KS_ALERT } KsTone; // Faint; on a card; large and loud on a card.

// Adds text that is level with a point. `anchor` is the part of it there: 0 left, 1 right.
void ks_text(KsRun *run, KsPoint at, double anchor, KsTone tone, const char *format, ...)
    KS_PRINTF(5);

// Where the mouse is in the world, for a sim that `follows_pointer`. NaN if it is elsewhere.
KsPoint ks_pointer(const KsRun *run);

// Or the world is a space with z up, which the user orbits. All in it glows, and its light adds up.
// The view opens on a ball of this radius round the origin, from `tilt` degrees above the plane,
// and `turn` degrees round from where x runs right.
void ks_space(KsRun *run, double radius, double tilt, double turn);

// Each adds a layer of KsVertex. The caller launches a kernel that fills `count` of them in the
// canvas, from the index returned. Lines join each vertex to the next, unless either has size 0.
// A double click on point i sets the parameter `picks`, unless that is NULL, to i + 1.
uint32_t ks_points(KsRun *run, uint32_t count, const char *picks);
uint32_t ks_lines(KsRun *run, uint32_t count);

// Adds text beside a point of the space.
void ks_name(KsRun *run, const double place[3], const char *text);

typedef struct {
    const char *label;
    double min, max; // Equal: the axis follows the data.
    bool is_log;     // Points that are not above 0 are left out.
} KsAxis;

// KS_AREA and KS_BARS stand on 0. KS_SPANS joins its points in pairs,
// as error bars. It and the line of a KS_FIT have the colour of the series before them.
typedef enum { KS_LINE, KS_DOTS, KS_THEORY, KS_AREA, KS_FIT, KS_SPANS, KS_BARS } KsStyle;

enum { KS_STEP_NUMBER = -1 };

// Adds a plot to the panel. The calls below fill the latest one.
void ks_plot(KsRun *run, KsAxis x, KsAxis y);

// Begins a series. A name, if it has one, is shown as its legend.
void ks_series(KsRun *run, KsStyle style, const char *name);
void ks_point(KsRun *run, double x, double y);

// Adds a line through the recent past of two observables, given by index or as KS_STEP_NUMBER.
void ks_history(KsRun *run, int x, int y, const char *name);

// Adds a level line at a value that theory predicts, as wide as the series before it.
void ks_level(KsRun *run, double y, const char *name);

// One piece of a drag with the left button, in world coordinates.
typedef struct {
    double from_x, from_y, to_x, to_y;
    double radius;
    bool begins;    // The button has just gone down.
    bool shifted;   // With Shift held.
    bool ends;      // The button has just come up.
    KsPoint origin; // Where it went down.
} KsStroke;

// The last piece of the drag under way, or NULL.
const KsStroke *ks_stroke(const KsRun *run);

bool ks_is_click(const KsStroke *stroke);

// The whole pixels between two corners, or of a box, that lie within bounds. No box, if none do.
KsBox ks_box_between(KsPoint a, KsPoint b, KsBox bounds);
KsBox ks_box_within(KsBox box, KsBox bounds);

// For `layout`. Refuses a box parameter that lies wholly outside a place, such as the "frame".
void ks_check_box(KsRun *run, const char *name, KsBox box, const char *place, KsBox bounds);

// For `drag`. Sets parameters as the user could, "NAME=VALUE NAME=VALUE", once the callback is
// over.
void ks_set(KsRun *run, const char *format, ...) KS_PRINTF(2);

// Output files.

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

// What `sweep` does unless it is told otherwise. All of it may be left out.
typedef struct {
    const char *settings; // "NAME=VALUE NAME=VALUE"
    unsigned warmup, steps;
    const char *plotted; // Observables, or "rate": "NAME NAME".
    // The mean that an observable should have, from the parameters alone. NaN if it is not known.
    double (*theory)(const void *params, size_t observable);
    const char *theory_name;
} KsSweep;

// The sim itself. KS_TABLE(params) fills in both `params` and `params_count`.

#define KS_TABLE(table) .table = (table), .table##_count = KS_COUNT(table)

typedef struct {
    const char *name;
    const char *title;
    const char *help;

    size_t params_size;
    const KsParam *params;
    size_t params_count;
    const KsPreset *presets; // The first is how the sim opens, and changes no parameter.
    size_t presets_count;
    const KsBuffer *const *buffers;
    size_t buffers_count;
    size_t first_inspected; // The buffer that the inspector opens on.
    const KsObservable *observables;
    size_t observables_count;
    const KsOutput *outputs;
    size_t outputs_count;

    const KsProgram *program; // The kernels that every rung uses.
    const KsRung *rungs;
    size_t rungs_count;
    size_t best_on_gpu, best_on_cpu;
    // How far floats may differ between devices and rungs after one step, as a share of their size
    // or of their buffer's mean size, whichever is larger.
    double tolerance;

    const char *step_name;      // What one step is called: "sweep".
    unsigned steps_per_picture; // While it runs, the window shows only multiples of this step.
    const char *tool_help;      // What a left drag does, or in a space, a double click.
    bool tool_holds;            // The window takes no steps during a drag.
    bool follows_pointer;       // It is drawn again whenever the mouse moves.

    bool finishes; // It calls ks_finish(), so `bench` times whole runs.

    const char *sample_still;     // Below assets/.
    const KsBuffer *still_buffer; // Where its pixels go. To --load it is to give an INPUT.
    bool still_in_colour;
    const char *sample_examples; // Below assets/.
    bool plays_video;
    int (*first_frame)(const void *params); // The frame that it opens on. NULL: 0.
    const char *input_help;                 // What INPUT may be.
    const char *input_settings;             // Those under which the input is used: "shape=file".

    const char *rate_unit;             // "flips/ns"
    double (*work)(KsRun *run);        // The rate if a step took one second. NULL: 1.
    const char *gpu_bench, *cpu_bench; // The settings that `bench` times by default.
    KsSweep sweep;

    // `layout`, `start` and `step` are required. The others may be NULL.
    void (*read)(KsRun *run);       // Reads the INPUT file.
    void (*layout)(KsRun *run);     // Shapes the buffers, from the parameters that restart.
    void (*load)(KsRun *run);       // Queues what puts the input on the device, as at step 0.
    void (*start)(KsRun *run);      // Then what makes the state of step 0,
    void (*resume)(KsRun *run);     // or what a checkpoint's state needs. It may refuse that.
    void (*configure)(KsRun *run);  // Fills the inputs, at first and after a parameter changed.
    void (*step)(KsRun *run);       // Queues one step, which also fills the results.
    void (*measure)(KsRun *run);    // Queues what fills the results, leaving the state as it is.
    void (*accumulate)(KsRun *run); // Adds a finished step's results to the averages.
    void (*observe)(KsRun *run);    // Works out the observables from results and averages.
    void (*draw)(KsRun *run);       // Adds layers and labels, and queues what fills them.
    void (*plot)(KsRun *run);       // Adds plots.
    void (*drag)(KsRun *run, const KsStroke *stroke);
} KsSim;

// A plug-in is a shared library with one KS_PLUGIN(its_sim). The version goes up whenever a struct
// above changes, and a plug-in that was built for another must be built again.

enum { KS_INTERFACE_VERSION = 1 };

typedef struct {
    uint32_t interface_version;
    const KsSim *sim;
} KsPlugin;

#define KS_PLUGIN(sim) \
    __attribute__((visibility("default"))) const KsPlugin ks_plugin = {KS_INTERFACE_VERSION, &(sim)}

// The rest is how KS_LAUNCH turns up to 12 expressions into KsArguments.

// clang-format off
#define KS_TYPE_OF(x) _Generic((x), \
    int8_t: KS_I8, uint8_t: KS_U8, int16_t: KS_I16, uint16_t: KS_U16, int32_t: KS_I32, \
    uint32_t: KS_U32, int64_t: KS_I64, uint64_t: KS_U64, float: KS_F32, double: KS_F64, \
    const KsBuffer *: KS_BUFFER, default: KS_STRUCT)
#define KS_ARGUMENT(x) {KS_TYPE_OF(x), sizeof(__typeof__(x)), (__typeof__(x)[]){x}}
#define KS_THIRTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, ...) m
#define KS_LENGTH(...) KS_THIRTEENTH(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define KS_EACH(...) KS_THIRTEENTH(__VA_ARGS__, KS_12, KS_11, KS_10, KS_9, KS_8, KS_7, KS_6, \
                                   KS_5, KS_4, KS_3, KS_2, KS_ARGUMENT, 0)(__VA_ARGS__)
#define KS_2(x, ...) KS_ARGUMENT(x), KS_ARGUMENT(__VA_ARGS__)
#define KS_3(x, ...) KS_ARGUMENT(x), KS_2(__VA_ARGS__)
#define KS_4(x, ...) KS_ARGUMENT(x), KS_3(__VA_ARGS__)
#define KS_5(x, ...) KS_ARGUMENT(x), KS_4(__VA_ARGS__)
#define KS_6(x, ...) KS_ARGUMENT(x), KS_5(__VA_ARGS__)
#define KS_7(x, ...) KS_ARGUMENT(x), KS_6(__VA_ARGS__)
#define KS_8(x, ...) KS_ARGUMENT(x), KS_7(__VA_ARGS__)
#define KS_9(x, ...) KS_ARGUMENT(x), KS_8(__VA_ARGS__)
#define KS_10(x, ...) KS_ARGUMENT(x), KS_9(__VA_ARGS__)
#define KS_11(x, ...) KS_ARGUMENT(x), KS_10(__VA_ARGS__)
#define KS_12(x, ...) KS_ARGUMENT(x), KS_11(__VA_ARGS__)
// clang-format on

#endif
