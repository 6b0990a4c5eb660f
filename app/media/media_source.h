// A media source is where a video's or a picture's bytes come from. We open a file ourselves and
// FFmpeg never learns its name, so no name can be taken for a protocol or a pattern.
#ifndef MEDIA_MEDIA_SOURCE_H
#define MEDIA_MEDIA_SOURCE_H

#include <stdatomic.h>

#include "media/ffmpeg.h"

typedef enum { SOURCE_FILE, SOURCE_BYTES, SOURCE_PIPE, SOURCE_CAMERA } MediaSourceKind;

enum { SOURCE_HEAD_BYTES = 8 };

typedef struct {
    MediaSourceKind kind;
    char *path;            // Empty for SOURCE_BYTES.
    int descriptor;        // The descriptor of a file or a pipe. Otherwise -1.
    GBytes *bytes;         // The contents of SOURCE_BYTES or of a buffered pipe. Otherwise NULL.
    int64_t size;          // The size of a file or of `bytes`.
    atomic_bool cancelled; // Any thread may set this, to end all reading and waiting.
    uint8_t head[SOURCE_HEAD_BYTES]; // See media_source_head().
    int64_t head_size;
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

// Returns the first SOURCE_HEAD_BYTES, with zeros for any that the source lacks. A pipe's are
// waited for, and are not lost to its reader.
const uint8_t *media_source_head(MediaSource *source);

// Reads all of a pipe into memory, for formats that cannot be read in order. It does nothing to
// other sources.
bool media_source_buffer(MediaSource *source, GError **error);

// Reads from a file, from bytes or from a buffered pipe, and returns how many bytes there were.
size_t media_source_read(const MediaSource *source, int64_t offset, void *buffer, size_t size);

// Returns a part of such a source, and refuses one that is cut short.
GBytes *media_source_slice(const MediaSource *source, int64_t offset, int64_t size, GError **error);

// Returns an FFmpeg I/O context with a reading position of its own, at the start of the source. A
// pipe can have only one such context, and a camera none. Free it with media_io_free().
AVIOContext *media_io_new(MediaSource *source);
void media_io_free(AVIOContext *io);

#endif
