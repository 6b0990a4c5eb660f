#include "ui/panel.h"

#include "core/settings.h"
#include "ui/playback.h"
#include "ui/plot.h"

// Lengths in ems.
static const double margin = 1;
static const double row_height = 1.42;
static const double value_width = 6.2;
static const double arrow_width = 1.1;
static const double small = 0.82;
static const double help_height = 2.6;
static const double least_plot_height = 8.2;
static const double most_plot_height = 12;
static const double footer_height = 1.9;
enum { OBSERVABLES_IN_A_ROW = 3, LONGEST_SHORT_SYMBOL = 8, FEWEST_ROWS = 5 };

static double draw_rule(const Pen *pen, KsRect box, double y) {
    const KsRect line = {box.x, y + 0.3 * pen->em, box.width, fmax(1, round(pen->em / 16))};
    pen_box(pen, line, 0, pen->theme->line, 1);
    return y + 0.75 * pen->em;
}

static double draw_device(const Pen *pen, KsRect box, double y, const DeviceInfo *device) {
    const Theme *theme = pen->theme;
    const double em = pen->em;
    const Type badge = {theme->panel, 0.9, .bold = true};
    const double width = pen_measure(pen, badge, device->id).width + em;
    pen_box(pen, (KsRect){box.x, y, width, 1.4 * em}, 0.3 * em, theme->accent, 1);
    pen_text(pen, box.x + 0.5 * em, y + 0.12 * em, badge, device->id);
    pen_text(pen, box.x + width + 0.5 * em, y + 0.12 * em,
             (Type){theme->text, 0.9, .width = box.width - width - 0.5 * em}, device->name);
    return y + 1.65 * em;
}

static void draw_rate(const Pen *pen, KsRect box, double y, const View *view) {
    const Theme *theme = pen->theme;
    const Report *report = view->report;
    const double em = pen->em;
    const Word rate = format_rate(report->rate);
    g_autofree char *what =
        g_strconcat(report->scene->sim->rate_unit, ", ", report->rung->name, NULL);
    g_autofree char *pace = report->paused ? g_strdup(report->finished ? "done" : "paused")
                                           : g_strdup_printf("%.0f fps", view->fps);
    const Type aside = {report->paused ? theme->accent : theme->faint, small, report->paused,
                        ALIGN_RIGHT};

    const double left =
        box.x + pen_text(pen, box.x, y, (Type){theme->accent, 1.6, .bold = true}, rate.text).width +
        0.4 * em;
    double right = box.x + box.width;
    if (report->paused || view->fps > 0)
        right -= pen_text(pen, right, y + 0.76 * em, aside, pace).width + 0.3 * em;
    const double natural = pen_measure(pen, (Type){.size = 1}, what).width;
    const double size = CLAMP(0.96 * (right - left) / natural, 0.7, 0.95);
    pen_text(pen, left, y + (1.55 - 0.98 * size) * em,
             (Type){theme->text, size, .width = right - left}, what);
}

static double draw_head(const Pen *pen, KsRect box, const View *view) {
    const Theme *theme = pen->theme;
    const Report *report = view->report;
    const KsSim *sim = report->scene->sim;
    const double em = pen->em;
    const double right = box.x + box.width;
    const Type aside = {theme->faint, small, .align = ALIGN_RIGHT};
    double y = box.y;

    g_autoptr(GString) step = g_string_new(NULL);
    g_string_printf(step, "%s %s", sim->step_name, format_rounded((double)report->step).text);
    if (report->progress > 0 && report->is_slow)
        g_string_append_printf(step, " +%.0f%%", 100 * report->progress);
    const double taken = pen_text(pen, right, y + 0.4 * em, aside, step->str).width;
    pen_text(pen, box.x, y, (Type){theme->text, 1.25, true, .width = box.width - taken},
             sim->title);
    y = draw_device(pen, box, y + 1.9 * em, &report->device);
    if (report->gpu_advice)
        y += pen_text(pen, box.x, y, (Type){theme->accent, small, .width = box.width, .lines = 3},
                      report->gpu_advice)
                 .height;

    draw_rate(pen, box, y, view);
    y += 2.05 * em;

    g_autofree char *display =
        view->why_copied
            ? g_strconcat("Copied: ", view->why_copied, NULL)
            : g_strdup(view->has_picture ? "Shared: the picture stays on the device" : "Drawing…");
    const Type note = {theme->faint, small, .width = box.width, .lines = 2};
    return draw_rule(pen, box, y + pen_text(pen, box.x, y, note, display).height + 0.1 * em);
}

