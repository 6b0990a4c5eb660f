// The packets of a file's video stream. Opening one never opens anything else.
#ifndef MEDIA_DEMUXER_H
#define MEDIA_DEMUXER_H

#include "media/media_source.h"

typedef struct {
    MediaSource *source;
    AVIOContext *cursor;
    AVFormatContext *format;
    AVStream *stream;
    int64_t packets;      // Read so far.
    int64_t complaint_at; // The byte at which the demuxer met damage, or -1.
    bool is_photograph;   // What follows its first picture is a preview or a depth map.
    bool is_cut_short;    // Known at the end.
    int error;            // The errno that ended a camera's packets.
} Demuxer;

Demuxer *demuxer_open(MediaSource *source, int64_t max_pixels, GError **error);
void demuxer_free(Demuxer *demuxer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Demuxer, demuxer_free)

// False at the end. A packet that is damaged, or follows damage, has AV_PKT_FLAG_CORRUPT.
bool demuxer_read(Demuxer *demuxer, AVPacket *packet);

// Aims for the last keyframe at or before a timestamp. Where timestamps may jump, it goes by the
// byte. Check where it has landed.
bool demuxer_seek(Demuxer *demuxer, int64_t stamp, int64_t byte);

// Whether timestamps may start afresh anywhere, as they do in a broadcast.
bool demuxer_may_jump(const Demuxer *demuxer);

// In seconds, as the file states it, or 0.
double demuxer_duration(const Demuxer *demuxer);

#endif
