#include "ui/view.h"

#include <string.h>

#include "base/system.h"
#include "core/settings.h"

enum { PANEL_EMS = 21 };
static const double source_share = 0.6; // Of the window's width.
static const double camera_time_constant = 0.07;

void view_init(View *view, const SimList *sims, const CommandTable *commands, Report *report) {
    *view = (View){.sims = sims,
                   .commands = commands,
                   .world = {1, 1},
                   .camera = CAMERA_HOME,
                   .camera_goal = CAMERA_HOME,
                   .typed = g_string_new(NULL),
                   .recording_seconds = NAN,
                   .saved_views = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    view_update(view, report);
}

void view_clear(View *view) {
    g_string_free(view->typed, TRUE);
    g_hash_table_unref(view->saved_views);
    g_free(view->notice);
    g_free(view->dismissed_problem);
    report_unref(view->report);
}

void view_select_next(View *view, int direction) {
    const Scene *scene = view->report->panel_scene;
    const size_t count = setting_count(scene->sim);
    do
        view->selected = (view->selected + (direction > 0 ? 1 : count - 1)) % count;
    while (!setting_applies(scene, view->selected));
}

typedef struct {
    World world;
    Camera camera;
    size_t selected;
} SavedView;

bool view_switch_sim(View *view, const KsSim *sim, World world) {
    const char *previous = view->report->scene->sim->name;
    const bool is_other = !g_str_equal(previous, sim->name);
    if (is_other) {
        const bool inspects = view->report->inspection.is_open;
        const SavedView last = {view->world, view->camera_goal,
                                inspects ? view->other_selected : view->selected};
        g_hash_table_insert(view->saved_views, (char *)previous, g_memdup2(&last, sizeof last));
        const SavedView *known = g_hash_table_lookup(view->saved_views, sim->name);
        const SavedView next = known ? *known : (SavedView){world, CAMERA_HOME};
        view->world = next.world;
        view->camera = view->camera_goal = next.camera;
        *(inspects ? &view->other_selected : &view->selected) = next.selected;
        view->prompt = view->prompt == PROMPT_VALUE ? PROMPT_NONE : view->prompt;
        view->first_row = 0;
    }
    if (worlds_equal(world, view->world))
        return is_other;
    view->world = world;
    view->camera = view->camera_goal = CAMERA_HOME;
    return true;
}

bool view_is_modal(const View *view) {
    return view->modal != MODAL_NONE || view->prompt != PROMPT_NONE;
}

void view_update(View *view, Report *report) {
    if (view->report && view->report->inspection.is_open != report->inspection.is_open) {
        const size_t other = view->other_selected;
        view->other_selected = view->selected;
        view->selected = other;
    }
    if (view->report && (view->report->trace.version != report->trace.version ||
                         view->report->source.version != report->source.version))
        view->source_scroll = 0;
    if (view->report)
        report_unref(view->report);
    view->report = report;
    if (g_strcmp0(view->dismissed_problem, report->problem) != 0)
        g_clear_pointer(&view->dismissed_problem, g_free);
    if (view->selected < setting_count(report->panel_scene->sim) &&
        setting_applies(report->panel_scene, view->selected))
        return;
    view->selected = 0;
    if (!setting_applies(report->panel_scene, 0))
        view_select_next(view, 1);
}

const char *view_problem(const View *view) {
    return view->dismissed_problem || (view_is_tracing(view) && view->report->is_problem_a_fault)
               ? NULL
               : view->report->problem;
}

const Theme *view_theme(const View *view) {
    return view->light ? &light_theme : &dark_theme;
}

// This gives 16 pixels at 1280x720.
double default_em(Size size) {
    return fmin(size.height / 45.0, size.width / 62.0);
}

// However large the user wants the text, the panel leaves half the window free.
double view_em(const View *view) {
    const double natural = default_em(view->size);
    return fmax(4, fmin(natural * pow(1.1, view->text_steps), view->size.width / 2.0 / PANEL_EMS));
}

int view_panel_width(const View *view) {
    if (view_shows_source(view))
        return (int)round(source_share * view->size.width);
    return (view->panel_hidden && !view->shows_about) || view_is_tracing(view)
               ? 0
               : (int)round(PANEL_EMS * view_em(view));
}

double view_bottom_panel_ems(const View *view) {
    if (view_is_tracing(view))
        return 0;
    return INSPECTION_EMS * view->report->inspection.is_open +
           TIMING_EMS * view->report->timings.is_open;
}

// Returns about how many lines a text wraps to beside the panel, as only a Painter can measure it.
static double estimate_lines(const View *view, const char *text, double character_ems) {
    const double line_ems =
        fmax((view->size.width - view_panel_width(view)) / view_em(view) - 3, 1);
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);
    double lines = 0;
    for (char **paragraph = paragraphs; *paragraph; paragraph++)
        lines += fmax(1, ceil((double)g_utf8_strlen(*paragraph, -1) * character_ems / line_ems));
    return lines;
}