// The setting that row number `row` holds, counting only the rows that apply.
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

static void draw_arrow(const Pen *pen, double x, double y, double direction, Colour colour) {
    const double size = 0.24 * pen->em;
    cairo_move_to(pen->cairo, x - direction * size / 2, y - size);
    cairo_line_to(pen->cairo, x + direction * size / 2, y);
    cairo_line_to(pen->cairo, x - direction * size / 2, y + size);
    pen_colour(pen, colour, 1);
    cairo_set_line_width(pen->cairo, 0.1 * pen->em);
    cairo_stroke(pen->cairo);
}

static void draw_row(const Pen *pen, KsRect box, const View *view, size_t setting) {
    const Theme *theme = pen->theme;
    const Scene *scene = view->report->knobs;
    const double em = pen->em;
    const bool selected = setting == view->selected;
    const double right = box.x + box.width;
    const double top = box.y + 0.1 * em;
    if (selected)
        pen_box(pen, (KsRect){box.x - 0.45 * em, box.y, box.width + 0.6 * em, box.height}, 0.3 * em,
                theme->raised, 1);

    const char *name = setting_name(scene->sim, setting);
    const Word value = setting_shown(scene, setting);
    pen_text(pen, box.x, top,
             (Type){selected ? theme->text : theme->faint, 1,
                    .width = box.width - (value_width + 2 * arrow_width) * em},
             name);
    const char *text = g_str_equal(name, "kernel") ? view->report->rung->name : value.text;
    const double room = (value_width + 0.6) * em;
    const double needed = pen_measure(pen, (Type){.size = 1}, text).width;
    const double size =
        CLAMP(0.97 * room / needed, 0.68, 1); // A long value, such as a box, shrinks.
    pen_text(
        pen, right - (arrow_width + value_width / 2) * em, top + 0.65 * (1 - size) * em,
        (Type){selected ? theme->accent : theme->text, size, .align = ALIGN_CENTRE, .width = room},
        text);
    const Colour arrows = selected ? theme->accent : theme->line;
    const double middle = box.y + box.height / 2;
    draw_arrow(pen, right - (1.5 * arrow_width + value_width) * em, middle, -1, arrows);
    draw_arrow(pen, right - arrow_width / 2 * em, middle, 1, arrows);
}

static double draw_rows(const Pen *pen, View *view, PanelRows *rows) {
    const Scene *scene = view->report->knobs;
    const KsRect box = rows->box;
    const size_t selected = rows_before(scene, view->selected);
    if (rows->followed != view->selected)
        view->first_row =
            CLAMP(view->first_row, selected + 1 - MIN(selected + 1, rows->shown), selected);
    rows->followed = view->selected;
    view->first_row = MIN(view->first_row, rows->total - rows->shown);

    for (size_t i = 0; i < rows->shown; i++)
        draw_row(pen,
                 (KsRect){box.x, box.y + (double)i * rows->row_height, box.width, rows->row_height},
                 view, setting_in_row(scene, view->first_row + i));
    if (rows->shown < rows->total) {
        const double each = box.height / (double)rows->total;
        const KsRect track = {box.x + box.width + 0.42 * pen->em, box.y, 0.26 * pen->em,
                              box.height};
        const KsRect thumb = {track.x, box.y + each * (double)view->first_row, track.width,
                              each * (double)rows->shown};
        pen_box(pen, track, 0.12 * pen->em, pen->theme->raised, 1);
        pen_box(pen, thumb, 0.12 * pen->em, pen->theme->faint, 0.8);
    }
    const double y = box.y + box.height;
    pen_text(pen, box.x, y + 0.35 * pen->em,
             (Type){pen->theme->faint, small, .width = box.width, .lines = 2},
             setting_help(scene->sim, view->selected));
    return draw_rule(pen, box, y + (help_height - 0.3) * pen->em);
}

