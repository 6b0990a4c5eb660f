#include "ui/screen_capture.h"

#include <unistd.h>

#include "io/file.h"
#include "media/recorder.h"
#include "ui/figure.h"

// Whether a command's argument names a file. It may instead be a format, "off", or empty.
static bool names_a_file(const char *argument) {
    static const char *const formats[] = {"", "png", "svg", "pdf", "mp4", "gif", "off"};
    return names_find(NAMES(formats, G_N_ELEMENTS(formats)), argument, "format", NULL) < 0;
}

// Returns what follows the plot's number at the start of `argument`. `*number` gets that number, or
// 0 if there is none.
static const char *after_number(const char *argument, unsigned *number) {
    const char *rest = argument;
    while (g_ascii_isdigit(*rest) && rest - argument < 3)
        rest++;
    const bool has_number = rest > argument && (*rest == ' ' || *rest == '\0');
    *number = has_number ? (unsigned)g_ascii_strtoull(argument, NULL, 10) : 0;
    return has_number ? rest + (*rest == ' ') : argument;
}

int capture_recording_rate(const Capture *capture) {
    return capture->recorders ? recorder_rate(capture->recorders->pdata[0]) : 0;
}

bool capture_can_take_frame(const Capture *capture) {
    bool can_take = true;
    for (unsigned i = 0; i < capture->recorders->len; i++)
        can_take &= recorder_can_accept(capture->recorders->pdata[i]);
    return can_take;
}

static char *close_recording(Capture *capture, GError **error) {
    const double seconds = (double)capture->recording_frames / capture_recording_rate(capture);
    g_autoptr(GPtrArray) recorders = g_steal_pointer(&capture->recorders);
    g_autofree char *path = g_strdup(recorder_path(recorders->pdata[0]));
    capture->compositor->view->recording_seconds = NAN;
    bool ok = true;
    for (unsigned i = 0; i < recorders->len; i++)
        ok &= recorder_close(recorders->pdata[i], ok ? error : NULL);
    return ok ? g_strdup_printf("Saved %s, of %s", path, format_clock(seconds).text) : NULL;
}

// A GIF allows fewer rates than an MP4, so if there is one, it sets the rate for all.
static bool begin_recording(Capture *capture, const char *path, GError **error) {
    const Size size = capture->compositor->view->size;
    GStrv more_paths = g_steal_pointer(&capture->more_paths);
    int rate = recorder_rate_for(path, capture->wanted_rate);
    for (char **other = more_paths; other && *other; other++)
        rate = MIN(rate, recorder_rate_for(*other, capture->wanted_rate));
    Recorder *recorder = recorder_open(path, size.width, size.height, rate, error);
    if (!recorder)
        return false;
    capture->recorders = g_ptr_array_new();
    capture->recording_frames = 0;
    g_ptr_array_add(capture->recorders, recorder);
    for (char **other = more_paths; recorder && other && *other; other++) {
        g_autofree char *backup = NULL;
        recorder = file_rename_to_backup(*other, &backup, error)
                       ? recorder_open(*other, size.width, size.height, rate, error)
                       : NULL;
        if (recorder)
            g_ptr_array_add(capture->recorders, recorder);
    }
    if (!recorder)
        g_free(close_recording(capture, NULL));
    return recorder != NULL;
}

bool capture_record_frame(Capture *capture, GError **error) {
    Compositor *compositor = capture->compositor;
    const Size size = compositor->view->size;
    const unsigned rate = (unsigned)capture_recording_rate(capture);
    compositor->panel_is_stale |=
        capture->recording_frames++ % MAX(rate / PANEL_REDRAWS_PER_SECOND, 1) == 0;
    compositor->view->recording_seconds = (double)capture->recording_frames / rate;
    uint8_t *pixels = compositor_capture(compositor, error);
    bool ok = pixels != NULL;
    // The first recorder takes ownership of the pixels, so it comes last. The others get copies.
    for (unsigned i = capture->recorders->len; pixels && i-- > 0;)
        ok &= recorder_add(capture->recorders->pdata[i],
                           i > 0 ? g_memdup2(pixels, (size_t)4 * size.width * size.height) : pixels,
                           size.width, size.height);
    if (ok)
        return true;
    g_free(close_recording(capture, pixels ? error : NULL));
    return false;
}

