#include "ui/input.h"

#include "ui/gallery.h"
#include "ui/view_commands.h"

enum { MAX_TYPED_LENGTH = 400 };
static const double zoom_per_notch = 1.3;
static const double rows_per_notch = 3;
static const double orbit_degrees = 180;    // For a drag down the whole picture.
static const double tool_radius = 1.0 / 36; // Of the picture's height.

// Returns a key's name without its modifiers. Digits go by their position, as French keyboards need
// Shift for them. Letters go by their meaning, unless the layout has no Latin letters.
static const char *base_name(SDL_Keysym key) {
    static const char *const keypad[] = {"End",   "Down", "PageDown", "Left",  "Clear",
                                         "Right", "Home", "Up",       "PageUp"};
    const SDL_Scancode scancode = key.scancode;
    if (scancode >= SDL_SCANCODE_KP_1 && scancode <= SDL_SCANCODE_KP_9)
        return key.mod & KMOD_NUM
                   ? SDL_GetKeyName((SDL_Keycode)('1' + scancode - SDL_SCANCODE_KP_1))
                   : keypad[scancode - SDL_SCANCODE_KP_1];
    if (key.sym == SDLK_RETURN || key.sym == SDLK_KP_ENTER)
        return "Enter";
    const bool is_digit = scancode >= SDL_SCANCODE_1 && scancode <= SDL_SCANCODE_9;
    const bool is_non_latin = scancode >= SDL_SCANCODE_A && scancode <= SDL_SCANCODE_Z &&
                              (key.sym == SDLK_UNKNOWN || key.sym > 0x7f);
    return is_digit || is_non_latin ? SDL_GetScancodeName(scancode) : SDL_GetKeyName(key.sym);
}

char *input_key_name(SDL_Keysym key) {
    const char *name = base_name(key);
    if (*name == '\0' || key.mod & KMOD_GUI)
        return NULL;
    const bool shift = key.mod & KMOD_SHIFT && !g_ascii_isdigit(*name);
    return g_strconcat(key.mod & KMOD_CTRL ? "Ctrl+" : "", key.mod & KMOD_ALT ? "Alt+" : "",
                       shift ? "Shift+" : "", name, NULL);
}

static Command *press_key(const SDL_KeyboardEvent *event, View *view, GError **error) {
    g_autofree char *name = input_key_name(event->keysym);
    g_autoptr(Command) command =
        name ? command_for_key(view->commands, name, view_is_tracing(view) && !view_is_modal(view))
             : NULL;
    if (!command)
        return NULL;
    if (command_is(command, "stop")) // A presenter's remote has no other way out of the prompt.
        view->prompt = PROMPT_NONE;
    if (view->prompt == PROMPT_NONE)
        return !event->repeat || command->info->repeats ? g_steal_pointer(&command) : NULL;

    GString *typed = view->typed;
    if (command_is(command, "type") && !event->repeat)
        return view_submit(view, error);
    if (command_is(command, "reset") && typed->len > 0)
        g_string_truncate(typed, (gsize)(g_utf8_prev_char(typed->str + typed->len) - typed->str));
    return command_is(command, "close") || command_is(command, "quit") ? g_steal_pointer(&command)
                                                                       : NULL;
}

static Command *use_tool(const char *name, const View *view, Point at) {
    const Viewport viewport = view_viewport(view);
    const KsRect visible = viewport_rect(viewport, view->world);
    const double unit = visible.width / viewport.width;
    const double numbers[] = {visible.x + at.x * unit, visible.y + at.y * unit,
                              tool_radius * visible.height, (SDL_GetModState() & KMOD_SHIFT) != 0};
    return command_with_numbers(view->commands, name, numbers, g_str_equal(name, "press") ? 4 : 2);
}

static Command *change_by(const View *view, double presses) {
    const SDL_Keymod modifiers = SDL_GetModState();
    presses *= modifiers & KMOD_SHIFT ? 10 : modifiers & KMOD_ALT ? 0.1 : 1;
    return command_with_numbers(view->commands, "change", &presses, 1);
}