// Gives an observable its first cell of the panel, and counts on to the next free one.
static size_t take_cell(const KsObservable *observable, size_t *next) {
    if (!observable->symbol)
        return *next;
    const bool is_wide =
        observable->in_full || g_utf8_strlen(observable->symbol, -1) > LONGEST_SHORT_SYMBOL;
    const size_t cells = is_wide ? OBSERVABLES_IN_A_ROW : 1;
    const size_t first = (*next + cells - 1) / cells * cells;
    *next = first + cells;
    return first;
}

static double observable_rows(const KsSim *sim) {
    size_t cells = 0;
    for (size_t i = 0; i < sim->observables_count; i++)
        take_cell(&sim->observables[i], &cells);
    return ceil((double)cells / OBSERVABLES_IN_A_ROW);
}

static Word format_observable(double value, const KsObservable *observable) {
    Word word = {"–"};
    if (observable->in_full && observable->whole && fabs(value) < 0x1p53)
        return format_rounded(value);
    if (observable->in_full && isfinite(value) && observable->scientific)
        return fabs(value) < 0.1 ? format_four_digits(value) : format_six_digits(value);
    if (observable->in_full && isfinite(value)) {
        g_ascii_formatd(word.text, sizeof word.text, "%#.8g", value);
        return word;
    }
    if (observable->scientific && value != 0 && fabs(value) < 1e-3)
        return format_power(value);
    if (fabs(value) < 5e-4) // Not "-0.000".
        value = 0;
    if (observable->whole && value >= 1e4 && value < 1e9)
        g_snprintf(word.text, sizeof word.text, value < 999500 ? "%.0fk" : "%.3gM",
                   value / (value < 999500 ? 1e3 : 1e6));
    else if (fabs(value) >= 1e5)
        word = isfinite(value) ? format_brief(value) : word;
    else if (isfinite(value))
        g_snprintf(word.text, sizeof word.text, "%.*f",
                   observable->whole ? 0 : (int)fmax(0, 3 - floor(log10(fmax(fabs(value), 1)))),
                   value);
    return word;
}

static void draw_observables(const Pen *pen, KsRect box, double y, const Report *report) {
    const KsSim *sim = report->knobs->sim;
    const double em = pen->em;
    const double gap = 1.1 * em;
    const double pitch = (box.width + gap) / OBSERVABLES_IN_A_ROW;
    size_t next = 0;
    for (size_t i = 0; i < sim->observables_count; i++) {
        if (!sim->observables[i].symbol)
            continue;
        const size_t cell = take_cell(&sim->observables[i], &next);
        const size_t row = cell / OBSERVABLES_IN_A_ROW;
        const double left = box.x + pitch * (double)(cell % OBSERVABLES_IN_A_ROW);
        const double top = y + row_height * em * (double)row;
        const double width = pitch * (double)(next - cell) - gap;
        const char *symbol = sim->observables[i].symbol;
        const bool is_settling =
            report->is_equilibrating && sim->observables[i].span == KS_RUNNING_MEAN;
        const Word value = is_settling
                               ? word_of("settling")
                               : format_observable(report->observables[i], &sim->observables[i]);
        const Type type = {is_settling ? pen->theme->faint : pen->theme->text, 0.95,
                           .align = ALIGN_RIGHT};
        const double taken = pen_text(pen, left + width, top, type, value.text).width;
        const double natural = pen_measure(pen, (Type){.size = 1}, symbol).width;
        const double size = CLAMP((width - taken - 0.35 * em) / natural, 0.7, 0.95);
        pen_text(pen, left, top + (0.95 - size) * em, (Type){pen->theme->faint, size}, symbol);
    }
}

