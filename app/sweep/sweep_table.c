#include "sweep/sweep_table.h"

typedef struct {
    GPtrArray *names, *cells;
} Line;

// Adds a column. If its name is taken, as by a parameter and an observable, it gets a prefix.
static void add(Line *line, const char *name, const char *suffix, const char *cell) {
    char *whole = g_strconcat(name, suffix, NULL);
    while (g_ptr_array_find_with_equal_func(line->names, whole, g_str_equal, NULL)) {
        g_autofree char *taken = whole;
        whole = g_strconcat("observed_", taken, NULL);
    }
    g_ptr_array_add(line->names, whole);
    g_ptr_array_add(line->cells, g_strdup(cell));
}

static void add_number(Line *line, const char *name, const char *suffix, double value) {
    add(line, name, suffix, isfinite(value) ? format_exact(value).text : "");
}

// A timer's last digits are noise.
static double to_six_digits(double value) {
    ShortString formatted;
    return g_ascii_strtod(g_ascii_formatd(formatted.text, sizeof formatted.text, "%.6g", value),
                          NULL);
}

static void add_speed(Line *line, const SweepRow *row) {
    add_number(line, "rate", "", to_six_digits(row->rate));
    for (int i = 0; i < SWEPT_TIMES; i++) {
        add_number(line, swept_time_names[i], "_median", to_six_digits(row->times[i].median));
        add_number(line, swept_time_names[i], "_mean", to_six_digits(row->times[i].mean));
        add_number(line, swept_time_names[i], "_spread", to_six_digits(row->times[i].deviation));
    }
}

static char *format_line(const Sweep *sweep, const SweepRow *row, bool is_header) {
    const KsSim *sim = sweep->scene->sim;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    Line line = {names, cells};
    bool has_device = false;
    bool has_kernel = false;
    for (size_t i = 0; i < sweep->axis_count; i++) {
        const Axis *axis = &sweep->axes[i];
        add(&line, axis->name, "", axis->values[row->at[i]]);
        has_device |= axis->setting == DEVICE_AXIS;
        has_kernel |= axis->setting != DEVICE_AXIS && !axis->param;
    }
    // The sweep's own columns take their names first, and are then moved to the end.
    add_speed(&line, row);
    add_number(&line, "steps", "", (double)row->steps);
    if (!has_device)
        add(&line, "device", "", row->device.id);
    if (!has_kernel)
        add(&line, "kernel", "", row->rung->name);
    add_number(&line, "correlation_time", "", to_six_digits(row->correlation_time));
    const unsigned own_end = names->len;
    for (size_t i = 0; i < sim->observables_count; i++) {
        const MeanWithError estimate = is_header ? (MeanWithError){0} : row->observables[i];
        add_number(&line, sim->observables[i].name, "", estimate.mean);
        add_number(&line, names->pdata[names->len - 1], "_stderr", estimate.error);
    }
    GPtrArray *shown = is_header ? names : cells;
    for (size_t i = sweep->axis_count; i < own_end; i++)
        g_ptr_array_add(shown, g_ptr_array_steal_index(shown, (unsigned)sweep->axis_count));
    g_ptr_array_add(shown, NULL);
    g_autofree char *text = g_strjoinv(",", (char **)shown->pdata);
    return g_strconcat(text, "\n", NULL);
}

char *sweep_header(const Sweep *sweep) {
    return format_line(sweep, &(SweepRow){.rung = sweep->scene->sim->rungs}, true);
}

char *sweep_line(const Sweep *sweep, const SweepRow *row) {
    return format_line(sweep, row, false);
}
