// The interface between a sim and Kernelscope, the host. With the five parts that it includes, this
// is all that a sim sees.
//
// A sim declares its parameters, buffers, observables, kernels and presets in a KsSim, and the host
// owns them. The sim keeps no state of its own: each callback gets a KsRun, reads what it needs
// from it and queues work on it. No function here returns an error. The first fault is recorded in
// the run, later calls do nothing, and the host reports the fault when the callback returns.
#ifndef KERNELSCOPE_SIM_H
#define KERNELSCOPE_SIM_H

#include "kernelscope/buffers.h"
#include "kernelscope/inputs.h"
#include "kernelscope/outputs.h"
#include "kernelscope/pictures.h"
#include "kernelscope/primitives.h"

// Flags for what a rung, or a parameter's last choice, needs in order to run.
enum {
    KS_NEEDS_GROUPS = 1, // Work groups that cooperate, through local memory and barriers.
    KS_NEEDS_DOUBLES = 2,
    KS_NEEDS_CUDA = 4,
    KS_NEEDS_INPUT = 8,         // An INPUT file. The other flags are capabilities of the device.
    KS_NEEDS_COMPILER = 16,     // A backend that compiles kernels at run time: any but `cpu`.
    KS_NEEDS_TENSOR_CORES = 32, // NVIDIA's tensor cores, from sm_80 on.
    KS_NEEDS_IMAGES = 64,       // OpenCL's images and samplers.
    KS_NEEDS_WGMMA = 128, // The warpgroup instructions of sm_90 (Hopper), and of no later GPU.
    KS_NEEDS_CPU = 256    // A CPU, on any backend but `simt`. The rung would leave a GPU idle.
};

// Parameters live in a plain struct of the sim's, which a table of KsParam describes.

// The heading of the column that holds a dataset's classes, or "" to have it found. A sim that
// takes a dataset may have one such parameter, which must restart.
typedef struct {
    char text[48];
} KsHeading;

typedef enum {
    KS_PARAM_REAL,
    KS_PARAM_INT,
    KS_PARAM_CHOICE,
    KS_PARAM_BOX,
    KS_PARAM_HEADING
} KsParamKind;

typedef struct {
    const char *name;
    const char *help;
    // In the struct, a real is a double, a box is a KsBox, a heading is a KsHeading, and the other
    // kinds are ints.
    KsParamKind kind;
    size_t offset; // Where the value is in the struct.
    double initial;
    double min, max;
    double step;                // What an arrow key adds. With 0, the keys double and halve.
    const char *const *choices; // Ends with NULL.
    unsigned last_needs;        // The last choice is offered only if these KS_NEEDS_ flags are met.
    bool is_long; // The field is an int64_t. KS_INT() sets this from the field's type.
    // The value is a work group's size, so it must be within the device's limit.
    bool is_group_size;
    bool even;     // Odd values are refused.
    bool restarts; // A change starts the sim again from step 0.
    bool cosmetic; // A change alters no result, so averages carry on.
    bool rescales; // A change clears the plots' history, which would be on another scale.
    // The value refers to a place in the input, so a new input resets it. If the input is a video,
    // a preset leaves the value alone.
    bool of_input;
    bool picks_input; // The value selects the input, so a change in mid-run counts as a new input.
    bool shapes_output; // The value cannot change while an output is being written row by row.
    // The value is the page of an INPUT image, counted from 1, which the host reads while the
    // parameter applies. It must be an int that restarts. A new input resets it.
    bool picks_page;
    // Returns whether the parameter has any effect, with the others as they are. The panel hides it
    // if not. NULL means that it always applies.
    bool (*applies)(const void *params);
    // Computes a default in place of `initial`, from the device, the input or the parameters that
    // restart. The host keeps the value up to date until the user sets one, or for a parameter that
    // restarts, until the sim has started. While the parameter does not apply, it always has this
    // value. NULL means that the default is `initial`.
    double (*automatic)(KsRun *run);
    // Lets a choice take a file's name. A value that is none of the choices names a file, which
    // this callback reads, and the last choice then stands for that file. Only one parameter of a
    // sim may have this, and it must restart. See ks_param_file().
    void (*read_file)(KsRun *run);
} KsParam;

// KS_REAL(), KS_INT() and KS_CHOICE() take the struct's type, the field, the default, and then any
// other members of KsParam. KS_BOX() takes no default. The field's name is the parameter's name.
#define KS_PARAM(kind_, type, field, initial_, ...)                                              \
    {                                                                                            \
        .name = #field, .kind = (kind_), .offset = offsetof(type, field), .initial = (initial_), \
        .is_long = KS_TYPE_OF(((type *)0)->field) == KS_I64, __VA_ARGS__                         \
    }
