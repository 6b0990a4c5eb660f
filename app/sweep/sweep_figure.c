#include "sweep/sweep_figure.h"

#include <string.h>

#include "core/settings.h"
#include "sweep/sweep_curves.h"
#include "ui/figure.h"

enum { MAX_PLOTS = 9, MAX_CURVES = 24, THEORY_POINTS = 400, RATE = 0, FIRST_TIME = 1 };

static int observable_of(int quantity) {
    return quantity - FIRST_TIME - SWEPT_TIMES;
}

static GArray *read_quantities(const Sweep *sweep, GStrv given, GError **error) {
    const KsSim *sim = sweep->scene->sim;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, "rate");
    for (int i = 0; i < SWEPT_TIMES; i++)
        g_ptr_array_add(names, (char *)swept_time_names[i]);
    for (size_t i = 0; i < sim->observables_count; i++)
        g_ptr_array_add(names, g_str_equal(sim->observables[i].name, "rate")
                                   ? "observed_rate"
                                   : (char *)sim->observables[i].name);
    const char *usual = sim->sweep.plotted           ? sim->sweep.plotted
                        : sim->observables_count > 0 ? sim->observables[0].name
                                                     : "rate";
    g_autofree char *text =
        given ? g_strjoinv(" ", given)
              : g_strdup(axis_is_about_speed(&sweep->axes[sweep_x_axis(sweep)]) ? "rate" : usual);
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

bool sweep_plots_observables(const Sweep *sweep, GStrv given) {
    g_autoptr(GArray) plotted = read_quantities(sweep, given, NULL);
    for (unsigned i = 0; plotted && i < plotted->len; i++)
        if (observable_of(g_array_index(plotted, int, i)) >= 0)
            return true;
    return false;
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
} OverlayTexture;

static MeanWithError estimate_of(const Row *row, int quantity) {
    if (observable_of(quantity) >= 0)
        return row->observables[observable_of(quantity)];
    return (MeanWithError){quantity == RATE ? row->rate : row->times[quantity - FIRST_TIME].median,
                           NAN};
}

static const char *keep(const OverlayTexture *overlay, char *text) {
    g_autofree char *own = text;
    return g_string_chunk_insert(overlay->text, own);
}

// After Okabe and Ito, who chose them for colour-blind readers. More than those make a gradient.
static KsColour curve_colour(size_t curve, size_t count) {
    static const KsColour colours[] = {KS_RGBA(213, 94, 0, 255),  KS_RGBA(0, 114, 178, 255),
                                       KS_RGBA(0, 158, 115, 255), KS_RGBA(204, 121, 167, 255),
                                       KS_RGBA(230, 159, 0, 255), KS_RGBA(86, 180, 233, 255)};
    const double share = (double)curve / (double)count;
    return count <= G_N_ELEMENTS(colours)
               ? colours[curve]
               : KS_RGBA(20 + 220 * share, 40 + 130 * share * share, 130 - 110 * share, 255);
}

static Series *add_series(const OverlayTexture *overlay, KsStyle style, const char *name,
                          KsColour colour) {
    ks_series(overlay->run, style, name);
    GArray *all = overlay->run->report->series;
    Series *series = &g_array_index(all, Series, all->len - 1);
    series->colour = colour;
    return series;
}

static double x_of(const OverlayTexture *overlay, const Row *row) {
    return axis_place(overlay->x, row->at[sweep_x_axis(overlay->sweep)]);
}

static double x_between(const OverlayTexture *overlay, const GPtrArray *rows, int i) {
    const double low = x_of(overlay, rows->pdata[0]);
    const double high = x_of(overlay, rows->pdata[rows->len - 1]);
    const double share = (double)i / THEORY_POINTS;
    return overlay->x_is_log ? low * pow(high / low, share) : low + (high - low) * share;
}

