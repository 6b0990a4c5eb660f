// A media source is where a video's or a picture's bytes come from. We open a file ourselves and
// FFmpeg never learns its name, so no name can be taken for a protocol or a pattern.
#ifndef MEDIA_MEDIA_SOURCE_H
#define MEDIA_MEDIA_SOURCE_H

#include <stdatomic.h>

#include "media/ffmpeg.h"

typedef enum { SOURCE_FILE, SOURCE_BYTES, SOURCE_PIPE, SOURCE_CAMERA } MediaSourceKind;

typedef struct {
    MediaSourceKind kind;
    char *path;            // Empty for SOURCE_BYTES.
    int descriptor;        // The descriptor of a file or a pipe. Otherwise -1.
    GBytes *bytes;         // The contents for SOURCE_BYTES. Otherwise NULL.
    int64_t size;          // The size of a file or of `bytes`.
    atomic_bool cancelled; // Any thread may set this, to end all reading and waiting.
} MediaSource;

// Opens a file, a pipe or a camera, and protects a file from being replaced by an output. It does
// not block, not even for a pipe's writer.
MediaSource *media_source_open(const char *path, GError **error);

// Returns a source that reads from memory. It takes its own reference to `bytes`.
MediaSource *media_source_from_bytes(GBytes *bytes);
void media_source_free(MediaSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MediaSource, media_source_free)

// Whether the source is a file or bytes in memory, and not a pipe or a camera.
bool media_source_can_seek(const MediaSource *source);

// Returns an FFmpeg I/O context with a reading position of its own, at the start of the source. A
// pipe can have only one such context, and a camera none. Free it with media_io_free().
AVIOContext *media_io_new(MediaSource *source);
void media_io_free(AVIOContext *io);

#endif