#define KS_REAL(...) KS_PARAM(KS_PARAM_REAL, __VA_ARGS__)
#define KS_INT(...) KS_PARAM(KS_PARAM_INT, __VA_ARGS__)
#define KS_CHOICE(...) KS_PARAM(KS_PARAM_CHOICE, __VA_ARGS__)
#define KS_BOX(type, field, ...) KS_PARAM(KS_PARAM_BOX, type, field, 0, __VA_ARGS__)
#define KS_HEADING(type, field, ...) KS_PARAM(KS_PARAM_HEADING, type, field, 0, __VA_ARGS__)
#define KS_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// A named set of parameter values.
typedef struct {
    const char *name;
    const char *help;
    const char *settings; // "NAME=VALUE NAME=VALUE". All other parameters take their defaults.
    double speed;         // Steps per frame in the window.
} KsPreset;

// Returns the sim's struct of parameters, with their current values.
const void *ks_params(const KsRun *run);

// Returns the number of steps done since the start.
uint64_t ks_step(const KsRun *run);

// Returns a rough figure for the device's speed, for `automatic`. A laptop has hundreds of GFLOPS,
// and an H100 has 50,000.
double ks_nominal_gflops(const KsRun *run);

// For `automatic`. Whether the run has a window, so that it is worth cutting the work into steps
// that can be seen.
bool ks_is_watched(const KsRun *run);

// Returns about how many work items (threads) a GPU computes at once, for sizing grids. Returns 0
// on a CPU.
uint32_t ks_lanes(const KsRun *run);

// Warns the user of a problem that the sim has worked round. `read`, `read_file`, `layout` and
// `automatic` may not call this.
void ks_warn(KsRun *run, const char *format, ...) KS_PRINTF(2);

// Rejects the parameters or the input, with a message that names the cause and the remedy.
void ks_refuse(KsRun *run, const char *format, ...) KS_PRINTF(2);

// For `observe`, when the results have become meaningless. The window pauses and shows the message,
// which should say what to change. A run without a window ends with a failure.
void ks_halt(KsRun *run, const char *format, ...) KS_PRINTF(2);

// For `observe`, in a sim that sets `finishes`, for as long as further steps would change nothing.
// The window stops stepping until the user changes something, and a run without a window ends.
void ks_finish(KsRun *run);

// For `observe`. Promises that the next `steps` steps do not depend on one another's results, so
// the host may queue them all before it has read any. That keeps a GPU busy when steps are short.
// `accumulate` and `observe` are still called for every step, in order. But then:
//
// - `step` is called before or after they have seen the steps before it, and maybe twice. It must
//   queue the same work either way, change nothing on the host, and not call ks_read().
// - The device may be many steps ahead of them, so they may neither queue work nor call ks_read().
// - A sim that calls ks_halt() must set `halts`, so that the host can go back to that step.
// - If `observe` then gives 0, or calls ks_finish(), the steps that are still in flight are
//   dropped. They must have changed nothing.
//
// Without this call, the host waits for each step before it queues the next.
void ks_run_ahead(KsRun *run, uint32_t steps);
#define KS_ANY_STEPS UINT32_MAX

// Kernels. A sim has a ladder: several implementations of its step over the same state, from
// `plain` up to the most optimised. Each of them is a rung.

typedef struct {
    const KsProgram *program;
    const char *name;
} KsKernel;

typedef struct {
    const char *name;
    const char *help;
    const KsProgram *program;
    unsigned needs;      // KS_NEEDS_ flags. The first rung must have none.
    const char *same_as; // The name of an earlier rung that gives the same results, or NULL.
    uint32_t group_size; // The size of work group that its kernels require, or 0 for any.
    // Returns false for parameters with which a lower rung is the better default. NULL means that
    // the rung always suits.
    bool (*suits)(const void *params);
    // Returns false for parameters that the rung cannot handle. A lower rung then runs, even if the
    // user chose this one. NULL means that it handles all.
    bool (*can_do)(const void *params);
    // The rung uses other random numbers than the first rung, so the two cannot be compared.
    bool draws_otherwise;
    bool suits_only_cpu; // On a GPU, a lower rung is the better default.
    // Replaces the sim's tolerance if it is larger, for a rung that rounds more coarsely.
    double tolerance;
} KsRung;

