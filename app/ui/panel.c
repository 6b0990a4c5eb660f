#include "ui/panel.h"

#include "core/settings.h"
#include "ui/grade_list.h"
#include "ui/ladder_list.h"
#include "ui/launch_list.h"
#include "ui/plot.h"
#include "ui/video_panel.h"

// Lengths in ems.
static const double margin = 1;
static const double row_height = 1.42;
static const double value_width = 6.2;
static const double arrow_width = 1.1;
static const double small = 0.9;
static const double help_height = 2.8;
static const double min_plot_height = 8.2;
static const double max_plot_height = 12;
static const double footer_height = 1.9;
enum { OBSERVABLES_PER_ROW = 3, MAX_SHORT_SYMBOL_LENGTH = 8, MIN_ROWS = 4 };

static double draw_rule(const Painter *painter, KsRect box, double y) {
    const KsRect line = {box.x, y + 0.3 * painter->em, box.width, fmax(1, round(painter->em / 16))};
    painter_box(painter, line, 0, painter->theme->line, 1);
    return y + 0.75 * painter->em;
}

static double draw_device(const Painter *painter, KsRect box, double y, const DeviceInfo *device) {
    const Theme *theme = painter->theme;
    const double em = painter->em;
    const TextStyle badge = {theme->panel, 0.9, .bold = true};
    const double width = painter_measure(painter, badge, device->id).width + em;
    painter_box(painter, (KsRect){box.x, y, width, 1.4 * em}, 0.3 * em, theme->accent, 1);
    painter_text(painter, box.x + 0.5 * em, y + 0.12 * em, badge, device->id);
    painter_text(painter, box.x + width + 0.5 * em, y + 0.12 * em,
                 (TextStyle){theme->text, 0.9, .width = box.width - width - 0.5 * em},
                 device->name);
    return y + 1.65 * em;
}

static void draw_rate(const Painter *painter, KsRect box, double y, const View *view) {
    const Theme *theme = painter->theme;
    const Report *report = view->report;
    const double em = painter->em;
    const ShortString rate = format_rate(report->rate);
    g_autofree char *what =
        g_strconcat(report->scene->sim->rate_unit, ", ", report->rung->name, NULL);
    g_autofree char *status = report->paused ? g_strdup(report->finished ? "done" : "paused")
                                             : g_strdup_printf("%.0f fps", view->fps);
    const TextStyle note_style = {report->paused ? theme->accent : theme->faint, small,
                                  report->paused, ALIGN_RIGHT};

    const double rate_size = fmin(1.6, 10.0 / (double)g_utf8_strlen(rate.text, -1));
    const double left = box.x +
                        painter_text(painter, box.x, y + 0.98 * (1.6 - rate_size) * em,
                                     (TextStyle){theme->accent, rate_size, .bold = true}, rate.text)
                            .width +
                        0.4 * em;
    double right = box.x + box.width;
    if (report->paused || view->fps > 0)
        right -= painter_text(painter, right, y + 0.68 * em, note_style, status).width + 0.3 * em;
    const double natural = painter_measure(painter, (TextStyle){.size = 1}, what).width;
    const double size = CLAMP(0.96 * (right - left) / natural, 0.7, 0.95);
    painter_text(painter, left, y + (1.55 - 0.98 * size) * em,
                 (TextStyle){theme->text, size, .width = right - left}, what);
}

