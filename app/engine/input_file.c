#include "engine/input_file.h"

#include <stdatomic.h>

#include "base/system.h"
#include "engine/run.h"
#include "io/file.h"
#include "media/still.h"

static const size_t largest_file = (size_t)1 << 30;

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
    g_free(input->path);
    if (input->opened)
        video_close(input->opened);
}

void input_file_unref(InputFile *input) {
    g_atomic_rc_box_release_full(input, clear);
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
    // Not made canonical, which would go astray at a ".." after a link.
    g_autofree char *folder = g_get_current_dir();
    input->path =
        !path || g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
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
    return sim->read || sim->sample_still || sim->plays_video;
}

KsType input_type(const KsSim *sim) {
    return sim->sample_still ? KS_U16 : KS_F64;
}

// Takes the still's pixels.
static InputFile *input_of_still(Still *still, const char *path) {
    g_autofree char *name = g_filename_display_basename(path);
    InputFile *input = input_file_new(name, still->height, still->width);
    input->values = g_bytes_new_take(g_steal_pointer(&still->pixels),
                                     input->rows * input->columns * sizeof(uint16_t));
    input->is_damaged = still->is_damaged;
    return input;
}

InputFile *input_file_of_sample(const KsSim *sim) {
    if (!sim->sample_still)
        return NULL;
    g_autofree char *path = g_strconcat("assets/", sim->sample_still, NULL);
    g_autoptr(GBytes) bytes = embedded_bytes(path);
    g_autoptr(Still) still =
        bytes ? still_read_bytes(bytes, STILL_AS_COUNTS, KS_MOST_GREYS, NULL) : NULL;
    return still ? input_of_still(still, path) : NULL;
}

static InputFile *read_still(const char *path, GError **error) {
    g_autoptr(Still) still = still_read(path, STILL_AS_COUNTS, KS_MOST_GREYS, error);
    if (!still)
        g_prefix_error(error, "cannot read '%s': ", path);
    return still ? input_of_still(still, path) : NULL;
}

InputFile *input_file_read(const KsSim *sim, const char *path, GError **error) {
    if (sim->plays_video)
        return input_file_of_video(path, error);
    if (sim->sample_still)
        return read_still(path, error);
    g_autoptr(Scene) scene = scene_new(sim);
    g_autofree char *name = g_filename_display_basename(path);
    KsRun run = {.scene = scene};
    g_autoptr(GBytes) bytes = file_read(path, largest_file, &run.error);
    Reading reading = {bytes, name};
    run.reading = &reading;
    if (bytes)
        sim->read(&run);
    g_clear_pointer(&reading.table, table_free);
    if (!reading.kept)
        ks_refuse(&run, "the sim %s kept nothing of it", sim->name);
    if (!run.error)
        return reading.kept;
    g_clear_pointer(&reading.kept, input_file_unref);
    g_propagate_prefixed_error(error, run.error, "cannot read '%s': ", path);
    return NULL;
}

const uint8_t *ks_input_bytes(KsRun *run, size_t *size) {
    *size = 0;
    return run_allows(run, run->reading, __func__) ? g_bytes_get_data(run->reading->bytes, size)
                                                   : NULL;
}

KsMatrix ks_input_table(KsRun *run, const char *const *columns, size_t most_rows,
                        const size_t **lines) {
    Reading *reading = run->reading;
    if (!run_allows(run, reading, __func__))
        return (KsMatrix){0};
    g_clear_pointer(&reading->table, table_free);
    reading->table = table_read(reading->bytes, columns, most_rows, &run->error);
    if (!reading->table)
        return (KsMatrix){0};
    *lines = reading->table->lines;
    return (KsMatrix){reading->table->rows, g_strv_length((char **)columns),
                      reading->table->values};
}

double *ks_keep_input(KsRun *run, size_t rows, size_t columns) {
    Reading *reading = run->reading;
    if (!reading) {
        run_allows(run, reading, __func__);
        return NULL;
    }
    double *values = g_malloc0_n(rows, columns * sizeof(double));
    g_clear_pointer(&reading->kept, input_file_unref);
    reading->kept = input_file_new(reading->name, rows, columns);
    reading->kept->values = g_bytes_new_take(values, rows * columns * sizeof(double));
    return values;
}

KsMatrix ks_input(const KsRun *run) {
    const InputFile *input = run->scene->input;
    return input && run->scene->sim->read
               ? (KsMatrix){input->rows, input->columns, g_bytes_get_data(input->values, NULL)}
               : (KsMatrix){0};
}

static KsGreys greys_of(const InputFile *input) {
    return input ? (KsGreys){(uint32_t)input->columns, (uint32_t)input->rows,
                             g_bytes_get_data(input->values, NULL)}
                 : (KsGreys){0};
}

KsGreys ks_input_greys(const KsRun *run) {
    return greys_of(run->scene->sim->sample_still ? run->scene->input : NULL);
}

KsGreys ks_sample_greys(const KsRun *run) {
    return greys_of(run->scene->sample);
}
