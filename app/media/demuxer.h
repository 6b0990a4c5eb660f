// The demuxer reads the compressed packets of a source's video stream. It never opens any other
// file or URL, even if the source names one.
#ifndef MEDIA_DEMUXER_H
#define MEDIA_DEMUXER_H

#include "media/media_source.h"

typedef struct {
    MediaSource *source;
    AVIOContext *io; // NULL for a camera.
    AVFormatContext *format;
    AVStream *stream;
    int64_t packets;      // How many packets have been read so far.
    int64_t error_offset; // The offset at which FFmpeg reported damage, or -1.
    bool is_photograph;   // Whatever follows the first picture is a preview or a depth map.
    bool is_cut_short;    // The file ends in damage. This is known only at the end.
    int error;            // The errno that ended a camera's packets.
} Demuxer;

// Identifies the format and chooses a video stream. `source` must outlive the demuxer. `max_pixels`
// limits the frames that are decoded to probe the streams.
Demuxer *demuxer_open(MediaSource *source, int64_t max_pixels, GError **error);
void demuxer_free(Demuxer *demuxer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Demuxer, demuxer_free)

// Reads the next packet into `packet`, and returns false at the end. A packet that is damaged, or
// follows damage, has AV_PKT_FLAG_CORRUPT.
bool demuxer_read(Demuxer *demuxer, AVPacket *packet);

// Seeks to the last keyframe at or before `timestamp`, or to the offset `byte` if timestamps may be
// discontinuous. Returns false if it cannot seek. Seeking is inexact, so check the next packet.
bool demuxer_seek(Demuxer *demuxer, int64_t timestamp, int64_t byte);

// Whether the format's timestamps may restart anywhere, as they do in a broadcast.
bool demuxer_may_be_discontinuous(const Demuxer *demuxer);

// Returns the duration in seconds as the file states it, or 0 if it does not.
double demuxer_duration(const Demuxer *demuxer);

#endif
