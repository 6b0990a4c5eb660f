#include "sweep/sweep_figure.h"

#include <string.h>

#include "core/settings.h"
#include "sweep/sweep_curves.h"
#include "ui/figure.h"

enum { MAX_PLOTS = 9, MAX_CURVES = 24, THEORY_POINTS = 400, RATE = 0, FIRST_TIME = 1 };

static int observable_of(int quantity) {
    return quantity - FIRST_TIME - SWEPT_TIMES;
}

const char *sweep_quantity_name(const Sweep *sweep, int quantity) {
    if (observable_of(quantity) < 0)
        return quantity == RATE ? "rate" : swept_time_names[quantity - FIRST_TIME];
    const char *name = sweep->scene->sim->observables[observable_of(quantity)].name;
    return g_str_equal(name, "rate") ? "observed_rate" : name;
}

static GArray *read_quantities(const Sweep *sweep, GStrv given, GError **error) {
    const KsSim *sim = sweep->scene->sim;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int quantity = 0; observable_of(quantity) < (int)sim->observables_count; quantity++)
        g_ptr_array_add(names, (char *)sweep_quantity_name(sweep, quantity));
    const char *default_names = sim->sweep.plotted           ? sim->sweep.plotted
                                : sim->observables_count > 0 ? sim->observables[0].name
                                                             : "rate";
    g_autofree char *text =
        given
            ? g_strjoinv(" ", given)
            : g_strdup(axis_affects_only_speed(&sweep->axes[sweep_x_axis(sweep)]) ? "rate"
                                                                                  : default_names);
    g_auto(GStrv) words = split_words(g_strdelimit(text, ",;", ' '));
    g_autoptr(GArray) plotted = g_array_new(FALSE, FALSE, sizeof(int));
    for (char **word = words; *word; word++) {
        const bool has_prefix =
            g_str_has_prefix(*word, "observed_") && !g_str_equal(*word, "observed_rate");
        const int found = names_find(NAMES(names->pdata, names->len),
                                     *word + (has_prefix ? strlen("observed_") : 0), "--y", error);
        if (found < 0)
            return NULL;
        g_array_append_val(plotted, found);
    }
    return g_steal_pointer(&plotted);
}

static bool plots_any(const Sweep *sweep, GStrv given, bool observable) {
    g_autoptr(GArray) plotted = read_quantities(sweep, given, NULL);
    for (unsigned i = 0; plotted && i < plotted->len; i++)
        if ((observable_of(g_array_index(plotted, int, i)) >= 0) == observable)
            return true;
    return false;
}

bool sweep_plots_observables(const Sweep *sweep, GStrv given) {
    return plots_any(sweep, given, true);
}

bool sweep_plots_speed(const Sweep *sweep, GStrv given) {
    return plots_any(sweep, given, false);
}

GArray *sweep_read_plotted(const Sweep *sweep, GStrv given, GError **error) {
    g_autoptr(GArray) plotted = read_quantities(sweep, given, error);
    if (!plotted)
        return NULL;
    if (plotted->len == 0 || plotted->len > MAX_PLOTS)
        (void)refusal(error, "--y takes from 1 to %d names", MAX_PLOTS);
    else if (sweep_curve_count(sweep) > MAX_CURVES)
        (void)refusal(
            error,
            "a figure has room for %d curves; give the longer --over first, or ask for only --csv",
            MAX_CURVES);
    else
        return g_steal_pointer(&plotted);
    return NULL;
}

// One plot while it is being put together.
typedef struct {
    const Sweep *sweep;
    const Axis *x;
    bool x_is_log;
    int quantity;
    KsRun *run;
    GStringChunk *text;
} PlotBuilder;

MeanWithError sweep_estimate(const SweepRow *row, int quantity) {
    if (observable_of(quantity) >= 0)
        return row->observables[observable_of(quantity)];
    return (MeanWithError){quantity == RATE ? row->rate : row->times[quantity - FIRST_TIME].median,
                           NAN};
}

// Frees `text`, and returns a copy that lasts until the figure is written.
static const char *intern(const PlotBuilder *builder, char *text) {
    g_autofree char *owned = text;
    return g_string_chunk_insert(builder->text, owned);
}

// The colours are Okabe and Ito's palette for colour-blind readers. If there are more curves than
// that has colours, they get a gradient.
static KsColour curve_colour(size_t curve, size_t count) {
    static const KsColour colours[] = {KS_RGBA(213, 94, 0, 255),  KS_RGBA(0, 114, 178, 255),
                                       KS_RGBA(0, 158, 115, 255), KS_RGBA(204, 121, 167, 255),
                                       KS_RGBA(230, 159, 0, 255), KS_RGBA(86, 180, 233, 255)};
    const double fraction = (double)curve / (double)count;
    return count <= G_N_ELEMENTS(colours)
               ? colours[curve]
               : KS_RGBA(20 + 220 * fraction, 40 + 130 * fraction * fraction, 130 - 110 * fraction,
                         255);
}

