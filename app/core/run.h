// The host's side of a KsRun: what one callback of a sim may see and do.
#ifndef CORE_RUN_H
#define CORE_RUN_H

#include "core/frame.h"
#include "core/job_queue.h"
#include "core/observables.h"
#include "core/video_player.h"
#include "io/table.h"

// An INPUT file while a sim reads it.
typedef struct {
    GBytes *bytes;
    const char *name;
    Table *table;
    InputFile *kept;
} Reading;

// A field is NULL in callbacks that have no business with it.
struct KsRun {
    const Scene *scene;
    const KsRung *rung;
    uint64_t step;
    uint32_t random_stream; // The next one to give out.
    GError *error;

    Reading *reading;
    char **halt;
    bool *finished;
    char **warning;
    const Player *player;
    const KsStroke *stroke;
    GString *settings; // What ks_set() has asked for.
    GString *row;      // Of a table that grows.
    bool is_header;
    KsShape *shapes;
    BufferSet *buffer_set;
    Queue *queue;
    double *observables;
    double step_seconds; // Of the step that is being observed, or 0.
    const DeviceTime *last_time;
    Frame *frame;
    Report *report;
    const History *history;
    const char *output_path;
    GBytes *updated;      // What that file holds, if it is the input and is updated in place.
    GString *printed;     // By ks_print().
    bool is_deferred;     // Its queue is a step's or a start's, which the engine does in slices.
    GPtrArray *downloads; // GBytes that ks_read() has lent out, or NULL.
};

// Steps count their random streams from 0, and the other callbacks from here.
enum { FIRST_STREAM_OUTSIDE_STEPS = 1 << 11, FIRST_STREAM_OF_LOADING = 3 << 10 };

// False if the run already has a fault, or gets one now because `needed` is NULL.
bool run_allows(KsRun *run, const void *needed, const char *call);

// Adds a line to the warnings that wait to be passed on, unless they have it already.
void warning_add(char **warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The rate, in the sim's unit, if a step took a second.
double run_work(KsRun *run);

// Ends a callback's run: does its work, unless that is deferred, and passes on its fault.
bool run_complete(KsRun *run, GError **error);

// The shape of each of the sim's buffers.
KsShape *scene_layout(const Scene *scene, GError **error);

#endif
