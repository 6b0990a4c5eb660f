#include "core/input_reader.h"

#include "core/run.h"
#include "io/file.h"

static const size_t max_param_file_size = (size_t)1 << 27;

// Calls one of the sim's callbacks on a file's contents, with every parameter at its default.
static InputFile *parse_with_callback(const KsSim *sim, void (*read)(KsRun *), const char *path,
                                      GBytes *contents, GError **error) {
    if (!contents)
        return NULL;
    g_autoptr(Scene) scene = scene_new(sim);
    g_autofree char *name = g_filename_display_basename(path);
    Reading reading = {contents, name};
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

static InputFile *read_whole(const Scene *scene, const char *path, GError **error) {
    if (scene->input_kind->read)
        return scene->input_kind->read(path, NULL, error);
    g_autoptr(GBytes) contents = file_read(path, MAX_INPUT_FILE_SIZE, error);
    return parse_with_callback(scene->sim, scene->sim->read, path, contents, error);
}

InputFile *input_file_read(const Scene *scene, const char *path, GError **error) {
    if (scene->input_kind->is_streamed)
        return input_file_of_video(path, error);
    InputFile *input = read_whole(scene, path, error);
    if (input)
        input->path = g_strdup(path);
    else
        g_prefix_error(error, "cannot read '%s': ", path);
    return input;
}

InputFile *input_file_of_param(const KsSim *sim, const KsParam *param, const char *path,
                               GError **error) {
    g_autoptr(GBytes) contents = file_read(path, max_param_file_size, error);
    InputFile *file = parse_with_callback(sim, param->read_file, path, contents, error);
    if (file)
        file->path = g_strdup(path);
    else
        g_prefix_error(error, "cannot read the %s '%s': ", param->name, path);
    return file;
}

GBytes *input_file_read_again(const Scene *scene, GError **error) {
    const InputFile *input = scene->input;
    g_autoptr(GBytes) contents = file_read(input->path, MAX_INPUT_FILE_SIZE, NULL);
    g_autoptr(InputFile) again =
        parse_with_callback(scene->sim, scene->sim->read, input->path, contents, NULL);
    if (again && g_bytes_equal(again->values, input->values))
        return g_steal_pointer(&contents);
    (void)refusal(error, "'%s' has been changed since it was read, so it is left as it is",
                  input->path);
    return NULL;
}
