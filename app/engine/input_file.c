#include "engine/input_file.h"

#include <stdatomic.h>

#include "base/system.h"
#include "engine/run.h"
#include "io/examples.h"
#include "io/file.h"
#include "media/still.h"

static const size_t largest_file = (size_t)1 << 30;
static const size_t largest_param_file = (size_t)1 << 27;

InputFile *input_file_new(const char *name, size_t rows, size_t columns) {
    InputFile *input = g_atomic_rc_box_new(InputFile);
    *input = (InputFile){g_strdup(name), rows, columns};
    return input;
}

InputFile *input_file_ref(InputFile *input) {
    return g_atomic_rc_box_acquire(input);
}

static void clear(void *data) {
    InputFile *input = data;
    g_free(input->name);
    g_clear_pointer(&input->values, g_bytes_unref);
    g_strfreev(input->column_names);
    g_strfreev(input->class_names);
    g_strfreev(input->spellings);
    g_clear_pointer(&input->row_spellings, g_bytes_unref);
    g_free(input->path);
    if (input->opened)
        video_close(input->opened);
}

void input_file_unref(InputFile *input) {
    g_atomic_rc_box_release_full(input, clear);
}

// Not made canonical, which would go astray at a ".." after a link.
static char *full_path(const char *path) {
    g_autofree char *folder = g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

static Video *open_video(const char *path, GError **error) {
    g_autoptr(GBytes) sample = path ? NULL : embedded_bytes("assets/sample.mp4");
    Video *video = path ? video_open(path, error) : video_open_bytes(sample, error);
    if (!video)
        g_prefix_error(error, "cannot read '%s': ", path ? path : "the sample");
    return video;
}

InputFile *input_file_of_video(const char *path, GError **error) {
    Video *video = open_video(path, error);
    if (!video)
        return NULL;
    g_autofree char *name = path ? g_filename_display_basename(path) : g_strdup("the sample");
    InputFile *input = input_file_new(name, 0, 0);
    input->path = path ? full_path(path) : NULL;
    input->video = *video_info(video);
    input->opened = video;
    return input;
}

Video *input_file_play(InputFile *input, GError **error) {
    g_autoptr(Video) video = atomic_exchange(&input->opened, NULL);
    if (!video)
        video = open_video(input->path, error);
    if (video && (video_info(video)->width != input->video.width ||
                  video_info(video)->height != input->video.height)) {
        (void)refusal(error, "'%s' has changed its size; open it again", input->name);
        return NULL;
    }
    return g_steal_pointer(&video);
}

bool takes_input(const KsSim *sim) {
    return sim->read || sim->sample_still || sim->sample_examples || sim->plays_video;
}

KsType input_type(const KsSim *sim) {
    return sim->still_in_colour ? KS_U32 : sim->sample_still ? KS_U16 : KS_F64;
}

static InputFile *input_named_after(const char *path, size_t rows, size_t columns) {
    g_autofree char *name = g_filename_display_basename(path);
    return input_file_new(name, rows, columns);
}

// From `bytes`, unless that is NULL.
static InputFile *read_still(const KsSim *sim, const char *path, GBytes *bytes, GError **error) {
    const StillReading reading = sim->still_in_colour ? STILL_AS_RGBA : STILL_AS_COUNTS;
    const size_t most = sim->still_in_colour ? KS_MOST_COLOURS : KS_MOST_GREYS;
    g_autoptr(Still) still = bytes ? still_read_bytes(bytes, reading, most, error)
                                   : still_read(path, reading, most, error);
    if (!still)
        return NULL;
    InputFile *input = input_named_after(path, still->height, still->width);
    input->values =
        g_bytes_new_take(g_steal_pointer(&still->pixels),
                         input->rows * input->columns * still_pixel_bytes(still->layout));
    input->is_damaged = still->is_damaged;
    return input;
}

static InputFile *read_examples(const char *path, GBytes *bytes, GError **error) {
    g_autoptr(Examples) examples = bytes ? examples_read(bytes, error) : NULL;
    if (!examples)
        return NULL;
    InputFile *input = input_named_after(path, examples->rows, examples->dimensions + 1);
    input->values = g_bytes_new_take(g_steal_pointer(&examples->values),
                                     input->rows * input->columns * sizeof(double));
    input->column_names = g_steal_pointer(&examples->columns);
    input->class_names = g_steal_pointer(&examples->classes);
    input->spellings = g_steal_pointer(&examples->spellings);
    if (input->spellings)
        input->row_spellings = g_bytes_new_take(g_steal_pointer(&examples->row_spellings),
                                                input->rows * sizeof(uint16_t));
    return input;
}

static InputFile *read_by(const KsSim *sim, void (*read)(KsRun *), const char *path, GBytes *bytes,
                          GError **error) {
    if (!bytes)
        return NULL;
    g_autoptr(Scene) scene = scene_new(sim);
    g_autofree char *name = g_filename_display_basename(path);
    Reading reading = {bytes, name};
    KsRun run = {.scene = scene, .reading = &reading};
    read(&run);
    g_clear_pointer(&reading.table, table_free);
    if (!reading.kept)
        ks_refuse(&run, "the sim %s kept nothing of it", sim->name);
    if (!run.error)
        return reading.kept;
    g_clear_pointer(&reading.kept, input_file_unref);
    g_propagate_error(error, run.error);
    return NULL;
}

InputFile *input_file_of_sample(const KsSim *sim) {
    const char *name = sim->sample_still ? sim->sample_still : sim->sample_examples;
    g_autofree char *path = name ? g_strconcat("assets/", name, NULL) : NULL;
    g_autoptr(GBytes) bytes = path ? embedded_bytes(path) : NULL;
    return bytes && sim->sample_still ? read_still(sim, path, bytes, NULL)
                                      : read_examples(path, bytes, NULL);
}

InputFile *input_file_read(const KsSim *sim, const char *path, GError **error) {
    if (sim->plays_video)
        return input_file_of_video(path, error);
    g_autoptr(GBytes) bytes = sim->sample_still ? NULL : file_read(path, largest_file, error);
    InputFile *input = sim->sample_still      ? read_still(sim, path, NULL, error)
                       : sim->sample_examples ? read_examples(path, bytes, error)
                                              : read_by(sim, sim->read, path, bytes, error);
    if (input)
        input->path = g_strdup(path);
    else
        g_prefix_error(error, "cannot read '%s': ", path);
    return input;
}

GBytes *input_file_read_again(const KsSim *sim, const InputFile *input, GError **error) {
    g_autoptr(GBytes) bytes = file_read(input->path, largest_file, NULL);
    g_autoptr(InputFile) now = read_by(sim, sim->read, input->path, bytes, NULL);
    if (now && g_bytes_equal(now->values, input->values))
        return g_steal_pointer(&bytes);
    (void)refusal(error, "'%s' has been changed since it was read, so it is left as it is",
                  input->path);
    return NULL;
}

InputFile *input_file_of_param(const KsSim *sim, const KsParam *param, const char *path,
                               GError **error) {
    g_autoptr(GBytes) bytes = file_read(path, largest_param_file, error);
    InputFile *file = read_by(sim, param->read_file, path, bytes, error);
    if (file)
        file->path = g_strdup(path);
    else
        g_prefix_error(error, "cannot read the %s '%s': ", param->name, path);
    return file;
}

bool input_file_check(const KsSim *sim, const InputFile *input, GError **error) {
    if (!sim->sample_examples)
        return true;
    const size_t classes = input->class_names ? g_strv_length(input->class_names) : 0;
    if (classes == 0 || classes > KS_MOST_CLASSES || input->rows == 0 ||
        input->rows > KS_MOST_EXAMPLES || input->columns < 2 ||
        input->columns > KS_MOST_DIMENSIONS + 1 ||
        (input->column_names && g_strv_length(input->column_names) != input->columns))
        return refusal(error, "its scene does not describe a table of points with classes");
    const double *values = g_bytes_get_data(input->values, NULL);
    for (size_t i = 0; i < input->rows * input->columns; i++) {
        const bool is_class = (i + 1) % input->columns == 0;
        if (!isfinite(values[i]) || (is_class && (values[i] < -1 || values[i] >= (double)classes)))
            return refusal(error, "row %zu of its input has %g for a %s", i / input->columns + 1,
                           values[i], is_class ? "class" : "coordinate");
    }
    const uint16_t *used = input->spellings ? g_bytes_get_data(input->row_spellings, NULL) : NULL;
    const size_t spellings = used ? g_strv_length(input->spellings) : 0;
    for (size_t row = 0; used && row < input->rows; row++)
        if (used[row] >= spellings)
            return refusal(
                error, "row %zu of its input has a spelling that its scene does not list", row + 1);
    return true;
}
