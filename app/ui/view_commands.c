#include "ui/view_commands.h"

#include <string.h>

#include "core/settings.h"
#include "debug/inspector.h"
#include "ui/gallery.h"

enum { MIN_TEXT_STEPS = -3, MAX_TEXT_STEPS = 5 };

static View *view_of(void *target) {
    return ((ViewTarget *)target)->view;
}

static bool send_to_engine(void *target, const char *name, const char *argument, GError **error) {
    ViewTarget *ui = target;
    ui->for_engine = command_new(ui->view->commands, name, argument, error);
    return ui->for_engine != NULL;
}

// The panel. While the gallery is open, the same keys move through its tiles instead.

// Returns the name by which `adjust` and `default` know the selected setting.
static char *selected_name(const View *view) {
    return g_strconcat(view->report->inspection.is_open ? INSPECTOR_PREFIX : "",
                       setting_name(view->report->panel_scene->sim, view->selected), NULL);
}

static bool check_select(const Command *command, const CommandContext *context, GError **error) {
    return !context->scene || command_direction(command) != 0 ||
           setting_find(context->scene->sim, command->argument, error) >= 0;
}

static bool select_setting(const Command *command, void *target, GError **error) {
    View *view = view_of(target);
    const int direction = command_direction(command);
    if (view->modal == MODAL_GALLERY) {
        view->tile = gallery_tile_beside(view, 0, direction);
        return true;
    }
    const KsSim *sim = view->report->panel_scene->sim;
    const int named = direction == 0 ? setting_find(sim, command->argument, error) : -1;
    if (direction != 0)
        view_select_next(view, direction);
    else if (named >= 0)
        view->selected = (size_t)named;
    if (view->panel_hidden || view_shows_source(view))
        view_notify(view, false, setting_name(sim, view->selected));
    return direction != 0 || named >= 0;
}

static bool change_setting(const Command *command, void *target, GError **error) {
    View *view = view_of(target);
    if (view->modal == MODAL_GALLERY) {
        view->tile = gallery_tile_beside(view, command->numbers[0] > 0 ? 1 : -1, 0);
        return true;
    }
    g_autofree char *name = selected_name(view);
    g_autofree char *argument = g_strconcat(name, " ", command->argument, NULL);
    return send_to_engine(target, "adjust", argument, error);
}

static bool reset_setting(G_GNUC_UNUSED const Command *command, void *target, GError **error) {
    View *view = view_of(target);
    g_autofree char *name = selected_name(view);
    return view->modal == MODAL_GALLERY || send_to_engine(target, "default", name, error);
}

static void open_prompt(View *view, PromptKind kind) {
    view->prompt = kind;
    view->modal = MODAL_NONE;
    g_string_truncate(view->typed, 0);
}

static bool type_value(G_GNUC_UNUSED const Command *command, void *target,
                       G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    if (view->modal == MODAL_GALLERY)
        ((ViewTarget *)target)->for_engine = gallery_command(view);
    else
        open_prompt(view, PROMPT_VALUE);
    view->modal = MODAL_NONE;
    return true;
}

static bool type_command(G_GNUC_UNUSED const Command *command, void *target,
                         G_GNUC_UNUSED GError **error) {
    open_prompt(view_of(target), PROMPT_COMMAND);
    return true;
}

Command *view_submit(View *view, GError **error) {
    const PromptKind prompt = view->prompt;
    view->prompt = PROMPT_NONE;
    if (view->typed->len == strspn(view->typed->str, " "))
        return NULL;
    if (prompt == PROMPT_COMMAND)
        return command_parse(view->commands, view->typed->str, error);
    g_autofree char *assignment = g_strconcat(
        setting_name(view->report->panel_scene->sim, view->selected), "=", view->typed->str, NULL);
    return command_new(view->commands, view->report->inspection.is_open ? "inspect" : "set",
                       assignment, error);
}

// clang-format off
static const CommandInfo panel_rows[] = {
    {"select", "[NAME|next|previous]", "choose a parameter", {{"Up", "previous"}, {"Down", "next"}},
     .handler = select_setting, .check = check_select, .repeats = true, .needs_picture = true},
    {"change", "PRESSES", "change it; Shift coarse, Alt fine",
     {{"Left", "-1"}, {"Right", "1"}, {"Shift+Left", "-10"}, {"Shift+Right", "10"},
      {"Alt+Left", "-0.1"}, {"Alt+Right", "0.1"}},
     .handler = change_setting, .numeric = true, .repeats = true, .needs_picture = true},
    {"type", "", "type its value", {{"Enter"}},
     .handler = type_value, .needs_picture = true},
    {"reset", "", "back to its default", {{"Backspace"}},
     .handler = reset_setting, .needs_picture = true},
    {"prompt", "", "type a command", {{"F2"}},
     .handler = type_command, .needs_picture = true},
};
// clang-format on