static double draw_header(const Painter *painter, KsRect box, const View *view) {
    const Theme *theme = painter->theme;
    const Report *report = view->report;
    const KsSim *sim = report->scene->sim;
    const double em = painter->em;
    const double right = box.x + box.width;
    const TextStyle note_style = {theme->faint, small, .align = ALIGN_RIGHT};
    const bool is_puzzle = report->grade.count > 0;
    double y = box.y;

    g_autoptr(GString) step = g_string_new(NULL);
    g_string_printf(step, "%s %s", sim->step_name, format_rounded((double)report->step).text);
    if (report->progress > 0 && report->is_slow)
        g_string_append_printf(step, " +%.0f%%", 100 * report->progress);
    const double taken =
        painter_text(painter, right, y + 0.33 * em, note_style, is_puzzle ? "" : step->str).width;
    painter_text(painter, box.x, y,
                 (TextStyle){theme->text, 1.25, true, .width = box.width - taken}, sim->title);
    y = draw_device(painter, box, y + 1.9 * em, &report->device);
    const TextStyle advice_style = {theme->accent, small, .width = box.width, .lines = 3};
    if (report->gpu_advice && !is_puzzle)
        y += painter_text(painter, box.x, y, advice_style, report->gpu_advice).height;
    if (*report->advice)
        y += painter_text(painter, box.x, y, advice_style, report->advice).height;

    if (is_puzzle)
        return draw_rule(painter, box, y);
    draw_rate(painter, box, y, view);
    return draw_rule(painter, box, y + 2.05 * em);
}

// Returns the setting in that row. Only settings that apply have a row.
static size_t setting_in_row(const Scene *scene, size_t row) {
    size_t setting = 0;
    while (!setting_applies(scene, setting) || row-- > 0)
        setting++;
    return setting;
}

static size_t rows_before(const Scene *scene, size_t setting) {
    size_t rows = 0;
    for (size_t i = 0; i < setting; i++)
        rows += setting_applies(scene, i);
    return rows;
}

static void draw_arrow(const Painter *painter, double x, double y, double direction,
                       Colour colour) {
    const double size = 0.24 * painter->em;
    cairo_move_to(painter->cairo, x - direction * size / 2, y - size);
    cairo_line_to(painter->cairo, x + direction * size / 2, y);
    cairo_line_to(painter->cairo, x - direction * size / 2, y + size);
    painter_colour(painter, colour, 1);
    cairo_set_line_width(painter->cairo, 0.1 * painter->em);
    cairo_stroke(painter->cairo);
}

static void draw_row(const Painter *painter, KsRect box, const View *view, size_t setting) {
    const Theme *theme = painter->theme;
    const Scene *scene = view->report->panel_scene;
    const double em = painter->em;
    const bool selected = setting == view->selected;
    const double right = box.x + box.width;
    const double top = box.y + 0.1 * em;
    if (selected)
        painter_box(painter, (KsRect){box.x - 0.45 * em, box.y, box.width + 0.6 * em, box.height},
                    0.3 * em, theme->raised, 1);

    const char *name = setting_name(scene->sim, setting);
    const ShortString value = setting_shown(scene, setting);
    painter_text(painter, box.x, top,
                 (TextStyle){selected ? theme->text : theme->faint, 1,
                             .width = box.width - (value_width + 2 * arrow_width) * em},
                 name);
    const char *text = g_str_equal(name, "kernel") ? view->report->rung->name : value.text;
    const double available = (value_width + 0.6) * em;
    const double needed = painter_measure(painter, (TextStyle){.size = 1}, text).width;
    // A long value, such as a box, shrinks.
    const double size = CLAMP(0.97 * available / needed, 0.68, 1);
    painter_text(painter, right - (arrow_width + value_width / 2) * em,
                 top + 0.65 * (1 - size) * em,
                 (TextStyle){selected ? theme->accent : theme->text, size, .align = ALIGN_CENTRE,
                             .width = available},
                 text);
    const Colour arrows = selected ? theme->accent : theme->line;
    const double middle = box.y + box.height / 2;
    draw_arrow(painter, right - (1.5 * arrow_width + value_width) * em, middle, -1, arrows);
    draw_arrow(painter, right - arrow_width / 2 * em, middle, 1, arrows);
}

// `kernel` and `speed` come last, and stay in view while the parameters above them scroll.
static size_t pinned_rows(const Scene *scene) {
    const KsSim *sim = scene->sim;
    return sim->rungs_count > 1
               ? rows_before(scene, setting_count(sim)) - rows_before(scene, sim->params_count)
               : 0;
}

// `index` counts the rows on screen.
static size_t setting_on_screen(const View *view, const PanelRows *rows, size_t index) {
    return setting_in_row(view->report->panel_scene, index < rows->shown
                                                         ? view->first_row + index
                                                         : rows->total + index - rows->shown);
}

