#include "media/media_source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/protected_files.h"
#include "media/camera.h"

enum { BUFFER_BYTES = 1 << 16, POLL_MILLISECONDS = 10, MAX_BUFFERED_BYTES = 1 << 30 };

typedef struct {
    MediaSource *source;
    int64_t position;
} Cursor;

static bool refuse_missing(const char *path, int reason, GError **error) {
    if (g_uri_peek_scheme(path) && strstr(path, "://"))
        return refusal(error, "it is a URL, and only local files are read; download it first");
    if (reason == ENOENT && camera_is_named(path))
        return camera_refuse(reason, error);
    return refusal(error, "%s", g_strerror(reason));
}

static bool open_path(MediaSource *source, GError **error) {
    struct stat status;
    if (stat(source->path, &status) != 0)
        return refuse_missing(source->path, errno, error);
    if (S_ISDIR(status.st_mode))
        return refusal(error, "it is a directory; name a file in it");
    if (S_ISCHR(status.st_mode)) {
        source->kind = SOURCE_CAMERA;
        return camera_check(source->path, error);
    }
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
        return refusal(error, "it is not a file, a pipe or a camera");
    source->kind = S_ISFIFO(status.st_mode) ? SOURCE_PIPE : SOURCE_FILE;
    source->size = status.st_size;
    source->descriptor = open(source->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return source->descriptor >= 0 || refusal(error, "%s", g_strerror(errno));
}

static MediaSource *media_source_new(const char *path) {
    MediaSource *source = g_new0(MediaSource, 1);
    source->path = g_strdup(path);
    source->descriptor = -1;
    return source;
}

MediaSource *media_source_open(const char *path, GError **error) {
    protect_input(path);
    g_autoptr(MediaSource) source = media_source_new(path);
    return open_path(source, error) ? g_steal_pointer(&source) : NULL;
}

MediaSource *media_source_from_bytes(GBytes *bytes) {
    MediaSource *source = media_source_new("");
    source->kind = SOURCE_BYTES;
    source->bytes = g_bytes_ref(bytes);
    source->size = (int64_t)g_bytes_get_size(bytes);
    return source;
}

void media_source_free(MediaSource *source) {
    if (source->descriptor >= 0)
        close(source->descriptor);
    g_bytes_unref(source->bytes);
    g_free(source->path);
    g_free(source);
}

bool media_source_can_seek(const MediaSource *source) {
    return source->kind == SOURCE_FILE || source->kind == SOURCE_BYTES;
}

static ssize_t read_pipe(const Cursor *cursor, uint8_t *buffer, size_t size) {
    const int64_t from_head = MIN((int64_t)size, cursor->source->head_size - cursor->position);
    if (from_head > 0) {
        memcpy(buffer, cursor->source->head + cursor->position, (size_t)from_head);
        return from_head;
    }
    struct pollfd pipe = {.fd = cursor->source->descriptor, .events = POLLIN};
    while (!cursor->source->cancelled) {
        // Until its writer comes, a named pipe reads as if it had ended.
        if (poll(&pipe, 1, POLL_MILLISECONDS) <= 0 && cursor->position == 0)
            continue;
        const ssize_t got = read(pipe.fd, buffer, size);
        if (got >= 0 || (errno != EAGAIN && errno != EINTR))
            return got;
    }
    return 0;
}

size_t media_source_read(const MediaSource *source, int64_t offset, void *buffer, size_t size) {
    if (offset < 0 || offset >= source->size)
        return 0;
    const size_t count = MIN(size, (size_t)(source->size - offset));
    if (source->bytes) {
        memcpy(buffer, (const uint8_t *)g_bytes_get_data(source->bytes, NULL) + offset, count);
        return count;
    }
    size_t done = 0;
    for (ssize_t got = 1; done < count && got > 0; done += (size_t)MAX(got, 0))
        got =
            pread(source->descriptor, (uint8_t *)buffer + done, count - done, offset + (off_t)done);
    return done;
}

GBytes *media_source_slice(const MediaSource *source, int64_t offset, int64_t size,
                           GError **error) {
    const bool is_within = size <= source->size - offset;
    g_autofree void *bytes = is_within ? g_malloc((size_t)size) : NULL;
    if (is_within && media_source_read(source, offset, bytes, (size_t)size) == (size_t)size)
        return g_bytes_new_take(g_steal_pointer(&bytes), (size_t)size);
    (void)refusal(error, "it is cut short, so save or copy it again");
    return NULL;
}

const uint8_t *media_source_head(MediaSource *source) {
    if (source->kind != SOURCE_PIPE)
        media_source_read(source, 0, source->head, SOURCE_HEAD_BYTES);
    while (source->kind == SOURCE_PIPE && source->head_size < SOURCE_HEAD_BYTES) {
        const int64_t size = source->head_size;
        const ssize_t got = read_pipe(&(Cursor){source, size}, source->head + size,
                                      (size_t)(SOURCE_HEAD_BYTES - size));
        if (got <= 0)
            break;
        source->head_size += got;
    }
    return source->head;
}

bool media_source_buffer(MediaSource *source, GError **error) {
    if (source->kind != SOURCE_PIPE || source->bytes)
        return true;
    g_autoptr(GByteArray) all = g_byte_array_new();
    g_autofree uint8_t *buffer = g_malloc(BUFFER_BYTES);
    for (ssize_t got = 1; got > 0;) {
        got = read_pipe(&(Cursor){source, all->len}, buffer, BUFFER_BYTES);
        if (got < 0)
            return refusal(error, "%s", g_strerror(errno));
        if (all->len + got > MAX_BUFFERED_BYTES)
            return refusal(error, "a picture from a pipe may have up to 1 GiB; save it as a file");
        g_byte_array_append(all, buffer, (unsigned)got);
    }
    source->size = all->len;
    source->bytes = g_byte_array_free_to_bytes(g_steal_pointer(&all));
    return true;
}

static int cursor_read(void *context, uint8_t *buffer, int size) {
    Cursor *cursor = context;
    const MediaSource *source = cursor->source;
    if (source->cancelled)
        return AVERROR_EXIT;
    const ssize_t got =
        source->kind == SOURCE_PIPE ? read_pipe(cursor, buffer, (size_t)size)
        : source->kind == SOURCE_BYTES
            ? (ssize_t)media_source_read(source, cursor->position, buffer, (size_t)size)
            : pread(source->descriptor, buffer, (size_t)size, cursor->position);
    if (got <= 0)
        return got == 0 ? AVERROR_EOF : AVERROR(errno);
    cursor->position += got;
    return (int)got;
}

// Handles only AVSEEK_SIZE and SEEK_SET, since FFmpeg turns every other kind of seek into those.
static int64_t cursor_seek(void *context, int64_t offset, int whence) {
    Cursor *cursor = context;
    if (whence & AVSEEK_SIZE)
        return cursor->source->size;
    if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    cursor->position = offset;
    return offset;
}

AVIOContext *media_io_new(MediaSource *source) {
    Cursor *cursor = g_new0(Cursor, 1);
    cursor->source = source;
    return allocated(avio_alloc_context(allocated(av_malloc(BUFFER_BYTES)), BUFFER_BYTES, 0, cursor,
                                        cursor_read, NULL,
                                        media_source_can_seek(source) ? cursor_seek : NULL));
}

void media_io_free(AVIOContext *io) {
    g_free(io->opaque);
    av_free(io->buffer);
    avio_context_free(&io);
}
