#include "ui/keepsakes.h"

#include <unistd.h>

#include "io/file.h"
#include "ui/figure.h"

// A command's argument is a file, or only a format, or nothing.
static bool names_a_file(const char *argument) {
    static const char *const formats[] = {"", "png", "svg", "pdf", "mp4", "gif", "off"};
    return names_find(NAMES(formats, G_N_ELEMENTS(formats)), argument, "format", NULL) < 0;
}

// Takes the number of one plot off the front, if it is there.
static const char *after_number(const char *argument, unsigned *number) {
    const char *rest = argument;
    while (g_ascii_isdigit(*rest) && rest - argument < 3)
        rest++;
    const bool has_number = rest > argument && (*rest == ' ' || *rest == '\0');
    *number = has_number ? (unsigned)g_ascii_strtoull(argument, NULL, 10) : 0;
    return has_number ? rest + (*rest == ' ') : argument;
}

static char *path_for(const Command *command, const char *stem) {
    unsigned unused = 0;
    const char *argument = command->id == COMMAND_EXPORT ? after_number(command->argument, &unused)
                                                         : command->argument;
    const char *usual = command->id == COMMAND_SCREENSHOT ? "png"
                        : command->id == COMMAND_RECORD   ? "mp4"
                                                          : "svg";
    g_autofree char *extension = g_strconcat(".", *argument ? argument : usual, NULL);
    return names_a_file(argument) ? g_strdup(argument) : unused_path(stem, extension);
}

static bool is_off(const Command *command) {
    return command->id == COMMAND_RECORD && names_match(command->argument, "off");
}

static bool check_path(CommandId id, const char *path, GError **error) {
    return id == COMMAND_SCREENSHOT ? check_output_path(path, ".png", error)
           : id == COMMAND_RECORD   ? recorder_check_path(path, error)
                                    : figure_check_path(path, error);
}

bool keepsake_check(const Command *command, GError **error) {
    if (command->id < FIRST_VIEW_COMMAND || !command_table[command->id].writes || is_off(command))
        return true;
    g_autofree char *path = path_for(command, "kernelscope");
    return check_path(command->id, path, error);
}

int keepsakes_film_rate(const Keepsakes *keepsakes) {
    return keepsakes->films ? recorder_rate(keepsakes->films->pdata[0]) : 0;
}

bool keepsakes_film_has_room(const Keepsakes *keepsakes) {
    bool has_room = true;
    for (unsigned i = 0; i < keepsakes->films->len; i++)
        has_room &= recorder_has_room(keepsakes->films->pdata[i]);
    return has_room;
}

static char *close_film(Keepsakes *keepsakes, GError **error) {
    const double seconds = (double)keepsakes->film_frames / keepsakes_film_rate(keepsakes);
    g_autoptr(GPtrArray) films = g_steal_pointer(&keepsakes->films);
    g_autofree char *path = g_strdup(recorder_path(films->pdata[0]));
    keepsakes->screen->view->film_seconds = NAN;
    bool ok = true;
    for (unsigned i = 0; i < films->len; i++)
        ok &= recorder_close(films->pdata[i], ok ? error : NULL);
    return ok ? g_strdup_printf("Saved %s, of %s", path, format_clock(seconds).text) : NULL;
}

// A GIF allows fewer rates than an MP4, so if there is one, it sets the rate for all.
static bool begin_film(Keepsakes *keepsakes, const char *path, GError **error) {
    const Size size = keepsakes->screen->view->size;
    GStrv more_paths = g_steal_pointer(&keepsakes->more_paths);
    int rate = recorder_rate_for(path, keepsakes->wanted_rate);
    for (char **other = more_paths; other && *other; other++)
        rate = MIN(rate, recorder_rate_for(*other, keepsakes->wanted_rate));
    Recorder *recorder = recorder_open(path, size.width, size.height, rate, error);
    if (!recorder)
        return false;
    keepsakes->films = g_ptr_array_new();
    keepsakes->film_frames = 0;
    g_ptr_array_add(keepsakes->films, recorder);
    for (char **other = more_paths; recorder && other && *other; other++) {
        g_autofree char *aside = NULL;
        recorder = file_set_aside(*other, &aside, error)
                       ? recorder_open(*other, size.width, size.height, rate, error)
                       : NULL;
        if (recorder)
            g_ptr_array_add(keepsakes->films, recorder);
    }
    if (!recorder)
        g_free(close_film(keepsakes, NULL));
    return recorder != NULL;
}

bool keepsakes_film(Keepsakes *keepsakes, GError **error) {
    Screen *screen = keepsakes->screen;
    const Size size = screen->view->size;
    const unsigned rate = (unsigned)keepsakes_film_rate(keepsakes);
    screen->panel_is_stale |= keepsakes->film_frames++ % MAX(rate / PANELS_A_SECOND, 1) == 0;
    screen->view->film_seconds = (double)keepsakes->film_frames / rate;
    uint8_t *pixels = screen_capture(screen, error);
    bool ok = pixels != NULL;
    for (unsigned i = keepsakes->films->len; pixels && i-- > 0;) // The first takes the pixels.
        ok &= recorder_add(keepsakes->films->pdata[i],
                           i > 0 ? g_memdup2(pixels, (size_t)4 * size.width * size.height) : pixels,
                           size.width, size.height);
    if (ok)
        return true;
    g_free(close_film(keepsakes, pixels ? error : NULL));
    return false;
}

// A recording is never left without a frame.
static char *end_film(Keepsakes *keepsakes, GError **error) {
    return keepsakes->film_frames > 0 || keepsakes_film(keepsakes, error)
               ? close_film(keepsakes, error)
               : NULL;
}

static bool make(Keepsakes *keepsakes, const Command *command, const char *path, GError **error) {
    Screen *screen = keepsakes->screen;
    View *view = screen->view;
    unsigned number = 0;
    switch (command->id) {
    case COMMAND_SCREENSHOT:
        if (!view->notice_is_warning) // The last key's echo does not belong in the picture.
            g_clear_pointer(&view->notice, g_free);
        return screen_save(screen, path, error);
    case COMMAND_EXPORT:
        after_number(command->argument, &number);
        return figure_export(path, view->report, number, error);
    default:
        return begin_film(keepsakes, path, error);
    }
}

char *keepsake_make(Keepsakes *keepsakes, const Command *command, GError **error) {
    const bool records = command->id == COMMAND_RECORD;
    if (records && keepsakes->films) {
        g_autofree char *news = end_film(keepsakes, error);
        if (!news || !names_a_file(command->argument))
            return g_steal_pointer(&news);
    }
    if (is_off(command))
        return g_strdup("Nothing is being recorded");
    g_autofree char *path = path_for(command, keepsakes->screen->view->report->scene->sim->name);
    g_autofree char *aside = NULL;
    if (!check_path(command->id, path, error) || !file_set_aside(path, &aside, error))
        return NULL;
    if (!make(keepsakes, command, path, error)) {
        if (aside)
            rename(aside, path);
        return NULL;
    }
    g_autofree char *remark =
        aside ? g_strdup_printf("; the earlier one is now %s", aside) : g_strdup("");
    if (aside && isatty(STDERR_FILENO)) // It is no fault, so a script's log is spared.
        complain("'%s' is taken%s", path, remark);
    return g_strdup_printf(records ? "Recording %s%s. M ends it." : "Saved %s%s", path, remark);
}