static double draw_rows(const Painter *painter, View *view, PanelRows *rows) {
    const Scene *scene = view->report->panel_scene;
    const KsRect box = rows->box;
    const size_t selected = rows_before(scene, view->selected);
    if (rows->last_selected != view->selected && selected < rows->total)
        view->first_row =
            CLAMP(view->first_row, selected + 1 - MIN(selected + 1, rows->shown), selected);
    rows->last_selected = view->selected;
    view->first_row = MIN(view->first_row, rows->total - rows->shown);

    for (size_t i = 0; i < rows->shown + rows->pinned; i++)
        draw_row(painter,
                 (KsRect){box.x, box.y + (double)i * rows->row_height, box.width, rows->row_height},
                 view, setting_on_screen(view, rows, i));
    if (rows->shown < rows->total) {
        const KsRect track = {box.x + box.width + 0.42 * painter->em, box.y, 0.26 * painter->em,
                              rows->row_height * (double)rows->shown};
        const double each = track.height / (double)rows->total;
        const KsRect thumb = {track.x, box.y + each * (double)view->first_row, track.width,
                              each * (double)rows->shown};
        painter_box(painter, track, 0.12 * painter->em, painter->theme->raised, 1);
        painter_box(painter, thumb, 0.12 * painter->em, painter->theme->faint, 0.8);
    }
    const double y = box.y + box.height;
    painter_text(painter, box.x, y + 0.3 * painter->em,
                 (TextStyle){painter->theme->faint, small, .width = box.width, .lines = 2},
                 setting_help(scene->sim, view->selected));
    return draw_rule(painter, box, y + (help_height - 0.3) * painter->em);
}

// Returns an observable's first cell in the panel's grid, and moves `*next` to the next free cell.
static size_t allocate_cell(const KsObservable *observable, size_t *next) {
    if (!observable->symbol)
        return *next;
    const bool is_wide =
        observable->in_full || g_utf8_strlen(observable->symbol, -1) > MAX_SHORT_SYMBOL_LENGTH;
    const size_t cells = is_wide ? OBSERVABLES_PER_ROW : 1;
    const size_t first = (*next + cells - 1) / cells * cells;
    *next = first + cells;
    return first;
}

static double observable_rows(const KsSim *sim) {
    size_t cells = 0;
    for (size_t i = 0; i < sim->observables_count; i++)
        allocate_cell(&sim->observables[i], &cells);
    return ceil((double)cells / OBSERVABLES_PER_ROW);
}

static ShortString format_observable(double value, const KsObservable *observable) {
    ShortString formatted = {"–"};
    if (observable->in_full && observable->whole && fabs(value) < 0x1p53)
        return format_rounded(value);
    if (observable->in_full && isfinite(value) && observable->scientific)
        return fabs(value) < 0.1 ? format_four_digits(value) : format_six_digits(value);
    if (observable->in_full && isfinite(value)) {
        g_ascii_formatd(formatted.text, sizeof formatted.text, "%#.8g", value);
        return formatted;
    }
    if (observable->scientific && value != 0 && fabs(value) < 1e-3)
        return format_power(value);
    if (fabs(value) < 5e-4) // Not "-0.000".
        value = 0;
    if (observable->whole && value >= 1e4 && value < 1e9)
        g_snprintf(formatted.text, sizeof formatted.text, value < 999500 ? "%.0fk" : "%.3gM",
                   value / (value < 999500 ? 1e3 : 1e6));
    else if (fabs(value) >= 1e5)
        formatted = isfinite(value) ? format_brief(value) : formatted;
    else if (isfinite(value))
        g_snprintf(formatted.text, sizeof formatted.text, "%.*f",
                   observable->whole ? 0 : (int)fmax(0, 3 - floor(log10(fmax(fabs(value), 1)))),
                   value);
    return formatted;
}

