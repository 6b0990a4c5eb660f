#include "ui/view.h"

#include <string.h>

#include "base/system.h"
#include "debug/inspector.h"
#include "render/lens.h"

enum { PANEL_EMS = 21, FEWEST_TEXT_STEPS = -3, MOST_TEXT_STEPS = 5 };
static const double glide_seconds = 0.07;

void view_init(View *view, Report *report) {
    *view = (View){
        .world = {1, 1}, .camera = CAMERA_HOME, .goal = CAMERA_HOME, .typed = g_string_new(NULL)};
    view_update(view, report);
}

void view_clear(View *view) {
    g_string_free(view->typed, TRUE);
    g_free(view->notice);
    g_free(view->dismissed);
    report_unref(view->report);
}

static void select_along(View *view, int direction) {
    const Scene *scene = view->report->knobs;
    const size_t count = setting_count(scene->sim);
    do
        view->selected = (view->selected + (direction > 0 ? 1 : count - 1)) % count;
    while (!setting_applies(scene, view->selected));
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
    if (view->selected < setting_count(report->knobs->sim) &&
        setting_applies(report->knobs, view->selected))
        return;
    view->selected = 0;
    if (!setting_applies(report->knobs, 0))
        select_along(view, 1);
}

const char *view_problem(const View *view) {
    return view->dismissed ? NULL : view->report->problem;
}

const Theme *view_theme(const View *view) {
    return view->light ? &light_theme : &dark_theme;
}

// 16 pixels at 1280x720. However large the user wants it, the panel leaves half the window free.
double view_em(const View *view) {
    const double natural = fmin(view->size.height / 45.0, view->size.width / 62.0);
    return fmax(4, fmin(natural * pow(1.1, view->text_steps), view->size.width / 2.0 / PANEL_EMS));
}

int view_panel_width(const View *view) {
    return view->panel_hidden ? 0 : (int)round(PANEL_EMS * view_em(view));
}

double view_drawer_ems(const View *view) {
    return INSPECTION_EMS * view->report->inspection.is_open +
           TIMING_EMS * view->report->timings.is_open;
}

Viewport view_viewport(const View *view) {
    const double most_for_drawers = 0.42 * view->size.height;
    const int drawers = (int)round(fmin(view_drawer_ems(view) * view_em(view), most_for_drawers));
    return (Viewport){view->camera, MAX(1, view->size.width - view_panel_width(view)),
                      MAX(1, view->size.height - drawers), view->has_pointer, view->pointer};
}

void view_notify(View *view, bool is_warning, const char *text) {
    const double letters_a_second = 15;
    g_free(view->notice);
    view->notice = g_strdup(text);
    view->notice_is_warning = is_warning;
    view->notice_ends = now() + (is_warning ? 4 : 1.5) + (double)strlen(text) / letters_a_second;
}