static Series *add_series(const PlotBuilder *builder, KsStyle style, const char *name,
                          KsColour colour) {
    ks_series(builder->run, style, name);
    GArray *all = builder->run->report->series;
    Series *series = &g_array_index(all, Series, all->len - 1);
    series->colour = colour;
    return series;
}

static double x_of(const PlotBuilder *builder, const SweepRow *row) {
    return axis_position(builder->x, row->at[sweep_x_axis(builder->sweep)]);
}

static double x_between(const PlotBuilder *builder, const GPtrArray *rows, int i) {
    const double low = x_of(builder, rows->pdata[0]);
    const double high = x_of(builder, rows->pdata[rows->len - 1]);
    const double fraction = (double)i / THEORY_POINTS;
    return builder->x_is_log ? low * pow(high / low, fraction) : low + (high - low) * fraction;
}

// Adds the sim's theory for this quantity as a curve. Returns false if there is none.
static bool add_theory(const PlotBuilder *builder, const GPtrArray *rows) {
    const KsSweep *declared = &builder->sweep->scene->sim->sweep;
    if (!declared->theory || observable_of(builder->quantity) < 0)
        return false;
    const size_t observable = (size_t)observable_of(builder->quantity);
    const bool is_smooth = builder->x->is_numeric && builder->x->param->kind == KS_PARAM_REAL;
    g_autoptr(Scene) scene = scene_copy(((SweepRow *)rows->pdata[0])->scene);
    Series *series =
        add_series(builder, KS_THEORY, declared->theory_name ? declared->theory_name : "theory",
                   KS_RGBA(70, 78, 100, 255));
    for (int i = 0; is_smooth && i <= THEORY_POINTS; i++) {
        scene_put(scene, builder->x->param, x_between(builder, rows, i));
        ks_point(builder->run, x_between(builder, rows, i),
                 declared->theory(scene->params, observable));
    }
    for (unsigned i = 0; !is_smooth && i < rows->len; i++) {
        const SweepRow *row = rows->pdata[i];
        ks_point(builder->run, x_of(builder, row),
                 declared->theory(row->scene->params, observable));
    }
    if (series->count == 0)
        series->name = NULL;
    return series->count > 0;
}

static bool add_amdahl(const PlotBuilder *builder, const GPtrArray *rows, size_t curve,
                       KsColour colour) {
    const Amdahl law = sweep_amdahl(builder->sweep, curve);
    if (isnan(law.serial) ||
        (builder->quantity != RATE && builder->quantity != FIRST_TIME + WALL_MS))
        return false;
    const SweepRow *first = rows->pdata[0];
    const double work = first->rate * first->times[WALL_MS].median;
    g_autofree char *name = sweep_curve_name(builder->sweep, curve);
    add_series(
        builder, KS_THEORY,
        intern(builder, g_strdup_printf("%s%s, %s%% serial", name, *name ? "" : "Amdahl's law",
                                        format_brief(100 * law.serial).text)),
        colour);
    for (int i = 0; i <= THEORY_POINTS; i++) {
        const double time = amdahl_time(law, x_between(builder, rows, i));
        ks_point(builder->run, x_between(builder, rows, i),
                 builder->quantity == RATE ? work / time : time);
    }
    return true;
}

// Speeds along a non-numeric axis are drawn as bars, and all else as dots. Dots along a numeric
// axis are joined, unless a theory or a fit is drawn through them.
static void add_curve(const PlotBuilder *builder, size_t curve) {
    g_autoptr(GPtrArray) rows = sweep_curve(builder->sweep, curve);
    if (rows->len == 0)
        return;
    const size_t count = sweep_curve_count(builder->sweep);
    const KsColour colour = curve_colour(curve, count);
    // The legend of a fit also names the curve.
    const bool has_fit = add_amdahl(builder, rows, curve, colour);
    const char *name =
        count > 1 && !has_fit ? intern(builder, sweep_curve_name(builder->sweep, curve)) : NULL;
    const bool in_bars = !builder->x->is_numeric && observable_of(builder->quantity) < 0;
    const double width = 0.8 / (double)count;
    const double shift = builder->x->is_numeric ? 0 : width * ((double)curve + 0.5) - 0.4;
    const bool has_law = add_theory(builder, rows);
    const KsStyle styles[] = {in_bars ? KS_BARS : KS_DOTS, KS_SPANS, KS_FIT};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        if (styles[i] == KS_FIT && (has_fit || has_law || !builder->x->is_numeric))
            break;
        add_series(builder, styles[i], i == 0 ? name : NULL, colour)->width = 0.9 * width;
        for (unsigned j = 0; j < rows->len; j++) {
            const MeanWithError y = sweep_estimate(rows->pdata[j], builder->quantity);
            const double x = x_of(builder, rows->pdata[j]) + shift;
            const double half_span = styles[i] == KS_SPANS ? y.error : 0;
            ks_point(builder->run, x, y.mean - half_span);
            if (styles[i] == KS_SPANS)
                ks_point(builder->run, x, y.mean + half_span);
        }
    }
}