static void draw_footer(const Pen *pen, KsRect box, const Report *report) {
    const KsSim *sim = report->scene->sim;
    const bool inspects = report->inspection.is_open;
    const char *const hints[][2] = {
        {"H", "help"},
        {"B", "backend"},
        {sim->rungs_count > 1 ? "K" : "T", sim->rungs_count > 1 ? "kernel" : "timing"},
        {inspects || sim->presets_count == 1 ? "I" : "1, 2…", inspects ? "the sim"
                                                              : sim->presets_count == 1
                                                                  ? "inspect"
                                                                  : "presets"}};
    const double y = box.y + box.height - 0.9 * pen->em;
    double x = box.x;
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++) {
        const Type key = {pen->theme->accent, small, .bold = true};
        const Type what = {pen->theme->faint, small};
        const double width = pen_measure(pen, key, hints[i][0]).width + 0.25 * pen->em;
        if (x + width + pen_measure(pen, what, hints[i][1]).width > box.x + box.width + pen->em / 2)
            break;
        pen_text(pen, x, y, key, hints[i][0]);
        x += width + pen_text(pen, x + width, y, what, hints[i][1]).width + 0.75 * pen->em;
    }
}

void panel_draw(const Pen *pen, KsRect box, View *view, PanelRows *rows) {
    const Report *report = view->report;
    const double em = pen->em;
    pen_box(pen, box, 0, pen->theme->panel, 1);
    box = (KsRect){box.x + margin * em, box.y + 0.7 * em, box.width - 2 * margin * em,
                   box.height - 1.4 * em};
    double y = draw_head(pen, box, view);
    rows->timeline = (KsRect){0};
    if (report->scene->input_kind->is_streamed)
        y = draw_rule(pen, box, playback_draw(pen, box, y, report, &rows->timeline));

    // What is left goes to a few rows, then to the plots, and then to the other rows.
    const double numbers = row_height * observable_rows(report->knobs->sim) + 0.4;
    double room =
        (box.y + box.height - y) / em - help_height - 0.45 - numbers - footer_height + 0.7;
    const double plots =
        CLAMP(floor((room - FEWEST_ROWS * row_height) / least_plot_height), 0, report->plots->len);
    rows->total = rows_before(report->knobs, setting_count(report->knobs->sim));
    rows->shown = (size_t)CLAMP(floor((room - plots * least_plot_height) / row_height), 1,
                                (double)rows->total);
    rows->row_height = row_height * em;
    rows->box = (KsRect){box.x, y, box.width, rows->row_height * (double)rows->shown};
    room -= row_height * (double)rows->shown;

    y = draw_rows(pen, view, rows);
    draw_observables(pen, box, y, report);
    y += numbers * em;
    for (unsigned i = 0; i < plots; i++) {
        const double height = fmin(room / plots, most_plot_height) * em;
        plot_draw(pen, (KsRect){box.x, y + i * height, box.width, height}, report,
                  &g_array_index(report->plots, Plot, i));
    }
    draw_footer(pen, box, report);
}

PanelPart panel_part_at(const View *view, const PanelRows *rows, double x, double y,
                        size_t *index) {
    const Scene *scene = view->report->knobs;
    const KsRect box = rows->box;
    const KsRect line = rows->timeline;
    if (!view->panel_hidden && y >= line.y && y < line.y + line.height)
        return PART_TIMELINE;
    if (view->panel_hidden || x < box.x || y < box.y || y >= box.y + box.height)
        return PART_NONE;
    const double from_right = (box.x + box.width - x) / view_em(view);
    if (from_right < 0) {
        const double middle = (y - box.y) / box.height * (double)rows->total;
        *index = (size_t)fmax(0, round(middle - (double)rows->shown / 2));
        return PART_SCROLLBAR;
    }
    const size_t row = view->first_row + (size_t)((y - box.y) / rows->row_height);
    if (row >= rows_before(scene, setting_count(scene->sim)))
        return PART_NONE;
    *index = setting_in_row(scene, row);
    if (from_right < arrow_width)
        return PART_MORE;
    if (from_right < arrow_width + value_width)
        return PART_VALUE;
    return from_right < 2 * arrow_width + value_width ? PART_LESS : PART_NAME;
}