static void draw_observables(const Painter *painter, KsRect box, double y, const Report *report) {
    const KsSim *sim = report->panel_scene->sim;
    const double em = painter->em;
    const double gap = 1.1 * em;
    const double pitch = (box.width + gap) / OBSERVABLES_PER_ROW;
    size_t next = 0;
    for (size_t i = 0; i < sim->observables_count; i++) {
        if (!sim->observables[i].symbol)
            continue;
        const size_t cell = allocate_cell(&sim->observables[i], &next);
        const size_t row = cell / OBSERVABLES_PER_ROW;
        const double left = box.x + pitch * (double)(cell % OBSERVABLES_PER_ROW);
        const double top = y + row_height * em * (double)row;
        const double width = pitch * (double)(next - cell) - gap;
        const char *symbol = sim->observables[i].symbol;
        const bool is_equilibrating =
            report->is_equilibrating && sim->observables[i].span == KS_RUNNING_MEAN;
        const ShortString value =
            is_equilibrating ? short_string("settling")
                             : format_observable(report->observables[i], &sim->observables[i]);
        const TextStyle style = {is_equilibrating ? painter->theme->faint : painter->theme->text,
                                 0.95, .align = ALIGN_RIGHT};
        const double taken = painter_text(painter, left + width, top, style, value.text).width;
        const double natural = painter_measure(painter, (TextStyle){.size = 1}, symbol).width;
        const double size = CLAMP((width - taken - 0.35 * em) / natural, 0.7, 0.95);
        painter_text(painter, left, top + (0.95 - size) * em,
                     (TextStyle){painter->theme->faint, size}, symbol);
    }
}

static void draw_footer(const Painter *painter, KsRect box, const Report *report) {
    const KsSim *sim = report->scene->sim;
    const bool inspects = report->inspection.is_open;
    const char *const hints[][2] = {
        {"H", "help"},
        {"X", "trace"},
        {"B", "backend"},
        {sim->rungs_count > 1 ? "K" : "T", sim->rungs_count > 1 ? "kernel" : "timing"},
        {inspects || sim->presets_count == 1 ? "I" : "1, 2…", inspects ? "the sim"
                                                              : sim->presets_count == 1
                                                                  ? "inspect"
                                                                  : "presets"}};
    const double y = box.y + box.height - 0.9 * painter->em;
    double x = box.x;
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++) {
        const TextStyle key = {painter->theme->accent, small, .bold = true};
        const TextStyle what = {painter->theme->faint, small};
        const double width = painter_measure(painter, key, hints[i][0]).width + 0.25 * painter->em;
        if (x + width + painter_measure(painter, what, hints[i][1]).width >
            box.x + box.width + painter->em / 2)
            break;
        painter_text(painter, x, y, key, hints[i][0]);
        x += width + painter_text(painter, x + width, y, what, hints[i][1]).width +
             0.75 * painter->em;
    }
}

static double observables_height(const Report *report) {
    return row_height * observable_rows(report->panel_scene->sim) + 0.4;
}

// A lesson has its ladder in place of plots.
static bool shows_ladder(const Report *report) {
    return *report->recorded_times.gpu.text && !report->inspection.is_open;
}

typedef struct {
    unsigned plots;
    double plot_height, plot_em;
} PlotRoom;

// The height goes first to one plot, then to MIN_ROWS rows, then to more plots, and then to more
// rows. Where large text leaves little room, the plots have smaller text.
static PlotRoom share_room(const View *view, double height, PanelRows *rows) {
    const Report *report = view->report;
    const Scene *scene = report->panel_scene;
    const double em = view_em(view);
    rows->row_height = row_height * em;
    rows->pinned = pinned_rows(scene);
    rows->total = rows_before(scene, setting_count(scene->sim)) - rows->pinned;
    height -= (help_height + observables_height(report) + footer_height - 0.25) * em +
              rows->row_height * (double)rows->pinned;

    const double plot_ems = shows_ladder(report) ? ladder_list_ems(report) : min_plot_height;
    const double plot_em =
        fmin(fmax((height - 2 * rows->row_height) / plot_ems, 0.75 * default_em(view->size)), em);
    const double wanted = shows_ladder(report) ? 1 : report->plots->len;
    const double beside_rows = floor(
        (height - rows->row_height * (double)MIN(MIN_ROWS, rows->total)) / (plot_ems * plot_em));
    const double plots =
        fmin(fmax(beside_rows, height - rows->row_height >= plot_ems * plot_em), wanted);
    rows->shown =
        MIN((size_t)fmax(floor((height - plots * plot_ems * plot_em) / rows->row_height + 0.01), 1),
            rows->total);
    height -= rows->row_height * (double)rows->shown;
    return (PlotRoom){(unsigned)plots,
                      fmin(height / fmax(plots, 1), fmax(max_plot_height, plot_ems) * em), plot_em};
}

