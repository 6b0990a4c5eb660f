// Where a video's bytes come from. We open it ourselves and FFmpeg never learns its name, so no
// name can be taken for a protocol or a pattern.
#ifndef MEDIA_MEDIA_SOURCE_H
#define MEDIA_MEDIA_SOURCE_H

#include <stdatomic.h>

#include "media/ffmpeg.h"

typedef enum { SOURCE_FILE, SOURCE_BYTES, SOURCE_PIPE, SOURCE_CAMERA } MediaSourceKind;

typedef struct {
    MediaSourceKind kind;
    char *path;            // Empty for bytes.
    int descriptor;        // Of a file or a pipe.
    GBytes *bytes;         // Or NULL.
    int64_t size;          // Of a file or bytes.
    atomic_bool cancelled; // Any thread may set it, to end all reading and waiting.
} MediaSource;

// Does not wait, not even for a pipe's writer.
MediaSource *media_source_open(const char *path, GError **error);
MediaSource *media_source_from_bytes(GBytes *bytes);
void media_source_free(MediaSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MediaSource, media_source_free)

bool media_source_can_seek(const MediaSource *source);

// A reading position of its own, at the start. A pipe can have only one, and a camera none.
AVIOContext *cursor_new(MediaSource *source);
void cursor_free(AVIOContext *cursor);

#endif