static Command *seek_to(const View *view, const PanelRows *rows, Point at) {
    const double fraction = CLAMP((at.x - rows->timeline.x) / rows->timeline.width, 0, 1);
    const Scene *scene = view->report->scene;
    const double time =
        scene->input_kind->is_streamed ? fraction * scene->input->video.duration : 0;
    return rows->timeline.width > 0 ? command_with_numbers(view->commands, "seek", &time, 1) : NULL;
}

// Returns the `point` command for the mouse's position, or NULL if none is needed. `at` is NULL
// when the mouse has left the window.
static Command *point(const View *view, const Point *at) {
    const Viewport viewport = view_viewport(view);
    const bool is_inside = at && at->x < viewport.width && at->y < viewport.height;
    if (view_is_tracing(view) ||
        !(view->report->scene->sim->follows_pointer || view->report->inspection.is_open) ||
        (!is_inside && !view->has_pointer))
        return NULL;
    const double position[] = {at ? at->x / viewport.width : 0, at ? at->y / viewport.height : 0};
    return command_with_numbers(view->commands, "point", position, is_inside ? 2 : 0);
}

static Command *release_button(Input *input, const View *view) {
    const bool was_using_tool = input->using_tool;
    input->using_tool = input->scrolling_rows = input->seeking = false;
    return was_using_tool && !view->world.is_space
               ? command_new(view->commands, "release", NULL, NULL)
               : NULL;
}

static Command *open_dropped(const View *view, char *path) {
    Command *command = command_verbatim(view->commands, "open", path);
    SDL_free(path);
    return command;
}

static Command *click(Input *input, View *view, const PanelRows *rows, Point at, bool is_double) {
    if (view->modal == MODAL_GALLERY && gallery_tile_at(view, at, &view->tile))
        return command_new(view->commands, "type", NULL, NULL);
    if (view_is_modal(view))
        return command_new(view->commands, "close", NULL, NULL);
    const Viewport viewport = view_viewport(view);
    if (view_is_tracing(view)) {
        input->seeking = trace_view_scrubs_at(input->trace_view, at);
        return trace_view_click(input->trace_view, view, at, false);
    }
    if (at.x < viewport.width ? at.y >= viewport.height : view_shows_source(view))
        return NULL;
    if (at.x < viewport.width && view->report->inspection.is_open)
        return view->report->inspection.is_pointed_at
                   ? command_new(view->commands, "writer", view->report->inspection.element, NULL)
                   : NULL;
    input->using_tool = at.x < viewport.width;
    view->has_pointer = false; // The pointer is not followed during a drag.
    if (input->using_tool && !view->world.is_space)
        return use_tool("press", view, at);
    if (input->using_tool) {
        const double position[] = {at.x / viewport.width, at.y / viewport.height};
        return is_double ? command_with_numbers(view->commands, "pick", position, 2) : NULL;
    }

    size_t index = 0;
    const PanelPart part = panel_part_at(view, rows, at.x, at.y, &index);
    input->scrolling_rows = part == PART_SCROLLBAR;
    input->seeking = part == PART_TIMELINE;
    if (input->seeking)
        return seek_to(view, rows, at);
    if (part == PART_LAUNCH)
        return command_with_numbers(view->commands, "goto", &(double){(double)index}, 1);
    if (part == PART_TEST) {
        g_autofree char *setting =
            g_strconcat("test=", view->report->grade.tests[index].name.text, NULL);
        return command_new(view->commands, "set", setting, NULL);
    }
    if (part != PART_NONE)
        *(part == PART_SCROLLBAR ? &view->first_row : &view->selected) = index;
    if (part == PART_DECREASE || part == PART_INCREASE)
        return change_by(view, part == PART_INCREASE ? 1 : -1);
    return part == PART_VALUE ? command_new(view->commands, "type", NULL, NULL) : NULL;
}