void panel_draw(const Painter *painter, KsRect box, View *view, PanelRows *rows) {
    const Report *report = view->report;
    const double em = painter->em;
    painter_box(painter, box, 0, painter->theme->panel, 1);
    box = (KsRect){box.x + margin * em, box.y + 0.7 * em, box.width - 2 * margin * em,
                   box.height - 1.4 * em};
    double y = draw_header(painter, box, view);
    rows->timeline = rows->launches = rows->tests = (KsRect){0};
    if (report->launches.count > 0)
        y = draw_rule(painter, box, launch_list_draw(painter, box, y, report, &rows->launches));
    if (report->scene->input_kind->is_streamed)
        y = draw_rule(painter, box, video_panel_draw(painter, box, y, report, &rows->timeline));

    if (report->grade.count > 0 && !report->inspection.is_open) {
        *rows = (PanelRows){.tests = grade_list_draw(painter, box, y, report)};
        return;
    }
    const PlotRoom room = share_room(view, box.y + box.height - y, rows);
    rows->box =
        (KsRect){box.x, y, box.width, rows->row_height * (double)(rows->shown + rows->pinned)};
    y = draw_rows(painter, view, rows);
    draw_observables(painter, box, y, report);
    y += observables_height(report) * em;
    Painter for_plots = *painter;
    for_plots.em = room.plot_em;
    for (unsigned i = 0; i < room.plots; i++) {
        const KsRect place = {box.x, y + i * room.plot_height, box.width, room.plot_height};
        if (shows_ladder(report))
            ladder_list_draw(&for_plots, place, report);
        else
            plot_draw(&for_plots, place, report, &g_array_index(report->plots, Plot, i));
    }
    draw_footer(painter, box, report);
}

PanelPart panel_part_at(const View *view, const PanelRows *rows, double x, double y,
                        size_t *index) {
    const Scene *scene = view->report->panel_scene;
    const KsRect box = rows->box;
    const KsRect line = rows->timeline;
    const KsRect tests = rows->tests;
    if (view->panel_hidden || view->shows_about)
        return PART_NONE;
    if (x >= tests.x && y >= tests.y && y < tests.y + tests.height) {
        *index = (size_t)((y - tests.y) / tests.height * view->report->grade.count);
        return PART_TEST;
    }
    if (y >= line.y && y < line.y + line.height)
        return PART_TIMELINE;
    const LaunchList *launches = &view->report->launches;
    if (x >= box.x && y >= rows->launches.y && y < rows->launches.y + rows->launches.height) {
        *index = launches->first +
                 (size_t)((y - rows->launches.y) / rows->launches.height * launches->count);
        return PART_LAUNCH;
    }
    if (x < box.x || y < box.y || y >= box.y + box.height)
        return PART_NONE;
    const double from_right = (box.x + box.width - x) / view_em(view);
    if (from_right < 0) {
        const double middle =
            (y - box.y) / rows->row_height / (double)MAX(rows->shown, 1) * (double)rows->total;
        *index = (size_t)fmax(0, round(middle - (double)rows->shown / 2));
        return PART_SCROLLBAR;
    }
    const size_t row = (size_t)((y - box.y) / rows->row_height);
    if (row >= rows->shown + rows->pinned || view->first_row + rows->shown > rows->total ||
        rows->total + rows->pinned != rows_before(scene, setting_count(scene->sim)))
        return PART_NONE; // The rows have changed since they were drawn.
    *index = setting_on_screen(view, rows, row);
    if (from_right < arrow_width)
        return PART_INCREASE;
    if (from_right < arrow_width + value_width)
        return PART_VALUE;
    return from_right < 2 * arrow_width + value_width ? PART_DECREASE : PART_NAME;
}
