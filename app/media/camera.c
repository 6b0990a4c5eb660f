#include "media/camera.h"

#include <errno.h>
#include <fcntl.h>
#include <libavdevice/avdevice.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/system.h"

enum { TIMEOUT_SECONDS = 10, POLL_MICROSECONDS = 2000 };

bool camera_is_named(const char *path) {
    return g_str_has_prefix(path, "/dev/video") || g_str_has_prefix(path, "/dev/v4l/");
}

bool camera_refuse(int reason, GError **error) {
    switch (reason) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
        return refusal(error, "there is no such camera; plug it in, or try another /dev/video*");
    case EBUSY:
        return refusal(error, "the camera is busy; close the program that is using it");
    case EACCES:
    case EPERM:
        return refusal(error,
                       "you may not use the camera; join the group 'video' and log in again");
    case ETIMEDOUT:
        return refusal(error, "the camera sends no frames; plug it in again");
    default:
        return refusal(error, "the camera does not work (%s); plug it in again, or try another",
                       g_strerror(reason));
    }
}

bool camera_check(const char *path, GError **error) {
    const int descriptor = open(path, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return camera_refuse(errno, error);
    struct v4l2_capability device = {0};
    const bool is_video4linux = ioctl(descriptor, VIDIOC_QUERYCAP, &device) == 0;
    close(descriptor);
    if (!is_video4linux)
        return refusal(error, "it is a device, but no camera; name a file, or a camera such as "
                              "/dev/video0");
    // Most cameras have a second node, for metadata, which only `device_caps` tells apart.
    const uint32_t capabilities =
        device.capabilities & V4L2_CAP_DEVICE_CAPS ? device.device_caps : device.capabilities;
    return ((capabilities & V4L2_CAP_VIDEO_CAPTURE) && (capabilities & V4L2_CAP_STREAMING)) ||
           refusal(error, "this device does not capture video; try another /dev/video*");
}

AVFormatContext *camera_open(const char *path, GError **error) {
    avdevice_register_all();
    const AVInputFormat *driver = av_find_input_format("v4l2");
    if (!driver) {
        (void)refusal(error, "this FFmpeg was built without cameras; install one that has v4l2");
        return NULL;
    }
    AVFormatContext *camera = allocated(avformat_alloc_context());
    camera->flags |= AVFMT_FLAG_NONBLOCK;
    const int result = avformat_open_input(&camera, path, driver, NULL);
    if (result < 0)
        (void)camera_refuse(AVUNERROR(result), error);
    return camera;
}

int camera_read(AVFormatContext *camera, AVPacket *packet, const _Atomic bool *cancelled) {
    const double deadline = now() + TIMEOUT_SECONDS;
    while (!*cancelled && now() < deadline) {
        const int result = av_read_frame(camera, packet);
        if (result != AVERROR(EAGAIN))
            return result;
        g_usleep(POLL_MICROSECONDS);
    }
    return AVERROR(ETIMEDOUT);
}
