#include "sweep/scheduler.h"

#include "base/system.h"
#include "sweep/concurrency.h"

enum { PROGRESS_MICROSECONDS = 100000 };

typedef struct {
    PointTask task; // It comes first, so that a callback can find the rest.
    Sweep *sweep;
    _Atomic double fraction_done;
    bool is_done, has_row;
    GError *error;
} ScheduledPoint;

struct Scheduler {
    Sweep *sweep;
    ScheduledPoint *points;
    size_t handed_over;
    atomic_size_t started;
    GPtrArray *threads;
    GMutex mutex; // Guards each point's `is_done`.
    GCond point_done;
};

static void show_progress(PointTask *task, double fraction_done) {
    Sweep *sweep = ((ScheduledPoint *)task)->sweep;
    if (!progress_is_due(&sweep->progress))
        return;
    g_autofree char *name = sweep_point_name(sweep, task->point);
    // This takes the points to come for as long as those so far.
    const double seconds = now() - sweep->start_time;
    const double done = ((double)task->point + fraction_done) / (double)sweep_points(sweep);
    g_autofree char *left =
        done > 0 ? g_strdup_printf(", about %s left",
                                   format_clock(round(seconds * (1 - done) / done)).text)
                 : NULL;
    progress_show(&sweep->progress, "point %zu of %zu, %s: %.0f%%, after %s%s", task->point + 1,
                  sweep_points(sweep), name, 100 * fraction_done, format_clock(seconds).text,
                  left ? left : "");
}

static void store_progress(PointTask *task, double fraction_done) {
    ((ScheduledPoint *)task)->fraction_done = fraction_done;
}

static void measure(Scheduler *scheduler, size_t index, DeviceRegistry *registry) {
    Sweep *sweep = scheduler->sweep;
    ScheduledPoint *point = &scheduler->points[index];
    point->sweep = sweep;
    point->task.point = index;
    point->task.context = sweep->context;
    point->task.context.registry = registry;
    point->task.on_progress = sweep->side_by_side > 1 ? store_progress : show_progress;
    point->has_row = !sweep->is_interrupted && sweep_measure(sweep, &point->task, &point->error);
    g_mutex_lock(&scheduler->mutex);
    point->is_done = true;
    g_cond_signal(&scheduler->point_done);
    g_mutex_unlock(&scheduler->mutex);
}

static void *measure_points(void *data) {
    Scheduler *scheduler = data;
    g_autoptr(DeviceRegistry) registry = registry_new();
    *registry_setup(registry) = *registry_setup(scheduler->sweep->context.registry);
    for (size_t index; (index = scheduler->started++) < sweep_points(scheduler->sweep);)
        measure(scheduler, index, registry);
    return NULL;
}

Scheduler *scheduler_new(Sweep *sweep) {
    Scheduler *scheduler = g_new0(Scheduler, 1);
    scheduler->sweep = sweep;
    scheduler->points = g_new0(ScheduledPoint, sweep_points(sweep));
    scheduler->threads = g_ptr_array_new();
    g_mutex_init(&scheduler->mutex);
    g_cond_init(&scheduler->point_done);
    sweep->side_by_side = sweep_concurrency(sweep);
    while (sweep->side_by_side > 1 && scheduler->threads->len < sweep->side_by_side)
        g_ptr_array_add(scheduler->threads, g_thread_new("sweep", measure_points, scheduler));
    return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
    Sweep *sweep = scheduler->sweep;
    if (scheduler->handed_over < sweep_points(sweep))
        sweep->is_interrupted = true;
    for (unsigned i = 0; i < scheduler->threads->len; i++)
        g_thread_join(scheduler->threads->pdata[i]);
    for (size_t i = scheduler->handed_over; i < sweep_points(sweep); i++) {
        sweep_row_clear(&scheduler->points[i].task.row);
        g_free(scheduler->points[i].task.warning);
        g_clear_error(&scheduler->points[i].error);
    }
    g_ptr_array_unref(scheduler->threads);
    g_cond_clear(&scheduler->point_done);
    g_mutex_clear(&scheduler->mutex);
    g_free(scheduler->points);
    g_free(scheduler);
}

static void await(Scheduler *scheduler, ScheduledPoint *point) {
    g_mutex_lock(&scheduler->mutex);
    while (!point->is_done) {
        g_cond_wait_until(&scheduler->point_done, &scheduler->mutex,
                          g_get_monotonic_time() + PROGRESS_MICROSECONDS);
        if (point->fraction_done > 0)
            show_progress(&point->task, point->fraction_done);
    }
    g_mutex_unlock(&scheduler->mutex);
}

bool scheduler_next(Scheduler *scheduler, GError **error) {
    Sweep *sweep = scheduler->sweep;
    const size_t index = scheduler->handed_over++;
    ScheduledPoint *point = &scheduler->points[index];
    if (sweep->side_by_side > 1) {
        await(scheduler, point);
    } else {
        measure(scheduler, index, sweep->context.registry);
        if (!sweep->device) // All the points are to use this device, unless they sweep it.
            sweep->device = point->task.device;
    }
    g_autofree char *warning = point->task.warning;
    if (warning) {
        g_autofree char *name = sweep_point_name(sweep, index);
        progress_hide(&sweep->progress);
        log_error("%s: %s", name, warning);
    }
    if (point->has_row)
        g_array_append_val(sweep->rows, point->task.row);
    else if (point->error)
        g_propagate_error(error, point->error);
    return point->has_row;
}