// Zooms the goal, keeping the point at (x, y) of the picture where it is, and then moves it.
static void aim(View *view, double factor, double x, double y, double right, double down) {
    Viewport viewport = view_viewport(view);
    viewport.camera = view->goal;
    const KsRect before = viewport_rect(viewport, view->world);
    viewport.camera.zoom *= factor;
    const KsRect after = viewport_rect(viewport, view->world);
    viewport.camera.x =
        (before.x + x * before.width + (0.5 - x + right) * after.width) / view->world.width;
    viewport.camera.y =
        (before.y + y * before.height + (0.5 - y + down) * after.height) / view->world.height;
    view->goal = viewport_confine(viewport, view->world);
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

static void move_in_space(View *view, CommandId id, const double *numbers) {
    Camera *goal = &view->goal;
    if (id == COMMAND_ZOOM) {
        goal->zoom *= numbers[0];
    } else if (id == COMMAND_PAN) {
        goal->x += numbers[0] / goal->zoom;
        goal->y += numbers[1] / goal->zoom;
    } else {
        goal->yaw += remainder(numbers[0], 360);
        goal->pitch += numbers[1];
    }
    *goal = lens_confine(*goal, view->world);
}

static void move_camera(View *view, const Command *command) {
    double numbers[MOST_NUMBERS];
    for (size_t i = 0; i < MOST_NUMBERS; i++)
        numbers[i] = i < command->number_count ? CLAMP(command->numbers[i], -1e9, 1e9) : 0.5;
    if (view->world.is_space) {
        move_in_space(view, command->id, numbers);
    } else if (command->id == COMMAND_ZOOM) {
        aim(view, numbers[0], numbers[1], numbers[2], 0, 0);
    } else if (command->id == COMMAND_PAN) {
        view->goal = view->camera; // A drag holds the picture fast under the pointer.
        aim(view, 1, 0.5, 0.5, numbers[0], numbers[1]);
        view->camera = view->goal;
    }
}

static void select_setting(View *view, const Command *command, GError **error) {
    if (command_direction(command) != 0) {
        select_along(view, command_direction(command));
        return;
    }
    const int setting = setting_find(view->report->knobs->sim, command->argument, error);
    if (setting >= 0)
        view->selected = (size_t)setting;
}

static Command *close_uppermost(View *view) {
    const bool was_busy = view->help || view->prompt != PROMPT_NONE;
    view->help = false;
    view->prompt = PROMPT_NONE;
    view->notice_ends = 0;
    if (was_busy)
        return NULL;
    if (view_problem(view)) {
        view->dismissed = g_strdup(view->report->problem);
        return NULL;
    }
    if (view->report->inspection.is_open)
        return command_new(COMMAND_INSPECT, "off", NULL);
    return view->report->timings.is_open ? command_new(COMMAND_TIMING, NULL, NULL) : NULL;
}

Command *view_perform(View *view, const Command *command, GError **error) {
    g_autofree char *selected =
        g_strconcat(view->report->inspection.is_open ? INSPECTOR_PREFIX : "",
                    setting_name(view->report->knobs->sim, view->selected), NULL);
    g_autofree char *argument = NULL;
    switch (command->id) {
    case COMMAND_CHANGE:
        argument = g_strconcat(selected, " ", command->argument, NULL);
        return command_new(COMMAND_ADJUST, argument, error);
    case COMMAND_RESET:
        return command_new(COMMAND_DEFAULT, selected, error);
    case COMMAND_SELECT:
        select_setting(view, command, error);
        if (view->panel_hidden)
            view_notify(view, false, setting_name(view->report->knobs->sim, view->selected));
        break;
    case COMMAND_TYPE:
    case COMMAND_PROMPT:
        view->prompt = command->id == COMMAND_TYPE ? PROMPT_VALUE : PROMPT_COMMAND;
        view->help = false;
        g_string_truncate(view->typed, 0);
        break;
    case COMMAND_ZOOM:
    case COMMAND_PAN:
    case COMMAND_ORBIT:
        move_camera(view, command);
        break;
    case COMMAND_POINT:
        view->has_pointer = command->number_count == 2;
        view->pointer = (Point){command->numbers[0], command->numbers[1]};
        break;
    case COMMAND_HOME:
        view->camera.yaw = remainder(view->camera.yaw, 360); // The short way round.
        view->goal = CAMERA_HOME;
        break;
    case COMMAND_FULLSCREEN:
        view->fullscreen = !view->fullscreen;
        break;
    case COMMAND_PANEL:
        view->panel_hidden = !view->panel_hidden;
        break;
    case COMMAND_THEME:
        view->light = !view->light;
        break;
    case COMMAND_TEXT:
        view->text_steps =
            (int)CLAMP(view->text_steps + command->numbers[0], FEWEST_TEXT_STEPS, MOST_TEXT_STEPS);
        break;
    case COMMAND_HELP:
        view->help = !view->help;
        view->notice_ends = 0;
        break;
    default: // COMMAND_CLOSE
        return close_uppermost(view);
    }
    return NULL;
}

Command *view_submit(View *view, GError **error) {
    const PromptKind prompt = view->prompt;
    view->prompt = PROMPT_NONE;
    if (view->typed->len == strspn(view->typed->str, " "))
        return NULL;
    if (prompt == PROMPT_COMMAND)
        return command_parse(view->typed->str, error);
    g_autofree char *assignment = g_strconcat(
        setting_name(view->report->knobs->sim, view->selected), "=", view->typed->str, NULL);
    return command_new(view->report->inspection.is_open ? COMMAND_INSPECT : COMMAND_SET, assignment,
                       error);
}