const CommandGroup panel_commands = {panel_rows, G_N_ELEMENTS(panel_rows)};

// The camera.

// Returns one of a command's numbers, or `absent` if it was left out.
static double number_at(const Command *command, size_t index, double absent) {
    return index < command->number_count ? CLAMP(command->numbers[index], -1e9, 1e9) : absent;
}

// Zooms the camera's goal about the point (x, y) of the picture, and then pans it. All four
// coordinates are fractions of the picture's size.
static void zoom_and_pan(View *view, double factor, double x, double y, double right, double down) {
    Viewport viewport = view_viewport(view);
    viewport.camera = view->camera_goal;
    const KsRect before = viewport_rect(viewport, view->world);
    viewport.camera.zoom *= factor;
    const KsRect after = viewport_rect(viewport, view->world);
    viewport.camera.x =
        (before.x + x * before.width + (0.5 - x + right) * after.width) / view->world.width;
    viewport.camera.y =
        (before.y + y * before.height + (0.5 - y + down) * after.height) / view->world.height;
    view->camera_goal = viewport_clamp_camera(viewport, view->world);
}

// Sets the camera's goal. Until there is a picture, the world to confine it to is not known.
static void put_camera(View *view, Camera camera) {
    Viewport viewport = view_viewport(view);
    viewport.camera = camera;
    view->camera_goal = !view->has_picture     ? camera
                        : view->world.is_space ? camera3d_confine(camera, view->world)
                                               : viewport_clamp_camera(viewport, view->world);
    view->camera.yaw =
        view->camera_goal.yaw + remainder(view->camera.yaw - view->camera_goal.yaw, 360);
}

static bool zoom(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    const double factor = number_at(command, 0, 1);
    if (view->world.is_space) {
        view->camera_goal.zoom *= factor;
        view->camera_goal = camera3d_confine(view->camera_goal, view->world);
    } else {
        zoom_and_pan(view, factor, number_at(command, 1, 0.5), number_at(command, 2, 0.5), 0, 0);
    }
    return true;
}

static bool pan(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    const double right = number_at(command, 0, 0);
    const double down = number_at(command, 1, 0);
    if (view->world.is_space) {
        view->camera_goal.x += right / view->camera_goal.zoom;
        view->camera_goal.y += down / view->camera_goal.zoom;
        view->camera_goal = camera3d_confine(view->camera_goal, view->world);
    } else {
        // A pan is not animated, so that a drag holds the picture under the pointer.
        view->camera_goal = view->camera;
        zoom_and_pan(view, 1, 0.5, 0.5, right, down);
        view->camera = view->camera_goal;
    }
    return true;
}

static bool orbit(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    if (!view->world.is_space)
        return true;
    view->camera_goal.yaw += remainder(number_at(command, 0, 0), 360);
    view->camera_goal.pitch += number_at(command, 1, 0);
    view->camera_goal = camera3d_confine(view->camera_goal, view->world);
    return true;
}

static bool pick(const Command *command, void *target, GError **error) {
    View *view = view_of(target);
    const HdrPoints *hdr_points = ((ViewTarget *)target)->hdr_points;
    if (!hdr_points)
        return true;
    const Camera3d camera3d = camera3d_of(view_viewport(view), view->world);
    const Point at = {command->numbers[0] * camera3d.width, command->numbers[1] * camera3d.height};
    size_t number = 0;
    const char *param = hdr_points_pick(hdr_points, &camera3d, at, &number);
    g_autofree char *assignment = param ? g_strdup_printf("%s=%zu", param, number) : NULL;
    return !assignment || send_to_engine(target, "set", assignment, error);
}

static bool point(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    view->has_pointer = command->number_count == 2;
    view->pointer = (Point){command->numbers[0], command->numbers[1]};
    return true;
}

static bool go_home(G_GNUC_UNUSED const Command *command, void *target,
                    G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    view->camera.yaw = remainder(view->camera.yaw, 360); // So that it turns the short way.
    view->camera_goal = CAMERA_HOME;
    return true;
}

static bool set_camera(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    put_camera(view_of(target), (Camera){number_at(command, 0, 0), number_at(command, 1, 0),
                                         fmax(number_at(command, 2, 0), 1e-9),
                                         number_at(command, 3, 0), number_at(command, 4, 0)});
    return true;
}

