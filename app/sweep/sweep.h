// A sweep: one sim, measured at each point of a grid of one or two settings.
#ifndef SWEEP_SWEEP_H
#define SWEEP_SWEEP_H

#include <stdatomic.h>

#include "base/progress.h"
#include "base/statistics.h"
#include "core/engine.h"
#include "sweep/axis.h"

enum { MAX_AXES = 2 };
enum { KERNEL_MS, TRANSFER_MS, WALL_MS, SWEPT_TIMES };
extern const char *const swept_time_names[SWEPT_TIMES];

// What was measured at one point.
typedef struct {
    size_t point;
    size_t at[MAX_AXES]; // Its place along each axis.
    Scene *scene;        // With the automatic parameters worked out.
    DeviceInfo device;
    const KsRung *rung;
    uint64_t steps;             // That were counted, in all repeats.
    MeanWithError *observables; // NaN for one that has no value.
    double correlation_time;    // In steps, the longest of any repeat. NaN if nothing is averaged.
    char *why_no_error;         // Why observables that are averaged have no error. Or NULL.
    double rate;
    Spread times[SWEPT_TIMES];
} Row;

typedef struct {
    EngineContext context;
    Scene *scene;       // Without what the axes set.
    const char *device; // NULL until the first point has chosen one.
    Axis axes[MAX_AXES];
    size_t axis_count;
    uint64_t warmup, steps, repeats;
    uint64_t max_steps; // A run with random steps goes on to as many, until its errors are sound.
    bool explains_missing_errors; // On standard error, as well as in the rows.
    GStrv outputs; // The names that each point's own outputs are named after, or NULL.

    GArray *rows; // Of Row.
    atomic_bool is_interrupted;
    double start_time;
    Progress progress;
} Sweep;

void sweep_clear(Sweep *sweep);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)
// Points are numbered so that the last axis changes fastest.
size_t sweep_points(const Sweep *sweep);
Scene *sweep_scene(const Sweep *sweep, size_t point, GError **error);
char *sweep_point_name(const Sweep *sweep, size_t point); // "temperature=2 size=64"
char *sweep_output_path(const Sweep *sweep, const char *output, size_t point);

// Adds a row, unless it is interrupted or fails. A refusal means that only this point cannot run.
bool sweep_measure(Sweep *sweep, size_t point, GError **error);

#endif