// Returns the index in the ladder of the rung that is running.
size_t ks_rung(const KsRun *run);

// The size of a launch. Unused dimensions may be left 0. The host rounds `size` up to whole groups,
// so kernels must check their bounds. It shrinks a group that is too large for the device, and may
// split a long launch into slices.
typedef struct {
    uint32_t size[3];  // Work items (threads) in all, along each axis.
    uint32_t group[3]; // Work items in a work group (a block).
    // The iterations of each item's loop, if they grow with the problem. Slices are sized by this.
    uint32_t effort;
    uint32_t shared_bytes; // The size of `extern __shared__` memory, in CUDA C.
    // The `cpu` backend runs each group on one core, instead of distributing single items.
    bool groups_stay_whole;
    uint32_t timer; // The timer for ks_seconds(), from 1 to KS_TIMERS, or 0 for none.
} KsGrid;

enum { KS_TIMERS = 16 };

// Returns the device's time for the last step's launches with that timer, or for timer 0, those
// without one. Returns 0 before the first step.
double ks_seconds(const KsRun *run, uint32_t timer);

// Divides and rounds up, as when counting the groups that cover `count` items.
static inline uint32_t ks_divide_up(uint32_t count, uint32_t unit) {
    return (count + unit - 1) / unit;
}

static inline uint32_t ks_least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

// Returns the median of at least one value, and sorts the values in place.
double ks_median(double *values, size_t count);

// One argument of a launch. KS_LAUNCH() makes these.
typedef struct {
    KsType type;
    size_t size;
    const void *value;
} KsArgument;

// Queues a launch of a kernel. Each argument is a number, a struct or a `const KsBuffer *`. The
// arguments are copied, and are checked against the kernel's signature.
#define KS_LAUNCH(run, kernel, grid, ...)                                          \
    ks_launch((run), (kernel), (grid), (const KsArgument[]){KS_EACH(__VA_ARGS__)}, \
              KS_LENGTH(__VA_ARGS__))

void ks_launch(KsRun *run, const KsKernel *kernel, KsGrid grid, const KsArgument *arguments,
               size_t count);

// Returns the key to a new stream of random numbers. The stream depends only on the seed, the step,
// and how many keys this callback has taken before.
KsRandom ks_random_key(KsRun *run);

// Returns the first key that the next step will get, so that `draw` can show what that step will
// do.
KsRandom ks_next_step_key(const KsRun *run);

// Observables are the numbers that a sim reports after each step.

// Which steps an observable's value describes. A sweep averages a KS_NOW observable over its steps,
// and takes the last value of the other kinds.
typedef enum {
    KS_NOW, // The value describes the latest step alone.
    // The value is computed from the KS_AVERAGE buffers. The host keeps zeroing those until the
    // KS_NOW observables have reached equilibrium, and shows no value until the mean has settled.
    KS_RUNNING_MEAN,
    KS_SO_FAR, // A total, or anything else that goes on changing with the number of steps.
} KsSpan;

typedef struct {
    const char *name;
    const char *help;
    const char *symbol; // The short name in the panel. NULL keeps the observable out of the panel.
    bool scientific;    // The panel shows a very small value with a power of ten.
    bool whole;         // The panel shows no decimals.
    bool in_full;       // The panel gives it a whole line, for all the digits that matter.
    // Its curves for different sizes cross at a critical point, which a sweep then reports.
    bool crosses;
    KsSpan span;
} KsObservable;

// Returns an array with one value for each KsObservable, for `observe` to fill in. NaN means that
// an observable has no value now.
double *ks_observables(KsRun *run);

// For `observe`. Returns the rate of the step just taken, in the sim's `rate_unit`, or NaN if the
// results come from `measure` instead of a step.
double ks_rate(KsRun *run);

// The defaults of the `sweep` subcommand for this sim. Every field may be left out.
typedef struct {
    const char *settings;   // "NAME=VALUE NAME=VALUE"
    unsigned warmup, steps; // The steps to discard at each point, and then the steps to measure.
    const char *plotted;    // The observables to plot, or "rate", as "NAME NAME".
    // Returns the mean that theory predicts for an observable, or NaN if that is not known.
    double (*theory)(const void *params, size_t observable);
    const char *theory_name;
} KsSweep;

// The sim itself. KS_TABLE(params) fills in both `params` and `params_count`.

#define KS_TABLE(table) .table = (table), .table##_count = KS_COUNT(table)