// clang-format off
static const CommandInfo camera_rows[] = {
    {"zoom", "FACTOR [X] [Y]", "zoom about a point of the picture, from 0 to 1",
     .handler = zoom, .numeric = true, .needs_picture = true},
    {"pan", "X Y", "move the view by parts of the picture's size",
     .handler = pan, .numeric = true, .needs_picture = true},
    {"orbit", "RIGHT UP", "go round a 3D view, by degrees",
     .handler = orbit, .numeric = true, .needs_picture = true},
    {"pick", "X Y", "pick what is at a point of a 3D view, from 0 to 1",
     .handler = pick, .numeric = true, .needs_picture = true},
    {"point", "[X] [Y]", "point into the picture, from 0 to 1; or at nothing",
     .handler = point, .numeric = true, .needs_picture = true},
    {"home", "", "reset the view", {{"Home"}},
     .handler = go_home, .needs_picture = true},
    {"camera", "X Y ZOOM [YAW] [PITCH]", "put the view where a scene's [view] would",
     .handler = set_camera, .numeric = true},
};
// clang-format on

const CommandGroup camera_commands = {camera_rows, G_N_ELEMENTS(camera_rows)};

// The window and its overlays.

static bool set_fullscreen(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    view->fullscreen = command_switch(command, "on", view->fullscreen);
    return true;
}

static bool show_panel(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    view->panel_hidden = !command_switch(command, "on", !view->panel_hidden);
    return true;
}

static bool set_theme(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    view->light = command_switch(command, "light", view->light);
    return true;
}

static bool change_text_size(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    view->text_steps =
        (int)CLAMP(view->text_steps + command->numbers[0], MIN_TEXT_STEPS, MAX_TEXT_STEPS);
    return true;
}

static bool set_text_size(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    view_of(target)->text_steps = (int)CLAMP(command->numbers[0], MIN_TEXT_STEPS, MAX_TEXT_STEPS);
    return true;
}

static void set_modal(View *view, Modal modal, const Command *command) {
    const bool is_wanted = command_switch(command, "on", view->modal == modal);
    view->modal = is_wanted ? modal : view->modal == modal ? MODAL_NONE : view->modal;
    view->tile = gallery_tile_of_sim(view);
    view->notice_ends = 0;
}

static bool show_gallery(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    set_modal(view_of(target), MODAL_GALLERY, command);
    return true;
}

static bool show_help(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    set_modal(view_of(target), MODAL_HELP, command);
    return true;
}

static bool show_about(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    View *view = view_of(target);
    view->shows_about = command_switch(command, "on", view->shows_about);
    view->notice_ends = 0;
    return true;
}

static bool close_topmost(G_GNUC_UNUSED const Command *command, void *target, GError **error) {
    View *view = view_of(target);
    const bool had_overlay = view_is_modal(view) || view->shows_about;
    view->shows_about &= view_is_modal(view);
    view->modal = MODAL_NONE;
    view->prompt = PROMPT_NONE;
    view->notice_ends = 0;
    if (had_overlay)
        return true;
    if (view_problem(view)) {
        view->dismissed_problem = g_strdup(view->report->problem);
        return true;
    }
    const Report *report = view->report;
    const char *tool = view_is_tracing(view)        ? "trace"
                       : report->inspection.is_open ? "inspect"
                       : report->timings.is_open    ? "timing"
                       : report->source.is_open     ? "source"
                                                    : NULL;
    return !tool || send_to_engine(target, tool, "off", error);
}

// clang-format off
static const CommandInfo window_rows[] = {
    {"fullscreen", "[on|off]", "full screen", {{"F"}, {"F11"}},
     .handler = set_fullscreen, .needs_picture = true},
    {"panel", "[on|off]", "hide or show the panel", {{"P"}},
     .handler = show_panel},
    {"theme", "[light|dark]", "light or dark theme", {{"L"}},
     .handler = set_theme},
    {"text", "STEPS", "text size", {{"Ctrl+Up", "1"}, {"Ctrl+Down", "-1"}},
     .handler = change_text_size, .numeric = true, .repeats = true, .needs_picture = true},
    {"font", "STEPS", "set the text size, from -3 to 5",
     .handler = set_text_size, .numeric = true},
    {"gallery", "[on|off]", "gallery of sims and tours", {{"G"}},
     .handler = show_gallery, .needs_picture = true},
    {"about", "[on|off]", "what this shows, and what to try", {{"A"}},
     .handler = show_about, .needs_picture = true},
    {"help", "", "show the keys", {{"H"}, {"F1"}},
     .handler = show_help, .needs_picture = true},
    {"close", "", "close an overlay", {{"Escape"}},
     .handler = close_topmost, .needs_picture = true},
};
// clang-format on

const CommandGroup window_commands = {window_rows, G_N_ELEMENTS(window_rows)};