// A recording is never left without a frame.
static char *end_recording(Capture *capture, GError **error) {
    return capture->recording_frames > 0 || capture_record_frame(capture, error)
               ? close_recording(capture, error)
               : NULL;
}

// Describes the files that one of the three commands writes.
typedef struct {
    const char *default_format;
    bool (*check_path)(const char *path, GError **error);
    bool (*write)(Capture *capture, const Command *command, const char *path, GError **error);
    const char *done, *advice; // The notice, before and after the path.
} FileKind;

// Returns the file that an argument names, or else an unused name that begins with `stem`.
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
        path_for(kind, argument, target->capture->compositor->view->report->scene->sim->name);
    g_autofree char *backup = NULL;
    if (!kind->check_path(path, error) || !file_rename_to_backup(path, &backup, error))
        return false;
    if (!kind->write(target->capture, command, path, error)) {
        if (backup)
            rename(backup, path);
        return false;
    }
    g_autofree char *remark =
        backup ? g_strdup_printf("; the earlier one is now %s", backup) : g_strdup("");
    if (backup && isatty(STDERR_FILENO)) // It is not an error, so keep it out of a script's log.
        log_error("'%s' is taken%s", path, remark);
    target->notice = g_strdup_printf("%s %s%s%s", kind->done, path, remark, kind->advice);
    return true;
}

// Screenshots.

static bool check_png_path(const char *path, GError **error) {
    return check_output_path(path, ".png", error);
}

static bool write_screenshot(Capture *capture, G_GNUC_UNUSED const Command *command,
                             const char *path, GError **error) {
    View *view = capture->compositor->view;
    if (!view->notice_is_warning) // The notice of the last key does not belong in the picture.
        g_clear_pointer(&view->notice, g_free);
    return compositor_save(capture->compositor, path, error);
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

static bool write_recording(Capture *capture, G_GNUC_UNUSED const Command *command,
                            const char *path, GError **error) {
    return begin_recording(capture, path, error);
}

static const FileKind videos = {"mp4", recorder_check_path, write_recording, "Recording",
                                ". M ends it."};

static bool check_record(const Command *command, G_GNUC_UNUSED const CommandContext *context,
                         GError **error) {
    return names_match(command->argument, "off") || check_file(&videos, command->argument, error);
}

// A recording that is under way ends. Another then begins only if the command names its file.
static bool record(const Command *command, void *target, GError **error) {
    CaptureTarget *result = target;
    if (result->capture->recorders) {
        result->notice = end_recording(result->capture, error);
        if (!result->notice || !names_a_file(command->argument))
            return result->notice != NULL;
        g_clear_pointer(&result->notice, g_free);
    }
    if (!names_match(command->argument, "off"))
        return write_file(&videos, command, command->argument, result, error);
    result->notice = g_strdup("Nothing is being recorded");
    return true;
}

// Plots.

static bool write_plots(Capture *capture, const Command *command, const char *path,
                        GError **error) {
    unsigned number = 0;
    after_number(command->argument, &number);
    const View *view = capture->compositor->view;
    return view_is_tracing(view) && number == 0 ? trace_view_export(view, path, error)
                                                : figure_export(path, view->report, number, error);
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
    {"export", "[NUMBER] [FILE|svg|pdf|png]", "save plots or a trace as SVG; Shift, PDF",
     {{"E"}, {"Shift+E", "pdf"}},
     .handler = export_plots, .check = check_export, .needs_picture = true, .writes = true},
};
// clang-format on

const CommandGroup capture_commands = {rows, G_N_ELEMENTS(rows)};