static const char *label_of(const PlotBuilder *builder) {
    const KsSim *sim = builder->sweep->scene->sim;
    if (observable_of(builder->quantity) >= 0)
        return intern(
            builder, g_strdelimit(g_strdup(sim->observables[observable_of(builder->quantity)].name),
                                  "_", ' '));
    static const char *const times[] = {"kernel", "transfer", "wall"};
    return intern(builder,
                  builder->quantity == RATE
                      ? g_strconcat("rate, ", sim->rate_unit, NULL)
                      : g_strdup_printf("%s time, ms a %s", times[builder->quantity - FIRST_TIME],
                                        sim->step_name));
}

// Returns a caption with all that it takes to reproduce the figure.
static char *caption_of(const Sweep *sweep) {
    const Scene *scene = sweep->scene;
    const KsSim *sim = scene->sim;
    const SweepRow *first = &g_array_index(sweep->rows, SweepRow, 0);
    g_autoptr(Scene) defaults = scene_new(sim);
    GString *text = g_string_new(NULL);
    if (sweep->device)
        g_string_append_printf(text, "On %s (%s). ", first->device.id, first->device.name);
    g_string_append_printf(text, "Each point is %s%s %s%s after %s of warm-up",
                           sim->finishes                     ? "at most "
                           : sweep->max_steps > sweep->steps ? "at least "
                                                             : "",
                           format_rounded((double)sweep->steps).text, sim->step_name,
                           plural_ending(sim->step_name, (double)sweep->steps),
                           format_rounded((double)sweep->warmup).text);
    if (sweep->repeats > 1)
        g_string_append_printf(text, ", on each of %" G_GUINT64_FORMAT " seeds", sweep->repeats);
    const char *separator = ", with";
    for (size_t i = 0; i <= sim->params_count; i++) {
        const bool is_swept = sweep->axes[0].setting == (int)i ||
                              (sweep->axis_count > 1 && sweep->axes[1].setting == (int)i);
        if (is_swept || g_str_equal(setting_text(scene, i).text, setting_text(defaults, i).text))
            continue;
        g_string_append_printf(text, "%s %s=%s", separator, setting_name(sim, i),
                               setting_shown(scene, i).text);
        separator = "";
    }
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

bool sweep_draw(const Sweep *sweep, const GArray *plotted, bool is_log, const char *path,
                GError **error) {
    Report *report = report_new();
    g_autoptr(GStringChunk) text = g_string_chunk_new(256);
    KsRun run = {.scene = sweep->scene, .report = report};
    PlotBuilder builder = {sweep, &sweep->axes[sweep_x_axis(sweep)], .run = &run, .text = text};
    builder.x_is_log = builder.x->is_numeric && (is_log || builder.x->is_geometric);
    for (size_t i = 0; i < builder.x->count; i++)
        builder.x_is_log &= axis_position(builder.x, i) > 0;
    for (unsigned i = 0; i < plotted->len; i++) {
        builder.quantity = g_array_index(plotted, int, i);
        bool y_is_log = is_log;
        for (unsigned j = 0; j < sweep->rows->len; j++)
            y_is_log &=
                !(sweep_estimate(&g_array_index(sweep->rows, SweepRow, j), builder.quantity).mean <=
                  0);
        if (is_log && !y_is_log)
            log_error("%s is not always above 0, so its axis stays linear", label_of(&builder));
        ks_plot(&run, (KsAxis){builder.x->name, .is_log = builder.x_is_log},
                (KsAxis){label_of(&builder), .is_log = y_is_log});
        Plot *plot = &g_array_index(report->plots, Plot, i);
        plot->is_figure = true;
        plot->names = builder.x->is_numeric ? NULL : (const char *const *)builder.x->values;
        for (size_t curve = 0; curve < sweep_curve_count(sweep); curve++)
            add_curve(&builder, curve);
    }
    g_autofree char *caption = caption_of(sweep);
    const bool ok = figure_write(path, sweep->scene->sim->title, caption, report, error);
    report_unref(report);
    return ok;
}
