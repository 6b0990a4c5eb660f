// The packets of a file's video stream. Opening one never opens anything else.
#ifndef MEDIA_CONTAINER_H
#define MEDIA_CONTAINER_H

#include "media/origin.h"

typedef struct {
    Origin *origin;
    AVIOContext *cursor;
    AVFormatContext *format;
    AVStream *stream;
    int64_t packets;      // Read so far.
    int64_t complaint_at; // The byte at which the demuxer met damage, or -1.
    bool is_photograph;   // What follows its first picture is a preview or a depth map.
    bool is_cut_short;    // Known at the end.
    int error;            // The errno that ended a camera's packets.
} Container;

Container *container_open(Origin *origin, int64_t most_pixels, GError **error);
void container_free(Container *container);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Container, container_free)

// False at the end. A packet that is damaged, or follows damage, has AV_PKT_FLAG_CORRUPT.
bool container_read(Container *container, AVPacket *packet);

// Aims for the last keyframe at or before a timestamp. Where timestamps may jump, it goes by the
// byte. Check where it has landed.
bool container_seek(Container *container, int64_t stamp, int64_t byte);

// Whether timestamps may start afresh anywhere, as they do in a broadcast.
bool container_may_jump(const Container *container);

// In seconds, as the file states it, or 0.
double container_duration(const Container *container);

#endif
