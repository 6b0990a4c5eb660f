// Where a video's bytes come from. We open it ourselves and FFmpeg never learns its name, so no
// name can be taken for a protocol or a pattern.
#ifndef MEDIA_ORIGIN_H
#define MEDIA_ORIGIN_H

#include <stdatomic.h>

#include "media/ffmpeg.h"

typedef enum { ORIGIN_FILE, ORIGIN_BYTES, ORIGIN_PIPE, ORIGIN_CAMERA } OriginKind;

typedef struct {
    OriginKind kind;
    char *path;            // Empty for bytes.
    int descriptor;        // Of a file or a pipe.
    GBytes *bytes;         // Or NULL.
    int64_t size;          // Of a file or bytes.
    atomic_bool cancelled; // Any thread may set it, to end all reading and waiting.
} Origin;

// Does not wait, not even for a pipe's writer.
Origin *origin_open(const char *path, GError **error);
Origin *origin_from_bytes(GBytes *bytes);
void origin_free(Origin *origin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Origin, origin_free)

bool origin_can_seek(const Origin *origin);

// A reading position of its own, at the start. A pipe can have only one, and a camera none.
AVIOContext *cursor_new(Origin *origin);
void cursor_free(AVIOContext *cursor);

#endif
