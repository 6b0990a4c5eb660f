// A sweep: one sim, measured at each point of a grid of one or two settings.
#ifndef SWEEP_SWEEP_H
#define SWEEP_SWEEP_H

#include <stdatomic.h>

#include "base/progress.h"
#include "base/statistics.h"
#include "engine/engine.h"
#include "sweep/axis.h"

enum { MOST_AXES = 2 };
enum { KERNEL_MS, TRANSFER_MS, WALL_MS, SWEPT_TIMES };
extern const char *const swept_time_names[SWEPT_TIMES];

// What was measured at one point.
typedef struct {
    size_t point;
    size_t at[MOST_AXES]; // Its place along each axis.
    Scene *scene;         // With the automatic parameters worked out.
    DeviceInfo device;
    const KsRung *rung;
    uint64_t steps;          // That were counted, in all repeats.
    Estimate *observables;   // NaN for one that has no value.
    double correlation_time; // In steps, the longest of any repeat. NaN if nothing is averaged.
    char *why_no_error;      // Why observables that are averaged have no error. Or NULL.
    double rate;
    Spread times[SWEPT_TIMES];
} Row;

typedef struct {
    Catalog *catalog;
    Scene *scene;       // Without what the axes set.
    const char *device; // NULL until the first point has chosen one.
    Axis axes[MOST_AXES];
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

// From sweep.c. The last axis runs fastest.
void sweep_clear(Sweep *sweep);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)
size_t sweep_points(const Sweep *sweep);
Scene *sweep_scene(const Sweep *sweep, size_t point, GError **error);
char *sweep_point_name(const Sweep *sweep, size_t point); // "temperature=2 size=64"
char *sweep_output_path(const Sweep *sweep, const char *output, size_t point);

// Adds a row, unless it is interrupted or fails. A refusal means that only this point cannot run.
bool sweep_measure(Sweep *sweep, size_t point, GError **error);

// From sweep_table.c: lines of CSV, with their ends.
char *sweep_header(const Sweep *sweep);
char *sweep_line(const Sweep *sweep, const Row *row);

// From sweep_curves.c. A curve runs along one axis, and there is one for each value of the other.
size_t sweep_x_axis(const Sweep *sweep);
size_t sweep_curve_count(const Sweep *sweep);
char *sweep_curve_name(const Sweep *sweep, size_t curve); // "size=64", or "" if it is alone.
GPtrArray *sweep_curve(const Sweep *sweep, size_t curve); // Its rows, from left to right.

// Of the median wall time, in milliseconds. NaN unless the curve runs over `groups`.
Amdahl sweep_amdahl(const Sweep *sweep, size_t curve);

// From sweep_figure.c. What can be plotted is numbered: the rate, the times and the observables.
bool sweep_plots_observables(const Sweep *sweep, GStrv given); // Or else only speeds.
GArray *sweep_read_plotted(const Sweep *sweep, GStrv given, GError **error);
bool sweep_draw(const Sweep *sweep, const GArray *plotted, bool is_log, const char *path,
                GError **error);

#endif
