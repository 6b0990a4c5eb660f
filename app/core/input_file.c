#include "core/input_file.h"

#include <stdatomic.h>

#include "base/system.h"

InputFile *input_file_new(const char *name, size_t rows, size_t columns) {
    InputFile *input = g_atomic_rc_box_new(InputFile);
    *input = (InputFile){g_strdup(name),  .rows = rows, .columns = columns,
                         .units = {0, 1}, .page = 1,    .pages = 1};
    return input;
}

InputFile *input_file_named_after(const char *path, size_t rows, size_t columns) {
    g_autofree char *name = g_filename_display_basename(path);
    return input_file_new(name, rows, columns);
}

InputFile *input_file_ref(InputFile *input) {
    return g_atomic_rc_box_acquire(input);
}

static void clear(void *data) {
    InputFile *input = data;
    g_free(input->name);
    g_clear_pointer(&input->values, g_bytes_unref);
    g_free(input->warning);
    g_bytes_unref(input->deep_colours);
    g_bytes_unref(input->profile);
    g_bytes_unref(input->piped);
    g_strfreev(input->column_names);
    g_strfreev(input->class_names);
    g_strfreev(input->spellings);
    g_free(input->roles);
    g_bytes_unref(input->carried);
    g_clear_pointer(&input->row_spellings, g_bytes_unref);
    g_free(input->path);
    if (input->opened)
        video_close(input->opened);
}

void input_file_unref(InputFile *input) {
    g_atomic_rc_box_release_full(input, clear);
}

// Returns an absolute path. It is not made canonical, as that gives the wrong file for a ".." after
// a symbolic link.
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
    InputFile *input =
        path ? input_file_named_after(path, 0, 0) : input_file_new("the sample", 0, 0);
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
