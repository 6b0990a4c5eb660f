// All that a sim sees of Kernelscope, with the four parts that it includes.
//
// A sim declares its parameters, buffers, observables, kernels and presets in a KsSim, and the host
// owns them. The sim keeps nothing of its own: each callback gets a KsRun, reads what it needs from
// it and queues work on it. No call here returns an error. The first fault is kept in the run,
// later calls do nothing, and the host reports it when the callback returns.
#ifndef KERNELSCOPE_SIM_H
#define KERNELSCOPE_SIM_H

#include "kernelscope/buffers.h"
#include "kernelscope/inputs.h"
#include "kernelscope/outputs.h"
#include "kernelscope/pictures.h"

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
    // It is worked out from the KS_AVERAGE buffers. The host zeroes those until the KS_NOW
    // observables have reached equilibrium, and shows no value until it has settled.
    KS_RUNNING_MEAN,
    KS_SO_FAR, // A total, or anything else that goes on changing with the number of steps.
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
    const char *about;        // For its card: what the picture shows. Or NULL.
    const char *const *tries; // And things to try, as KS_NAMES() lists them. Or NULL.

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
