// Video4Linux cameras, through libavdevice.
#ifndef MEDIA_CAMERA_H
#define MEDIA_CAMERA_H

#include "media/ffmpeg.h"

// Whether the path is where Linux puts cameras, be there one or not.
bool camera_is_named(const char *path);

// Refuses a character device that is not a camera.
bool camera_check(const char *path, GError **error);

// Words a refusal for an errno, and is false.
bool camera_refuse(int reason, GError **error);

// Starts the capture.
AVFormatContext *camera_open(const char *path, GError **error);

// As av_read_frame, but gives up once `cancelled` is set or the camera has long been silent.
int camera_read(AVFormatContext *camera, AVPacket *packet, const _Atomic bool *cancelled);

#endif
