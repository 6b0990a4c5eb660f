// A sweep measures one sim at each point of a grid of one or two settings.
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
    size_t at[MAX_AXES]; // The point's index along each axis.
    Scene *scene;        // The point's scene, with the automatic parameters resolved.
    DeviceInfo device;
    const KsRung *rung;
    uint64_t steps;             // The steps that were measured, over all repeats.
    MeanWithError *observables; // One for each observable. NaN if it has no value.
    double correlation_time;    // The longest of any repeat, in steps, or NaN without averages.
    char *why_no_error;         // Why averaged observables have no error. Or NULL.
    double rate;                // In the sim's unit, from the median wall time.
    Spread times[SWEPT_TIMES];  // Of a step, in milliseconds.
} SweepRow;

void sweep_row_clear(SweepRow *row);

typedef struct {
    EngineContext context;
    Scene *scene;       // The settings that all the points share.
    const char *device; // The device's id. If NULL, the first point chooses one.
    Axis axes[MAX_AXES];
    size_t axis_count;
    uint64_t warmup, steps, repeats;
    uint64_t max_steps; // A stochastic run is extended up to this many steps, to get its errors.
    bool explains_missing_errors; // The reasons go to standard error, as well as into the rows.
    GStrv outputs;                // The --output paths, or NULL. See sweep_output_path().

    GArray *rows;               // Of SweepRow.
    atomic_bool is_interrupted; // Any thread may set this, to stop the sweep.
    bool plots_speed;           // The figure has a time or a rate.
    unsigned side_by_side;      // How many points are measured at a time.
    double start_time;
    Progress progress;
} Sweep;

void sweep_clear(Sweep *sweep);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

// Returns the number of points. They are numbered so that the last axis changes fastest.
size_t sweep_points(const Sweep *sweep);

// Returns the scene of a point, for the caller to free, or NULL if its settings are refused.
Scene *sweep_scene(const Sweep *sweep, size_t point, GError **error);

// Returns a name such as "temperature=2 size=64", for the caller to free.
char *sweep_point_name(const Sweep *sweep, size_t point);

// Returns `output` with the point's values before its extension, as in "spins-2-64.png", for the
// caller to free.
char *sweep_output_path(const Sweep *sweep, const char *output, size_t point);

// The measurement of one point.
typedef struct PointTask {
    size_t point;
    EngineContext context; // With a registry that no other thread is using.
    void (*on_progress)(struct PointTask *, double fraction_done);

    // What sweep_measure() fills in. The caller frees the row and the warning.
    SweepRow row;
    const char *device; // The id of the device that it has run on, or NULL.
    char *warning;      // Or NULL.
} PointTask;

// Measures a point. Returns false if that fails, or without an error if it is interrupted. A
// refusal means that only this point cannot run. Several threads may call it at once.
bool sweep_measure(const Sweep *sweep, PointTask *task, GError **error);

#endif
