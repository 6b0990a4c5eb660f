#include "sweep/sweep_table.h"

#include <string.h>

#include "sweep/sweep_figure.h"

enum { AXIS_WIDTH = 10, QUANTITY_WIDTH = 21 };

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

static void append_padded(GString *line, const char *text, size_t width) {
    g_string_append_printf(line, "%s%*s", text,
                           2 + (int)MAX((long)width - g_utf8_strlen(text, -1), 0), "");
}

static char *estimate_text(MeanWithError estimate) {
    if (!isfinite(estimate.mean))
        return g_strdup("–");
    const bool has_error = isfinite(estimate.error) && estimate.error > 0;
    return g_strconcat(format_six_digits(estimate.mean).text, has_error ? " ± " : NULL,
                       format_brief(has_error ? estimate.error : 0).text, NULL);
}

char *sweep_aligned_line(const Sweep *sweep, const GArray *plotted, const SweepRow *row) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < sweep->axis_count; i++) {
        const Axis *axis = &sweep->axes[i];
        append_padded(line, row ? axis->values[row->at[i]] : axis->name,
                      MAX(strlen(axis->name), AXIS_WIDTH));
    }
    for (unsigned i = 0; i < plotted->len; i++) {
        const int quantity = g_array_index(plotted, int, i);
        const char *name = sweep_quantity_name(sweep, quantity);
        g_autofree char *heading = g_strconcat(name, g_str_equal(name, "rate") ? ", " : NULL,
                                               sweep->scene->sim->rate_unit, NULL);
        g_autofree char *value = row ? estimate_text(sweep_estimate(row, quantity)) : NULL;
        append_padded(line, row ? value : heading, MAX(strlen(heading), QUANTITY_WIDTH));
    }
    return g_strconcat(g_strchomp(line->str), "\n", NULL);
}
