#include "ui/view.h"

#include <string.h>

#include "base/system.h"
#include "debug/inspector.h"
#include "render/lens.h"
#include "ui/gallery.h"

enum { PANEL_EMS = 21, FEWEST_TEXT_STEPS = -3, MOST_TEXT_STEPS = 5 };
static const double glide_seconds = 0.07;

void view_init(View *view, Report *report) {
    *view = (View){.world = {1, 1},
                   .camera = CAMERA_HOME,
                   .goal = CAMERA_HOME,
                   .typed = g_string_new(NULL),
                   .film_seconds = NAN,
                   .outlooks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    view_update(view, report);
}

void view_clear(View *view) {
    g_string_free(view->typed, TRUE);
    g_hash_table_unref(view->outlooks);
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

typedef struct {
    World world;
    Camera camera;
    size_t selected;
} Outlook;

bool view_enter(View *view, const KsSim *sim, World world) {
    const char *left = view->report->scene->sim->name;
    const bool is_other = !g_str_equal(left, sim->name);
    if (is_other) {
        const bool inspects = view->report->inspection.is_open;
        const Outlook last = {view->world, view->goal, inspects ? view->set_aside : view->selected};
        g_hash_table_insert(view->outlooks, (char *)left, g_memdup2(&last, sizeof last));
        const Outlook *known = g_hash_table_lookup(view->outlooks, sim->name);
        const Outlook next = known ? *known : (Outlook){world, CAMERA_HOME};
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

double view_drawer_ems(const View *view) {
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
    const double most_for_drawers = 0.42 * view->size.height;
    const int drawers = (int)round(fmin(view_drawer_ems(view) * view_em(view), most_for_drawers));
    return (Viewport){view->camera, MAX(1, view->size.width - view_panel_width(view)),
                      MAX(1, view->size.height - drawers - view_caption_height(view)),
                      view->has_pointer, view->pointer};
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

// Without a picture, the world that it will be confined to is not known.
static void put_camera(View *view, Camera camera) {
    Viewport viewport = view_viewport(view);
    viewport.camera = camera;
    view->goal = !view->has_picture     ? camera
                 : view->world.is_space ? lens_confine(camera, view->world)
                                        : viewport_confine(viewport, view->world);
    view->camera.yaw = view->goal.yaw + remainder(view->camera.yaw - view->goal.yaw, 360);
}

static void move_camera(View *view, const Command *command) {
    const double absent = command->id == COMMAND_CAMERA ? 0 : 0.5;
    double numbers[MOST_NUMBERS];
    for (size_t i = 0; i < MOST_NUMBERS; i++)
        numbers[i] = i < command->number_count ? CLAMP(command->numbers[i], -1e9, 1e9) : absent;
    if (command->id == COMMAND_CAMERA) {
        put_camera(
            view, (Camera){numbers[0], numbers[1], fmax(numbers[2], 1e-9), numbers[3], numbers[4]});
    } else if (view->world.is_space) {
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
    const bool was_busy = view_is_busy(view) || view->card;
    view->card &= view_is_busy(view);
    view->cover = COVER_NONE;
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

// The keys of the parameters serve the gallery while that is open.
static Command *browse(View *view, const Command *command) {
    if (command->id == COMMAND_TYPE) {
        view->cover = COVER_NONE;
        return gallery_command(view->tile);
    }
    if (command->id != COMMAND_RESET)
        view->tile = command->id == COMMAND_SELECT
                         ? gallery_tile_beside(view, 0, command_direction(command))
                         : gallery_tile_beside(view, command->numbers[0] > 0 ? 1 : -1, 0);
    return NULL;
}

static void set_cover(View *view, Cover cover, const Command *command) {
    const bool is_wanted = command_switch(command, "on", view->cover == cover);
    view->cover = is_wanted ? cover : view->cover == cover ? COVER_NONE : view->cover;
    view->tile = gallery_tile_of(view->report->scene->sim);
    view->notice_ends = 0;
}

static void arrange(View *view, const Command *command) {
    const double steps = command->numbers[0] + (command->id == COMMAND_TEXT ? view->text_steps : 0);
    switch (command->id) {
    case COMMAND_FULLSCREEN:
        view->fullscreen = command_switch(command, "on", view->fullscreen);
        break;
    case COMMAND_PANEL:
        view->panel_hidden = !command_switch(command, "on", !view->panel_hidden);
        break;
    case COMMAND_THEME:
        view->light = command_switch(command, "light", view->light);
        break;
    case COMMAND_TEXT:
    case COMMAND_FONT:
        view->text_steps = (int)CLAMP(steps, FEWEST_TEXT_STEPS, MOST_TEXT_STEPS);
        break;
    case COMMAND_ABOUT:
        view->card = command_switch(command, "on", view->card);
        view->notice_ends = 0;
        break;
    default:
        set_cover(view, command->id == COMMAND_HELP ? COVER_HELP : COVER_GALLERY, command);
    }
}

Command *view_perform(View *view, const Command *command, GError **error) {
    if (view->cover == COVER_GALLERY && command->id <= COMMAND_RESET)
        return browse(view, command);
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
        view->cover = COVER_NONE;
        g_string_truncate(view->typed, 0);
        break;
    case COMMAND_ZOOM:
    case COMMAND_PAN:
    case COMMAND_ORBIT:
    case COMMAND_CAMERA:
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
    case COMMAND_CLOSE:
        return close_uppermost(view);
    default:
        arrange(view, command);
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
