// A video, a still or a camera as a stream of upright RGB frames, decoded ahead on another thread.
// docs/video.md has the rules. One thread at a time may use a Video.
#ifndef MEDIA_VIDEO_H
#define MEDIA_VIDEO_H

#include <stdint.h>

#include "base/error.h"

enum { MAX_VIDEO_PIXELS = 1 << 27 }; // In a frame.

typedef struct {
    uint32_t width, height; // Of the first frame, upright. Frames of another size are scaled to it.
    double pixel_aspect;    // A pixel's width over its height, on screen.
    double duration;        // In seconds, as the file states it. 0 if it does not, or for a still.
    bool is_still;
    bool is_camera;
    bool can_seek; // False for a camera or a pipe.
} VideoInfo;

typedef struct {
    int64_t frame; // Counted from 0, in the order shown.
    double time;   // Seconds after frame 0.
} VideoPlace;

typedef struct {
    VideoPlace place;
    double duration; // Until the next frame is due. 0 from a camera.
    bool is_last;
    double decode_seconds; // The processor's time for decoding and converting it.
    char *warning;         // Of damage that was passed over next to it, or NULL.
    GBytes *pixels;        // Red, green, blue and an unused byte, row by row, with no padding.
} VideoFrame;

void video_frame_free(VideoFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VideoFrame, video_frame_free)

typedef struct Video Video;

// Both have decoded a frame when they return. A refusal leaves the file's name to the caller.
Video *video_open(const char *path, GError **error);
Video *video_open_bytes(GBytes *bytes, GError **error);

// Returns at once, whatever the decoder is waiting for.
void video_close(Video *video);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Video, video_close)

const VideoInfo *video_info(const Video *video);

// The next frame. NULL with no error if it has not come within `patience` seconds. The first frame
// follows the last, if the video can seek. An error means that no more frames will come.
VideoFrame *video_take(Video *video, double patience, GError **error);

// From here on, a camera's frames that are not taken in time give way to newer ones.
void video_keep_up(Video *video);

// Chooses the next frame to be taken, and returns at once. Give the frame's number and a time of
// NAN, or a number of -1 and a time at which the frame shows, or both of a frame seen before, which
// is quickest. A place past the end gives the last frame. Nothing happens unless `can_seek`.
void video_seek(Video *video, VideoPlace place);

#endif
