#include "clips.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

int enter_scratch_directory(void **state) {
    (void)state;
    g_autofree char *directory = g_dir_make_tmp("kernelscope-clips-XXXXXX", NULL);
    return directory ? g_chdir(directory) : -1;
}

int leave_scratch_directory(void **state) {
    (void)state;
    g_autofree char *directory = g_get_current_dir();
    g_autoptr(GDir) files = g_dir_open(directory, 0, NULL);
    if (!strstr(directory, "kernelscope-clips-")) // The set-up has failed.
        return -1;
    for (const char *name; (name = g_dir_read_name(files));)
        g_remove(name);
    return g_rmdir(directory);
}

int close_registry_and_leave(void **state) {
    return close_shared_registry(state) | leave_scratch_directory(state);
}

// False if this machine cannot run the command.
static bool run_ffmpeg(const char *format, va_list arguments) {
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    g_autofree char *command = g_strconcat("ffmpeg -nostdin -v error -y ", words, NULL);
    g_autofree char *errors = NULL;
    int status = 0;
    if (!g_spawn_command_line_sync(command, NULL, &errors, &status, NULL) ||
        strstr(errors, "Unknown encoder"))
        return false;
    if (status != 0)
        fail_msg("%s\n%s", command, errors);
    return true;
}

void ffmpeg(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const bool has_run = run_ffmpeg(format, arguments);
    va_end(arguments);
    if (!has_run)
        skip();
}

void write_file(const char *name, const void *bytes, size_t size) {
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *name, const char *text) {
    write_file(name, text, strlen(text));
}

GBytes *contents_of(const char *name) {
    char *bytes = NULL;
    size_t size = 0;
    assert_works(g_file_get_contents(name, &bytes, &size, &error));
    return g_bytes_new_take(bytes, size);
}

void write_with_orientation(const char *name, const char *jpeg, int orientation) {
    enum { START_MARKER_BYTES = 2, EXIF_AT = 12 };
    uint8_t head[] = "\xff\xd8\xff\xe1\0\x22" // The markers and the length.
                     "Exif\0\0" EXIF;
    head[EXIF_AT + EXIF_ORIENTATION_AT] = (uint8_t)orientation;
    g_autoptr(GByteArray) file = g_bytes_unref_to_array(contents_of(jpeg));
    g_byte_array_remove_range(file, 0, START_MARKER_BYTES);
    g_byte_array_prepend(file, head, sizeof head - 1);
    write_file(name, file->data, file->len);
}

static void append_words(GByteArray *file, const int *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        g_byte_array_append(file, (uint8_t[]){(uint8_t)words[i], (uint8_t)(words[i] >> 8)}, 2);
}

void write_tiff(const char *name, Tiff tiff, GBytes *strip) {
    enum { SHORT = 3, ENTRIES = 9, STRIP_AT = 10 + 12 * ENTRIES + 4 };
    const int size = (int)g_bytes_get_size(strip);
    const int entries[ENTRIES][2] = {{256, tiff.width},
                                     {257, tiff.height},
                                     {258, 8}, // Bits in a sample.
                                     {259, tiff.compression},
                                     {262, 1}, // Zero is black.
                                     {273, STRIP_AT},
                                     {274, tiff.orientation},
                                     {278, tiff.height},
                                     {279, size}};
    g_autoptr(GByteArray) file = g_byte_array_new();
    g_byte_array_append(file, (const uint8_t *)"II*\0\x08\0\0\0", 8);
    append_words(file, (int[]){ENTRIES}, 1);
    for (size_t i = 0; i < ENTRIES; i++)
        append_words(file, (int[]){entries[i][0], SHORT, 1, 0, entries[i][1], 0}, 6);
    append_words(file, (int[]){0, 0}, 2); // No directory follows.
    g_byte_array_append(file, g_bytes_get_data(strip, NULL), size);
    write_file(name, file->data, file->len);
}

Video *open_video(const char *name) {
    g_autoptr(GError) error = NULL;
    Video *video = video_open(name, &error);
    if (!video)
        fail_msg("%s was refused: %s", name, error->message);
    return video;
}

VideoFrame *take_frame(Video *video) {
    VideoFrame *frame = NULL;
    assert_works((frame = video_take(video, INFINITY, &error)) != NULL);
    const VideoInfo *info = video_info(video);
    assert_int_equal(g_bytes_get_size(frame->pixels), 4 * (size_t)info->width * info->height);
    assert_true(info->is_camera || (frame->duration > 0 && frame->duration <= 10));
    return frame;
}

GPtrArray *take_frames(Video *video) {
    GPtrArray *frames = g_ptr_array_new_with_free_func((GDestroyNotify)video_frame_free);
    for (bool is_last = false; !is_last;) {
        VideoFrame *frame = take_frame(video);
        assert_int_equal(frame->place.frame, frames->len);
        assert_true(frames->len == 0
                        ? frame->place.time == 0
                        : frame->place.time > frame_at(frames, frames->len - 1)->place.time);
        is_last = frame->is_last;
        g_ptr_array_add(frames, frame);
    }
    return frames;
}

GPtrArray *frames_of(const char *name) {
    g_autoptr(Video) video = open_video(name);
    return take_frames(video);
}

const VideoFrame *frame_at(const GPtrArray *frames, size_t index) {
    assert_true(index < frames->len);
    return frames->pdata[index];
}

const uint8_t *pixel_at(const VideoFrame *frame, size_t index) {
    return (const uint8_t *)g_bytes_get_data(frame->pixels, NULL) + 4 * index;
}

void assert_colour(const uint8_t *pixel, int red, int green, int blue, int tolerance) {
    assert_near(pixel[0], red, tolerance);
    assert_near(pixel[1], green, tolerance);
    assert_near(pixel[2], blue, tolerance);
}

void assert_same_frame(const VideoFrame *frame, const VideoFrame *expected) {
    assert_int_equal(frame->place.frame, expected->place.frame);
    assert_near(frame->place.time, expected->place.time, 0);
    assert_near(frame->duration, expected->duration, 0);
    assert_int_equal(frame->is_last, expected->is_last);
    assert_true(g_bytes_equal(frame->pixels, expected->pixels));
}