// Returns whether there is any.
static bool add_theory(const OverlayTexture *overlay, const GPtrArray *rows) {
    const KsSweep *usual = &overlay->sweep->scene->sim->sweep;
    if (!usual->theory || observable_of(overlay->quantity) < 0)
        return false;
    const size_t observable = (size_t)observable_of(overlay->quantity);
    const bool is_smooth = overlay->x->is_numeric && overlay->x->param->kind == KS_PARAM_REAL;
    g_autoptr(Scene) scene = scene_copy(((Row *)rows->pdata[0])->scene);
    Series *series =
        add_series(overlay, KS_THEORY, usual->theory_name ? usual->theory_name : "theory",
                   KS_RGBA(70, 78, 100, 255));
    for (int i = 0; is_smooth && i <= THEORY_POINTS; i++) {
        scene_put(scene, overlay->x->param, x_between(overlay, rows, i));
        ks_point(overlay->run, x_between(overlay, rows, i),
                 usual->theory(scene->params, observable));
    }
    for (unsigned i = 0; !is_smooth && i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        ks_point(overlay->run, x_of(overlay, row), usual->theory(row->scene->params, observable));
    }
    if (series->count == 0)
        series->name = NULL;
    return series->count > 0;
}

static bool add_amdahl(const OverlayTexture *overlay, const GPtrArray *rows, size_t curve,
                       KsColour colour) {
    const Amdahl law = sweep_amdahl(overlay->sweep, curve);
    if (isnan(law.serial) ||
        (overlay->quantity != RATE && overlay->quantity != FIRST_TIME + WALL_MS))
        return false;
    const Row *first = rows->pdata[0];
    const double work = first->rate * first->times[WALL_MS].median;
    g_autofree char *name = sweep_curve_name(overlay->sweep, curve);
    add_series(overlay, KS_THEORY,
               keep(overlay, g_strdup_printf("%s%s, %s%% serial", name, *name ? "" : "Amdahl's law",
                                             format_brief(100 * law.serial).text)),
               colour);
    for (int i = 0; i <= THEORY_POINTS; i++) {
        const double time = amdahl_time(law, x_between(overlay, rows, i));
        ks_point(overlay->run, x_between(overlay, rows, i),
                 overlay->quantity == RATE ? work / time : time);
    }
    return true;
}

// Speeds of named things are bars. All else is dots, which are joined unless a law runs past them.
static void add_curve(const OverlayTexture *overlay, size_t curve) {
    g_autoptr(GPtrArray) rows = sweep_curve(overlay->sweep, curve);
    if (rows->len == 0)
        return;
    const size_t count = sweep_curve_count(overlay->sweep);
    const KsColour colour = curve_colour(curve, count);
    const bool has_fit = add_amdahl(overlay, rows, curve, colour); // Its legend names the curve.
    const char *name =
        count > 1 && !has_fit ? keep(overlay, sweep_curve_name(overlay->sweep, curve)) : NULL;
    const bool in_bars = !overlay->x->is_numeric && observable_of(overlay->quantity) < 0;
    const double width = 0.8 / (double)count;
    const double shift = overlay->x->is_numeric ? 0 : width * ((double)curve + 0.5) - 0.4;
    const bool has_law = add_theory(overlay, rows);
    const KsStyle styles[] = {in_bars ? KS_BARS : KS_DOTS, KS_SPANS, KS_FIT};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        if (styles[i] == KS_FIT && (has_fit || has_law || !overlay->x->is_numeric))
            break;
        add_series(overlay, styles[i], i == 0 ? name : NULL, colour)->width = 0.9 * width;
        for (unsigned j = 0; j < rows->len; j++) {
            const MeanWithError y = estimate_of(rows->pdata[j], overlay->quantity);
            const double x = x_of(overlay, rows->pdata[j]) + shift;
            const double reach = styles[i] == KS_SPANS ? y.error : 0;
            ks_point(overlay->run, x, y.mean - reach);
            if (styles[i] == KS_SPANS)
                ks_point(overlay->run, x, y.mean + reach);
        }
    }
}