typedef struct {
    const char *name;
    const char *title;
    const char *help;
    const char *about;        // What the picture shows, for the sim's card. Or NULL.
    const char *const *tries; // Things to try, for the card, as KS_NAMES() lists them. Or NULL.

    size_t params_size;
    const KsParam *params;
    size_t params_count;
    const KsPreset *presets; // The first is how the sim opens, and changes no parameter.
    size_t presets_count;
    const KsBuffer *const *buffers;
    size_t buffers_count;
    size_t first_inspected; // The index of the buffer that the inspector opens on.
    const KsObservable *observables;
    size_t observables_count;
    const KsOutput *outputs;
    size_t outputs_count;

    const KsProgram *program; // The kernels that every rung uses.
    const KsRung *rungs;
    size_t rungs_count;
    size_t best_on_gpu, best_on_cpu; // The index of the default rung on each kind of device.
    // How far floats may differ between devices and rungs after one step, as a fraction of their
    // magnitude or of their buffer's mean magnitude, whichever is larger.
    double tolerance;

    const char *step_name;      // What one step is called, such as "sweep".
    unsigned steps_per_picture; // While it runs, the window shows only multiples of this step.
    const char *tool_help;      // What a left drag does, or in a 3D space, a double click.
    bool tool_holds;            // The window takes no steps during a drag.
    bool follows_pointer;       // The sim is drawn again whenever the mouse moves.

    bool finishes; // The sim calls ks_finish(), so `bench` times whole runs.
    bool halts;    // The sim may call ks_halt(). Only one that calls ks_run_ahead() has to say so.
    // The number of steps, if each writes all that it reads and `resume` can make the state after
    // any of them, as for a recorded program. The user can then go to any step. Otherwise 0.
    uint32_t independent_steps;

    // The sim's INPUT: see inputs.h. Samples are paths relative to assets/.
    const char *sample_still;     // The built-in image of a sim that takes images.
    const KsBuffer *still_buffer; // The buffer for the image. --load of this buffer gives an INPUT.
    bool still_in_colour;
    const char *sample_examples; // The built-in dataset of a sim that takes datasets.
    bool plays_video;
    int (*first_frame)(const void *params); // Returns the frame to open on. NULL means 0.
    const char *input_help;                 // What INPUT may be, for the help.
    const char *input_settings; // The settings under which the input is used, such as "shape=file".

    const char *rate_unit;             // The unit of the sim's speed, such as "flips/ns".
    double (*work)(KsRun *run);        // Returns the rate if a step took one second. NULL means 1.
    const char *gpu_bench, *cpu_bench; // The settings that `bench` times by default.
    KsSweep sweep;

    // `layout`, `start` and `step` are required. The others may be NULL.
    void (*read)(KsRun *run);       // Reads the INPUT file.
    void (*layout)(KsRun *run);     // Shapes the buffers, from the parameters that restart.
    void (*load)(KsRun *run);       // Queues what puts the input on the device, as at step 0.
    void (*start)(KsRun *run);      // Queues what makes the state of step 0, after `load`.
    void (*resume)(KsRun *run);     // Replaces `start` for a saved state, which it may refuse.
    void (*configure)(KsRun *run);  // Fills the KS_INPUT buffers, at the start and after a change.
    void (*step)(KsRun *run);       // Queues one step, which also fills the results.
    void (*measure)(KsRun *run);    // Queues what fills the results, leaving the state as it is.
    void (*accumulate)(KsRun *run); // Adds a finished step's results to the averages.
    void (*observe)(KsRun *run);    // Computes the observables from the results and averages.
    void (*draw)(KsRun *run);       // Adds layers and labels, and queues what fills them.
    void (*plot)(KsRun *run);       // Adds plots.
    void (*drag)(KsRun *run, const KsStroke *stroke); // Handles one segment of a mouse drag.
} KsSim;

// A plug-in is a shared library with one KS_PLUGIN(its_sim). The interface's version goes up
// whenever one of its structs changes, and a plug-in that was built for another version must be
// built again.

enum { KS_INTERFACE_VERSION = 1 };

typedef struct {
    uint32_t interface_version;
    const KsSim *sim;
} KsPlugin;

#define KS_PLUGIN(sim) \
    __attribute__((visibility("default"))) const KsPlugin ks_plugin = {KS_INTERFACE_VERSION, &(sim)}

// The macros below let KS_LAUNCH() turn up to 12 expressions into KsArguments.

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
