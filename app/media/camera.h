// Captures video from Video4Linux cameras, through libavdevice.
#ifndef MEDIA_CAMERA_H
#define MEDIA_CAMERA_H

#include "media/ffmpeg.h"

// Whether the path is where Linux puts cameras, whether or not one is there.
bool camera_is_named(const char *path);

// Refuses a character device that cannot be opened or is not a camera.
bool camera_check(const char *path, GError **error);

// Sets a refusal that explains the errno value `reason`, and returns false.
bool camera_refuse(int reason, GError **error);

// Starts the capture. The caller closes the result with avformat_close_input().
AVFormatContext *camera_open(const char *path, GError **error);

// Reads a packet as av_read_frame() does. Returns AVERROR(ETIMEDOUT) once `cancelled` is set, or if
// the camera has sent nothing for ten seconds.
int camera_read(AVFormatContext *camera, AVPacket *packet, const _Atomic bool *cancelled);

#endif
