#include "ui/view.h"

#include <string.h>

#include "base/system.h"
#include "core/settings.h"

enum { PANEL_EMS = 21 };
static const double glide_seconds = 0.07;

void view_init(View *view, const SimList *sims, const CommandTable *commands, Report *report) {
    *view = (View){.sims = sims,
                   .commands = commands,
                   .world = {1, 1},
                   .camera = CAMERA_HOME,
                   .goal = CAMERA_HOME,
                   .typed = g_string_new(NULL),
                   .recording_seconds = NAN,
                   .saved_views = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    view_update(view, report);
}

void view_clear(View *view) {
    g_string_free(view->typed, TRUE);
    g_hash_table_unref(view->saved_views);
    g_free(view->notice);
    g_free(view->dismissed);
    report_unref(view->report);
}

void view_select_along(View *view, int direction) {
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

bool view_enter(View *view, const KsSim *sim, World world) {
    const char *left = view->report->scene->sim->name;
    const bool is_other = !g_str_equal(left, sim->name);
    if (is_other) {
        const bool inspects = view->report->inspection.is_open;
        const SavedView last = {view->world, view->goal,
                                inspects ? view->set_aside : view->selected};
        g_hash_table_insert(view->saved_views, (char *)left, g_memdup2(&last, sizeof last));
        const SavedView *known = g_hash_table_lookup(view->saved_views, sim->name);
        const SavedView next = known ? *known : (SavedView){world, CAMERA_HOME};
        view->world = next.world;
        view->camera = view->goal = next.camera;
        *(inspects ? &view->set_aside : &view->selected) = next.selected;
        view->prompt = view->prompt == PROMPT_VALUE ? PROMPT_NONE : view->prompt;
        view->first_row = 0;
    }
    if (worlds_equal(world, view->world))
        return is_other;
    view->world = world;
    view->camera = view->goal = CAMERA_HOME;
    return true;
}

bool view_is_busy(const View *view) {
    return view->cover != COVER_NONE || view->prompt != PROMPT_NONE;
}

void view_update(View *view, Report *report) {
    if (view->report && view->report->inspection.is_open != report->inspection.is_open) {
        const size_t other = view->set_aside;
        view->set_aside = view->selected;
        view->selected = other;
    }
    if (view->report)
        report_unref(view->report);
    view->report = report;
    if (g_strcmp0(view->dismissed, report->problem) != 0)
        g_clear_pointer(&view->dismissed, g_free);
    if (view->selected < setting_count(report->panel_scene->sim) &&
        setting_applies(report->panel_scene, view->selected))
        return;
    view->selected = 0;
    if (!setting_applies(report->panel_scene, 0))
        view_select_along(view, 1);
}

const char *view_problem(const View *view) {
    return view->dismissed ? NULL : view->report->problem;
}

const Theme *view_theme(const View *view) {
    return view->light ? &light_theme : &dark_theme;
}

// 16 pixels at 1280x720.
double natural_em(Size size) {
    return fmin(size.height / 45.0, size.width / 62.0);
}

// However large the user wants it, the panel leaves half the window free.
double view_em(const View *view) {
    const double natural = natural_em(view->size);
    return fmax(4, fmin(natural * pow(1.1, view->text_steps), view->size.width / 2.0 / PANEL_EMS));
}

int view_panel_width(const View *view) {
    return view->panel_hidden ? 0 : (int)round(PANEL_EMS * view_em(view));
}

double view_bottom_panel_ems(const View *view) {
    return INSPECTION_EMS * view->report->inspection.is_open +
           TIMING_EMS * view->report->timings.is_open;
}

// A guess, as only a pen can measure text. The caption shrinks if it was too hopeful.
int view_caption_height(const View *view) {
    const double letter_ems = 0.53 * CAPTION_SIZE;
    const char *caption = view->report->caption;
    if (!caption)
        return 0;
    const double em = view_em(view);
    const double room = fmax((view->size.width - view_panel_width(view)) / em - 3, 1);
    g_auto(GStrv) paragraphs = g_strsplit(caption, "\n", -1);
    double lines = 0;
    for (char **text = paragraphs; *text; text++)
        lines += fmax(1, ceil((double)g_utf8_strlen(*text, -1) * letter_ems / room));
    return (int)round(
        fmin((1.8 + 1.25 * CAPTION_SIZE * fmax(lines, 2)) * em, 0.3 * view->size.height));
}

Viewport view_viewport(const View *view) {
    const double max_for_bottom_panels = 0.42 * view->size.height;
    const int bottom_panels =
        (int)round(fmin(view_bottom_panel_ems(view) * view_em(view), max_for_bottom_panels));
    return (Viewport){view->camera, MAX(1, view->size.width - view_panel_width(view)),
                      MAX(1, view->size.height - bottom_panels - view_caption_height(view)),
                      view->has_pointer, view->pointer};
}

void view_notify(View *view, bool is_warning, const char *text) {
    const double letters_a_second = 15;
    g_free(view->notice);
    view->notice = g_strdup(text);
    view->notice_is_warning = is_warning;
    view->notice_ends = now() + (is_warning ? 4 : 1.5) + (double)strlen(text) / letters_a_second;
}

bool view_is_gliding(const View *view) {
    const Camera at = view->camera;
    const Camera goal = view->goal;
    return at.zoom != goal.zoom || at.x != goal.x || at.y != goal.y || at.yaw != goal.yaw ||
           at.pitch != goal.pitch;
}

// The view's width and middle move by the same share, so the point under the pointer stays put.
bool view_glide(View *view, double seconds) {
    Camera *camera = &view->camera;
    const Camera goal = view->goal;
    if (!view_is_gliding(view))
        return false;
    const double share = 1 - exp(-seconds / glide_seconds);
    camera->zoom = 1 / (1 / camera->zoom + share * (1 / goal.zoom - 1 / camera->zoom));
    camera->x += share * (goal.x - camera->x);
    camera->y += share * (goal.y - camera->y);
    camera->yaw += share * (goal.yaw - camera->yaw);
    camera->pitch += share * (goal.pitch - camera->pitch);
    const double close = 5e-4;
    if (fabs(camera->zoom / goal.zoom - 1) < close &&
        hypot(camera->x - goal.x, camera->y - goal.y) * goal.zoom < close &&
        hypot(camera->yaw - goal.yaw, camera->pitch - goal.pitch) * G_PI / 180 < close)
        *camera = goal;
    return true;
}
