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

MeanWithError sweep_crossing(const Sweep *sweep, size_t curve, size_t observable) {
    const size_t x = sweep_x_axis(sweep);
    const KsParam *along = sweep->axes[x].param;
    const KsParam *across = sweep->axes[1 - x].param;
    // A size is a whole number that restarts.
    if (curve == 0 || !sweep->scene->sim->observables[observable].crosses || !along || !across ||
        along->kind != KS_PARAM_REAL || across->kind != KS_PARAM_INT || !across->restarts)
        return (MeanWithError){NAN, NAN};
    g_autoptr(GPtrArray) rows = sweep_curve(sweep, curve);
    g_autoptr(GPtrArray) others = sweep_curve(sweep, curve - 1);
    g_autofree double *places = g_new(double, rows->len);
    g_autofree MeanWithError *gaps = g_new(MeanWithError, rows->len);
    size_t count = 0;
    for (unsigned i = 0; i < rows->len; i++) {
        for (unsigned j = 0; j < others->len; j++) {
            const SweepRow *row = rows->pdata[i];
            const SweepRow *other = others->pdata[j];
            const MeanWithError a = row->observables[observable];
            const MeanWithError b = other->observables[observable];
            if (row->at[x] != other->at[x] || !(a.error > 0 && b.error > 0))
                continue;
            places[count] = axis_position(&sweep->axes[x], row->at[x]);
            gaps[count++] = (MeanWithError){a.mean - b.mean, hypot(a.error, b.error)};
        }
    }
    return zero_crossing(places, gaps, count);
}
