#include "media/origin.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/protected.h"
#include "media/camera.h"

enum { BUFFER_BYTES = 1 << 16, POLL_MILLISECONDS = 10 };

typedef struct {
    Origin *origin;
    int64_t position;
} Cursor;

static bool refuse_missing(const char *path, int reason, GError **error) {
    if (g_uri_peek_scheme(path) && strstr(path, "://"))
        return refusal(error, "it is a URL, and only local files are read; download it first");
    if (reason == ENOENT && camera_is_named(path))
        return camera_refuse(reason, error);
    return refusal(error, "%s", g_strerror(reason));
}

static bool open_path(Origin *origin, GError **error) {
    struct stat status;
    if (stat(origin->path, &status) != 0)
        return refuse_missing(origin->path, errno, error);
    if (S_ISDIR(status.st_mode))
        return refusal(error, "it is a directory; name a file in it");
    if (S_ISCHR(status.st_mode)) {
        origin->kind = ORIGIN_CAMERA;
        return camera_check(origin->path, error);
    }
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
        return refusal(error, "it is not a file, a pipe or a camera");
    origin->kind = S_ISFIFO(status.st_mode) ? ORIGIN_PIPE : ORIGIN_FILE;
    origin->size = status.st_size;
    origin->descriptor = open(origin->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return origin->descriptor >= 0 || refusal(error, "%s", g_strerror(errno));
}

static Origin *origin_new(const char *path) {
    Origin *origin = g_new0(Origin, 1);
    origin->path = g_strdup(path);
    origin->descriptor = -1;
    return origin;
}

Origin *origin_open(const char *path, GError **error) {
    protect_input(path);
    g_autoptr(Origin) origin = origin_new(path);
    return open_path(origin, error) ? g_steal_pointer(&origin) : NULL;
}

Origin *origin_from_bytes(GBytes *bytes) {
    Origin *origin = origin_new("");
    origin->kind = ORIGIN_BYTES;
    origin->bytes = g_bytes_ref(bytes);
    origin->size = (int64_t)g_bytes_get_size(bytes);
    return origin;
}

void origin_free(Origin *origin) {
    if (origin->descriptor >= 0)
        close(origin->descriptor);
    g_bytes_unref(origin->bytes);
    g_free(origin->path);
    g_free(origin);
}

bool origin_can_seek(const Origin *origin) {
    return origin->kind == ORIGIN_FILE || origin->kind == ORIGIN_BYTES;
}

static ssize_t read_pipe(const Cursor *cursor, uint8_t *buffer, size_t size) {
    struct pollfd pipe = {.fd = cursor->origin->descriptor, .events = POLLIN};
    while (!cursor->origin->cancelled) {
        // Until its writer comes, a named pipe reads as if it had ended.
        if (poll(&pipe, 1, POLL_MILLISECONDS) <= 0 && cursor->position == 0)
            continue;
        const ssize_t got = read(pipe.fd, buffer, size);
        if (got >= 0 || (errno != EAGAIN && errno != EINTR))
            return got;
    }
    return 0;
}

static ssize_t read_bytes(const Cursor *cursor, uint8_t *buffer, size_t size) {
    const int64_t count = MIN((int64_t)size, cursor->origin->size - cursor->position);
    if (count <= 0)
        return 0;
    const uint8_t *bytes = g_bytes_get_data(cursor->origin->bytes, NULL);
    memcpy(buffer, bytes + cursor->position, (size_t)count);
    return count;
}

static int cursor_read(void *context, uint8_t *buffer, int size) {
    Cursor *cursor = context;
    const Origin *origin = cursor->origin;
    if (origin->cancelled)
        return AVERROR_EXIT;
    const ssize_t got = origin->kind == ORIGIN_PIPE ? read_pipe(cursor, buffer, (size_t)size)
                        : origin->kind == ORIGIN_BYTES
                            ? read_bytes(cursor, buffer, (size_t)size)
                            : pread(origin->descriptor, buffer, (size_t)size, cursor->position);
    if (got <= 0)
        return got == 0 ? AVERROR_EOF : AVERROR(errno);
    cursor->position += got;
    return (int)got;
}

// FFmpeg turns every other kind of seek into these two.
static int64_t cursor_seek(void *context, int64_t offset, int whence) {
    Cursor *cursor = context;
    if (whence & AVSEEK_SIZE)
        return cursor->origin->size;
    if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    cursor->position = offset;
    return offset;
}

AVIOContext *cursor_new(Origin *origin) {
    Cursor *cursor = g_new0(Cursor, 1);
    cursor->origin = origin;
    return allocated(avio_alloc_context(allocated(av_malloc(BUFFER_BYTES)), BUFFER_BYTES, 0, cursor,
                                        cursor_read, NULL,
                                        origin_can_seek(origin) ? cursor_seek : NULL));
}

void cursor_free(AVIOContext *cursor) {
    g_free(cursor->opaque);
    av_free(cursor->buffer);
    avio_context_free(&cursor);
}