// If this is too low, overlay_caption() shrinks the text.
int view_caption_height(const View *view) {
    const char *caption = view->report->caption;
    if (!caption)
        return 0;
    const double size = view_caption_size(view);
    const double lines = fmax(estimate_lines(view, caption, 0.53 * size), 2);
    return (int)round(fmin((1.8 + 1.25 * size * lines) * view_em(view), 0.3 * view->size.height));
}

int view_problem_height(const View *view) {
    if (!view_problem(view))
        return 0;
    g_auto(GStrv) parts = g_strsplit(view_problem(view), "\n", 2);
    const double heading =
        fmin(estimate_lines(view, *parts ? *parts : "", 0.62 * PROBLEM_HEADING_SIZE), 2);
    const double body =
        *parts && parts[1] ? estimate_lines(view, parts[1], 1.08 * CODE_ADVANCE) : 0;
    const double ems = 1.4 + 1.25 * (PROBLEM_HEADING_SIZE * heading + body);
    return (int)round(fmin(ems * view_em(view), 0.4 * view->size.height));
}

Viewport view_viewport(const View *view) {
    const double max_for_bottom_panels = 0.42 * (view->size.height - view_problem_height(view));
    const int bottom_panels =
        (int)round(fmin(view_bottom_panel_ems(view) * view_em(view), max_for_bottom_panels));
    return (Viewport){view->camera,
                      MAX(1, view->size.width - view_panel_width(view)),
                      MAX(1, view->size.height - bottom_panels - view_problem_height(view) -
                                 view_caption_height(view)),
                      view->has_pointer,
                      view->pointer,
                      view_em(view)};
}

void view_notify(View *view, bool is_warning, const char *text) {
    const double characters_per_second = 15;
    g_free(view->notice);
    view->notice = g_strdup(text);
    view->notice_is_warning = is_warning;
    view->notice_ends =
        now() + (is_warning ? 4 : 1.5) + (double)strlen(text) / characters_per_second;
}

bool view_is_camera_moving(const View *view) {
    const Camera at = view->camera;
    const Camera goal = view->camera_goal;
    return at.zoom != goal.zoom || at.x != goal.x || at.y != goal.y || at.yaw != goal.yaw ||
           at.pitch != goal.pitch;
}

// The view's width and middle move by the same fraction, so the point under the mouse stays still.
bool view_animate_camera(View *view, double seconds) {
    Camera *camera = &view->camera;
    const Camera goal = view->camera_goal;
    if (!view_is_camera_moving(view))
        return false;
    const double fraction = 1 - exp(-seconds / camera_time_constant);
    camera->zoom = 1 / (1 / camera->zoom + fraction * (1 / goal.zoom - 1 / camera->zoom));
    camera->x += fraction * (goal.x - camera->x);
    camera->y += fraction * (goal.y - camera->y);
    camera->yaw += fraction * (goal.yaw - camera->yaw);
    camera->pitch += fraction * (goal.pitch - camera->pitch);
    const double tolerance = 5e-4;
    if (fabs(camera->zoom / goal.zoom - 1) < tolerance &&
        hypot(camera->x - goal.x, camera->y - goal.y) * goal.zoom < tolerance &&
        hypot(camera->yaw - goal.yaw, camera->pitch - goal.pitch) * G_PI / 180 < tolerance)
        *camera = goal;
    return true;
}