static const char *label_of(const OverlayTexture *overlay) {
    const KsSim *sim = overlay->sweep->scene->sim;
    if (observable_of(overlay->quantity) >= 0)
        return keep(overlay,
                    g_strdelimit(g_strdup(sim->observables[observable_of(overlay->quantity)].name),
                                 "_", ' '));
    static const char *const times[] = {"kernel", "transfer", "wall"};
    return keep(overlay,
                overlay->quantity == RATE
                    ? g_strconcat("rate, ", sim->rate_unit, NULL)
                    : g_strdup_printf("%s time, ms a %s", times[overlay->quantity - FIRST_TIME],
                                      sim->step_name));
}

// What it takes to make the figure again.
static char *caption_of(const Sweep *sweep) {
    const Scene *scene = sweep->scene;
    const KsSim *sim = scene->sim;
    const Row *first = &g_array_index(sweep->rows, Row, 0);
    g_autoptr(Scene) usual = scene_new(sim);
    GString *text = g_string_new(NULL);
    if (sweep->device)
        g_string_append_printf(text, "On %s (%s). ", first->device.id, first->device.name);
    g_string_append_printf(
        text, "Each point is %s%s %s%s after %s of warm-up", sim->finishes ? "at most " : "",
        format_rounded((double)sweep->steps).text, sim->step_name, sweep->steps == 1 ? "" : "s",
        format_rounded((double)sweep->warmup).text);
    if (sweep->repeats > 1)
        g_string_append_printf(text, ", on each of %" G_GUINT64_FORMAT " seeds", sweep->repeats);
    const char *joint = ", with";
    for (size_t i = 0; i <= sim->params_count; i++) {
        const bool is_swept = sweep->axes[0].setting == (int)i ||
                              (sweep->axis_count > 1 && sweep->axes[1].setting == (int)i);
        if (is_swept || g_str_equal(setting_text(scene, i).text, setting_text(usual, i).text))
            continue;
        g_string_append_printf(text, "%s %s=%s", joint, setting_name(sim, i),
                               setting_shown(scene, i).text);
        joint = "";
    }
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

bool sweep_draw(const Sweep *sweep, const GArray *plotted, bool is_log, const char *path,
                GError **error) {
    Report *report = report_new();
    g_autoptr(GStringChunk) text = g_string_chunk_new(256);
    KsRun run = {.scene = sweep->scene, .report = report};
    OverlayTexture overlay = {sweep, &sweep->axes[sweep_x_axis(sweep)], .run = &run, .text = text};
    overlay.x_is_log = overlay.x->is_numeric && (is_log || overlay.x->is_geometric);
    for (size_t i = 0; i < overlay.x->count; i++)
        overlay.x_is_log &= axis_place(overlay.x, i) > 0;
    for (unsigned i = 0; i < plotted->len; i++) {
        overlay.quantity = g_array_index(plotted, int, i);
        bool y_is_log = is_log;
        for (unsigned j = 0; j < sweep->rows->len; j++)
            y_is_log &=
                !(estimate_of(&g_array_index(sweep->rows, Row, j), overlay.quantity).mean <= 0);
        if (is_log && !y_is_log)
            log_error("%s is not always above 0, so its axis stays linear", label_of(&overlay));
        ks_plot(&run, (KsAxis){overlay.x->name, .is_log = overlay.x_is_log},
                (KsAxis){label_of(&overlay), .is_log = y_is_log});
        Plot *plot = &g_array_index(report->plots, Plot, i);
        plot->is_figure = true;
        plot->names = overlay.x->is_numeric ? NULL : (const char *const *)overlay.x->values;
        for (size_t curve = 0; curve < sweep_curve_count(sweep); curve++)
            add_curve(&overlay, curve);
    }
    g_autofree char *caption = caption_of(sweep);
    const bool ok = figure_write(path, sweep->scene->sim->title, caption, report, error);
    report_unref(report);
    return ok;
}