static Command *move(const Input *input, const SDL_MouseMotionEvent *event, View *view,
                     const PanelRows *rows, double density) {
    const Point at = {event->x * density, event->y * density};
    const Viewport viewport = view_viewport(view);
    const bool in_space = view->world.is_space;
    if (view->modal == MODAL_GALLERY) {
        gallery_tile_at(view, at, &view->tile);
        return NULL;
    }
    if (view_is_tracing(view))
        return input->seeking ? trace_view_click(input->trace_view, view, at, true) : NULL;
    if (event->state & (SDL_BUTTON_RMASK | SDL_BUTTON_MMASK) ||
        (in_space && input->using_tool && event->state & SDL_BUTTON_LMASK)) {
        if (in_space && !(event->state & SDL_BUTTON_MMASK) && !(SDL_GetModState() & KMOD_SHIFT)) {
            const double per_pixel = orbit_degrees * density / viewport.height;
            const double turn[] = {-event->xrel * per_pixel, event->yrel * per_pixel};
            return command_with_numbers(view->commands, "orbit", turn, 2);
        }
        const double by[] = {-event->xrel * density / viewport.width,
                             -event->yrel * density / viewport.height};
        return command_with_numbers(view->commands, "pan", by, 2);
    }
    if (!(event->state & SDL_BUTTON_LMASK))
        return point(view, &at);
    if (input->seeking)
        return seek_to(view, rows, at);
    size_t row = 0;
    if (input->scrolling_rows &&
        panel_part_at(view, rows, view->size.width, at.y, &row) == PART_SCROLLBAR)
        view->first_row = row;
    return input->using_tool ? use_tool("drag", view, at) : NULL;
}

static Command *turn_wheel(const Input *input, double notches, View *view, const PanelRows *rows) {
    const Point at = input->pointer;
    const Viewport viewport = view_viewport(view);
    if (notches == 0 || view_is_modal(view))
        return NULL;
    if (view_is_tracing(view) || (view_shows_source(view) && at.x >= viewport.width)) {
        view->source_scroll -= (int)(rows_per_notch * notches);
        return NULL;
    }
    if (at.x < viewport.width) {
        const double zoom[] = {pow(zoom_per_notch, notches), at.x / viewport.width,
                               at.y / viewport.height};
        return command_with_numbers(view->commands, "zoom", zoom, 3);
    }
    size_t index = 0;
    const PanelPart part = panel_part_at(view, rows, at.x, at.y, &index);
    if (part == PART_NONE || part == PART_NAME || part == PART_SCROLLBAR || part == PART_TIMELINE ||
        part == PART_LAUNCH || part == PART_TEST) {
        view->first_row = (size_t)fmax(0, (double)view->first_row - notches);
        return NULL;
    }
    view->selected = index;
    return change_by(view, notches);
}

Command *input_translate(Input *input, const SDL_Event *event, View *view, const PanelRows *rows,
                         double density, GError **error) {
    switch (event->type) {
    case SDL_QUIT:
        return command_new(view->commands, "quit", NULL, NULL);
    case SDL_KEYDOWN:
        return press_key(&event->key, view, error);
    case SDL_TEXTINPUT:
        if (view->prompt != PROMPT_NONE && view->typed->len < MAX_TYPED_LENGTH)
            g_string_append(view->typed, event->text.text);
        return NULL;
    case SDL_MOUSEBUTTONDOWN:
        input->pointer = (Point){event->button.x * density, event->button.y * density};
        if (event->button.button != SDL_BUTTON_LEFT)
            return NULL;
        input->using_tool = input->scrolling_rows = input->seeking = false;
        return click(input, view, rows, input->pointer, event->button.clicks == 2);
    case SDL_MOUSEBUTTONUP:
        return event->button.button == SDL_BUTTON_LEFT ? release_button(input, view) : NULL;
    case SDL_WINDOWEVENT:
        return event->window.event == SDL_WINDOWEVENT_LEAVE ? point(view, NULL) : NULL;
    case SDL_DROPFILE:
        return open_dropped(view, event->drop.file);
    case SDL_MOUSEMOTION:
        input->pointer = (Point){event->motion.x * density, event->motion.y * density};
        return move(input, &event->motion, view, rows, density);
    case SDL_MOUSEWHEEL:
        return turn_wheel(input, event->wheel.y, view, rows);
    default:
        return NULL;
    }
}
