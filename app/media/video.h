// A video, a still or a camera as a stream of upright RGB frames, decoded ahead on another thread.
// docs/video.md has the rules. One thread at a time may use a Video.
#ifndef MEDIA_VIDEO_H
#define MEDIA_VIDEO_H

#include <stdint.h>

#include "base/error.h"

enum { MAX_VIDEO_PIXELS = 1 << 27 }; // In a frame.

typedef struct {
    uint32_t width, height; // The first frame's size, upright. Other frames are scaled to it.
    double pixel_aspect;    // A pixel's width over its height, on screen.
    double duration;        // In seconds, as the file states it. 0 if it does not, or for a still.
    bool is_still;
    bool is_camera;
    bool can_seek; // False for a camera or a pipe.
} VideoInfo;

// A position in a video.
typedef struct {
    int64_t frame; // Counted from 0, in the order shown.
    double time;   // Seconds after frame 0.
} VideoPosition;

typedef struct {
    VideoPosition place;
    double duration; // The seconds until the next frame is due. 0 from a camera.
    bool is_last;
    double decode_seconds; // The CPU time that decoding and converting the frame took.
    char *warning;         // A message about damage near the frame, or what was left out. Or NULL.
    GBytes *pixels;        // Red, green, blue and an unused byte, row by row, with no padding.
} VideoFrame;

void video_frame_free(VideoFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VideoFrame, video_frame_free)

typedef struct Video Video;

// Opens a file, a pipe or a camera, and waits until its first frame is decoded. A refusal leaves it
// to the caller to name the file.
Video *video_open(const char *path, GError **error);

// Opens a video as video_open() does, from a file's contents in memory.
Video *video_open_bytes(GBytes *bytes, GError **error);

// Stops decoding and frees the video. It returns within 0.2 s, whatever the decoder is waiting for.
void video_close(Video *video);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Video, video_close)

const VideoInfo *video_info(const Video *video);

// Returns the next frame, for the caller to free. Returns NULL without an error if the frame has
// not come within `timeout` seconds. The first frame follows the last, if the video can seek. An
// error means that no more frames will come.
VideoFrame *video_take(Video *video, double timeout, GError **error);

// From now on, drops a camera's frames that are not taken before a newer one comes. It has no
// effect on other sources.
void video_drop_late_frames(Video *video);

// Chooses the next frame to be taken, and returns at once. `target` has a frame's number and a time
// of NAN, or a number of -1 and a time at which the frame shows, or both for a frame seen before,
// which is quickest. A target past the end gives the last frame. A video without `can_seek` can go
// back only to the frame just taken, and a camera cannot even do that.
void video_seek(Video *video, VideoPosition target);

#endif
