// The host's side of a KsRun: what one callback of a sim may see and do. run.c and the api_*.c
// files implement the functions of sim.h on it.
#ifndef CORE_RUN_H
#define CORE_RUN_H

#include "core/frame.h"
#include "core/job_queue.h"
#include "core/observables.h"
#include "core/video_player.h"
#include "io/table.h"

// A file while the sim's `read` or `read_file` parses it.
typedef struct {
    GBytes *bytes;
    const char *name;
    Table *table;    // What ks_input_table() has parsed, or NULL.
    InputFile *kept; // What ks_keep_input() or ks_keep_file() has made, or NULL.
} Reading;

// The host sets only the fields that a callback may use. A call that needs a NULL one is a fault.
struct KsRun {
    const Scene *scene;
    const KsRung *rung;
    uint64_t step;
    uint32_t random_stream; // The number of the stream that ks_random_key() gives out next.
    GError *error;          // The first fault, or NULL.

    Reading *reading;
    char **halt;           // Where ks_halt() puts its message.
    bool *finished;        // What ks_finish() sets.
    uint32_t *steps_ahead; // What ks_run_ahead() sets.
    char **warning;        // Where ks_warn() adds its lines.
    const Player *player;
    const KsStroke *stroke;
    GString *settings; // What ks_set() has asked for.
    GString *row;      // The row that ks_cell() adds to.
    bool is_header;    // ks_cell() adds names instead of values.
    KsShape *shapes;   // What ks_shape() fills in: a shape for each buffer.
    BufferSet *buffer_set;
    Queue *queue;
    double *observables;
    double step_seconds; // The wall time of the step that is being observed, or 0.
    const DeviceTime *last_time;
    bool *reads_clock; // What ks_rate() and ks_seconds() set. Or NULL.
    Frame *frame;
    Report *report;
    const History *history;
    const char *output_path;
    GBytes *updated;  // The output file's old contents, if it is the input table. Or NULL.
    GString *printed; // The text from ks_print().
    // The engine does the queued work later, in slices, and run_complete() does not.
    bool is_deferred;
    bool is_in_batch;     // The device is at another step than this run, so it must not be read.
    GPtrArray *downloads; // The GBytes behind the results of ks_read(), or NULL.
};

// The first random stream of the callbacks outside steps, and of `load`. Steps count theirs from 0.
enum { FIRST_STREAM_OUTSIDE_STEPS = 1 << 11, FIRST_STREAM_OF_LOADING = 3 << 10 };

// Returns whether the function named `call` may go ahead. That is false if the run already has a
// fault, or if `needed` is NULL, which becomes the run's fault.
bool run_allows(KsRun *run, const void *needed, const char *call);

// Adds a line to the string `*warnings`, which may be NULL and is reallocated. The line is left out
// if it is there already, or if the string has grown very long.
void warning_add(char **warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Returns the bytes of shared memory that a launch adds to those that its kernel declares.
double dynamic_shared_size(const Signature *signature, KsGrid grid, const KsArgument *arguments);

// Refuses a launch that needs more shared memory than the device has. Some drivers would abort.
bool check_shared_size(const DeviceInfo *device, const Kernel *kernel, KsGrid grid,
                       const KsArgument *arguments, GError **error);

// Returns the rate, in the sim's unit, that a step would have if it took one second.
double run_work(KsRun *run);

// Queues a call of `callback`, for when the jobs before it are done. It gets a copy of `state`, and
// a run like this one, in which it may read buffers and queue more.
void run_continue_later(KsRun *run, void (*callback)(KsRun *, const void *state), const void *state,
                        size_t size);

// Ends a callback's run, and does its queued work unless that is deferred. If the run has a fault,
// it discards the work and returns false with that fault as the error.
bool run_complete(KsRun *run, GError **error);

// Calls the sim's `layout`, and returns the shape of each buffer, for the caller to free. Returns
// NULL if the sim refuses the scene.
KsShape *scene_layout(const Scene *scene, GError **error);

#endif
