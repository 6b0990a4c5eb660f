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

// What the three commands have in common.
typedef struct {
    const char *default_format;
    bool (*check_path)(const char *path, GError **error);
    bool (*write)(Keepsakes *keepsakes, const Command *command, const char *path, GError **error);
    const char *done, *advice; // The notice, before and after the path.
} FileKind;

// The file that an argument names, or else a free name that begins with `stem`.
static char *path_for(const FileKind *kind, const char *argument, const char *stem) {
    g_autofree char *extension =
        g_strconcat(".", *argument ? argument : kind->default_format, NULL);
    return names_a_file(argument) ? g_strdup(argument) : unused_path(stem, extension);
}

static bool check_file(const FileKind *kind, const char *argument, GError **error) {
    g_autofree char *path = path_for(kind, argument, "kernelscope");
    return kind->check_path(path, error);
}

static bool write_file(const FileKind *kind, const Command *command, const char *argument,
                       CaptureTarget *target, GError **error) {
    g_autofree char *path =
        path_for(kind, argument, target->keepsakes->screen->view->report->scene->sim->name);
    g_autofree char *aside = NULL;
    if (!kind->check_path(path, error) || !file_set_aside(path, &aside, error))
        return false;
    if (!kind->write(target->keepsakes, command, path, error)) {
        if (aside)
            rename(aside, path);
        return false;
    }
    g_autofree char *remark =
        aside ? g_strdup_printf("; the earlier one is now %s", aside) : g_strdup("");
    if (aside && isatty(STDERR_FILENO)) // It is no fault, so a script's log is spared.
        complain("'%s' is taken%s", path, remark);
    target->notice = g_strdup_printf("%s %s%s%s", kind->done, path, remark, kind->advice);
    return true;
}

// Screenshots.

static bool check_png_path(const char *path, GError **error) {
    return check_output_path(path, ".png", error);
}

static bool write_screenshot(Keepsakes *keepsakes, G_GNUC_UNUSED const Command *command,
                             const char *path, GError **error) {
    View *view = keepsakes->screen->view;
    if (!view->notice_is_warning) // The notice of the last key does not belong in the picture.
        g_clear_pointer(&view->notice, g_free);
    return screen_save(keepsakes->screen, path, error);
}

static const FileKind screenshots = {"png", check_png_path, write_screenshot, "Saved", ""};

static bool check_screenshot(const Command *command, G_GNUC_UNUSED const CommandContext *context,
                             GError **error) {
    return check_file(&screenshots, command->argument, error);
}

static bool take_screenshot(const Command *command, void *target, GError **error) {
    return write_file(&screenshots, command, command->argument, target, error);
}

// Recordings.

static bool write_film(Keepsakes *keepsakes, G_GNUC_UNUSED const Command *command, const char *path,
                       GError **error) {
    return begin_film(keepsakes, path, error);
}

static const FileKind videos = {"mp4", recorder_check_path, write_film, "Recording",
                                ". M ends it."};

static bool check_record(const Command *command, G_GNUC_UNUSED const CommandContext *context,
                         GError **error) {
    return names_match(command->argument, "off") || check_file(&videos, command->argument, error);
}

// A recording that is under way ends. Another then begins only if the command names its file.
static bool record(const Command *command, void *target, GError **error) {
    CaptureTarget *capture = target;
    if (capture->keepsakes->films) {
        capture->notice = end_film(capture->keepsakes, error);
        if (!capture->notice || !names_a_file(command->argument))
            return capture->notice != NULL;
        g_clear_pointer(&capture->notice, g_free);
    }
    if (!names_match(command->argument, "off"))
        return write_file(&videos, command, command->argument, capture, error);
    capture->notice = g_strdup("Nothing is being recorded");
    return true;
}

// Plots.

static bool write_plots(Keepsakes *keepsakes, const Command *command, const char *path,
                        GError **error) {
    unsigned number = 0;
    after_number(command->argument, &number);
    return figure_export(path, keepsakes->screen->view->report, number, error);
}

static const FileKind plots = {"svg", figure_check_path, write_plots, "Saved", ""};

static bool check_export(const Command *command, G_GNUC_UNUSED const CommandContext *context,
                         GError **error) {
    unsigned unused = 0;
    return check_file(&plots, after_number(command->argument, &unused), error);
}

static bool export_plots(const Command *command, void *target, GError **error) {
    unsigned unused = 0;
    return write_file(&plots, command, after_number(command->argument, &unused), target, error);
}

// clang-format off
static const CommandInfo rows[] = {
    {"screenshot", "[FILE.png]", "save a screenshot", {{"S"}},
     .handler = take_screenshot, .check = check_screenshot, .needs_picture = true, .writes = true},
    {"record", "[FILE|mp4|gif|off]", "record an MP4; with Shift, a GIF",
     {{"M"}, {"Shift+M", "gif"}},
     .handler = record, .check = check_record, .needs_picture = true, .writes = true},
    {"export", "[NUMBER] [FILE|svg|pdf|png]", "save the plots as SVG; with Shift, PDF",
     {{"E"}, {"Shift+E", "pdf"}},
     .handler = export_plots, .check = check_export, .needs_picture = true, .writes = true},
};
// clang-format on

const CommandGroup capture_commands = {rows, G_N_ELEMENTS(rows)};
