#include "sweep/sweep_curves.h"

static bool counts_groups(const Axis *axis) {
    return axis->is_numeric && g_str_equal(axis->name, "groups");
}

// Takes the first axis, unless the second is `groups` or is the only numeric one.
size_t sweep_x_axis(const Sweep *sweep) {
    const Axis *axes = sweep->axes;
    return sweep->axis_count > 1 &&
           (counts_groups(&axes[1]) || (axes[1].is_numeric && !axes[0].is_numeric));
}

size_t sweep_curve_count(const Sweep *sweep) {
    return sweep->axis_count > 1 ? sweep->axes[1 - sweep_x_axis(sweep)].count : 1;
}

char *sweep_curve_name(const Sweep *sweep, size_t curve) {
    const Axis *other = &sweep->axes[1 - sweep_x_axis(sweep)];
    return sweep->axis_count > 1 ? g_strconcat(other->name, "=", other->values[curve], NULL)
                                 : g_strdup("");
}

static int compare_by_x(const void *a, const void *b, void *sweep) {
    const size_t x = sweep_x_axis(sweep);
    const Axis *axis = &((const Sweep *)sweep)->axes[x];
    const double first = axis_position(axis, (*(SweepRow *const *)a)->at[x]);
    const double second = axis_position(axis, (*(SweepRow *const *)b)->at[x]);
    return (first > second) - (first < second);
}

GPtrArray *sweep_curve(const Sweep *sweep, size_t curve) {
    GPtrArray *rows = g_ptr_array_new();
    for (unsigned i = 0; i < sweep->rows->len; i++) {
        SweepRow *row = &g_array_index(sweep->rows, SweepRow, i);
        if (row->at[1 - sweep_x_axis(sweep)] == curve)
            g_ptr_array_add(rows, row);
    }
    g_ptr_array_sort_with_data(rows, compare_by_x, (void *)sweep);
    return rows;
}

Amdahl sweep_amdahl(const Sweep *sweep, size_t curve) {
    const size_t x = sweep_x_axis(sweep);
    if (!counts_groups(&sweep->axes[x]))
        return (Amdahl){NAN, NAN};
    g_autoptr(GPtrArray) rows = sweep_curve(sweep, curve);
    g_autofree double *groups = g_new(double, rows->len);
    g_autofree double *times = g_new(double, rows->len);
    unsigned fastest = 0;
    for (unsigned i = 0; i < rows->len; i++) {
        const SweepRow *row = rows->pdata[i];
        groups[i] = axis_position(&sweep->axes[x], row->at[x]);
        times[i] = row->times[WALL_MS].median;
        fastest = times[i] < times[fastest] ? i : fastest;
    }
    // The law cannot describe a slowdown, so it is fitted only up to one point past the fastest.
    return amdahl_fit(groups, times, MIN(rows->len, fastest + 2));
}
