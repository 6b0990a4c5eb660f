// Pipes and cameras, which cannot seek and may fall silent. The camera is a stand-in: this program
// answers the Video4Linux calls that are made on /dev/zero.
#include <errno.h>
#include <linux/videodev2.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clips.h"

enum { WIDE = 64, HIGH = 48, FRAME_BYTES = WIDE * HIGH, BUFFERS = 4, PIPE_BYTES = 1 << 16 };

// The driver's state. Its frames are grey, and as bright as their numbers.
static struct {
    uint32_t abilities;
    int format_error;
    atomic_int capture_error;
    atomic_int sent, allowed;
    atomic_bool is_queued[BUFFERS];
    uint8_t *buffers[BUFFERS];
} camera;

static int plug_in(void **state) {
    (void)state;
    memset(&camera, 0, sizeof camera);
    camera.abilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
    camera.allowed = 1;
    unlink("camera");
    return symlink("/dev/zero", "camera");
}

static bool is_camera(int descriptor) {
    struct stat status, zero;
    return fstat(descriptor, &status) == 0 && S_ISCHR(status.st_mode) &&
           stat("/dev/zero", &zero) == 0 && status.st_rdev == zero.st_rdev;
}

static int capture(struct v4l2_buffer *buffer) {
    for (unsigned i = 0; i < BUFFERS && camera.sent < camera.allowed; i++)
        if (atomic_exchange(&camera.is_queued[i], false)) {
            memset(camera.buffers[i], camera.sent, FRAME_BYTES);
            buffer->index = i;
            buffer->bytesused = FRAME_BYTES;
            buffer->timestamp = (struct timeval){1000, 4000L * camera.sent++};
            return 0;
        }
    return camera.capture_error ? camera.capture_error : EAGAIN;
}

// An errno, or 0.
static int answer(uint32_t request, void *argument) {
    struct v4l2_buffer *buffer = argument;
    switch (request) {
    case VIDIOC_QUERYCAP:
        *(struct v4l2_capability *)argument = (struct v4l2_capability){
            .capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING | V4L2_CAP_DEVICE_CAPS,
            .device_caps = camera.abilities};
        return 0;
    case VIDIOC_G_FMT:
    case VIDIOC_S_FMT:
        ((struct v4l2_format *)argument)->fmt.pix =
            (struct v4l2_pix_format){.width = WIDE,
                                     .height = HIGH,
                                     .pixelformat = V4L2_PIX_FMT_GREY,
                                     .field = V4L2_FIELD_NONE};
        return request == VIDIOC_S_FMT ? camera.format_error : 0;
    case VIDIOC_REQBUFS:
        ((struct v4l2_requestbuffers *)argument)->count = BUFFERS;
        return 0;
    case VIDIOC_QUERYBUF:
        buffer->length = FRAME_BYTES;
        buffer->m.offset = buffer->index;
        return 0;
    case VIDIOC_QBUF:
        camera.is_queued[buffer->index] = true;
        return 0;
    case VIDIOC_DQBUF:
        return capture(buffer);
    case VIDIOC_G_INPUT:
    case VIDIOC_S_INPUT:
    case VIDIOC_ENUMINPUT:
    case VIDIOC_G_PARM:
    case VIDIOC_STREAMON:
    case VIDIOC_STREAMOFF:
        return 0;
    default:
        return ENOTTY;
    }
}

// These two take the place of the C library's.
int ioctl(int descriptor, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (!is_camera(descriptor))
        return (int)syscall(SYS_ioctl, descriptor, request, argument);
    errno = answer((uint32_t)request, argument);
    return errno ? -1 : 0;
}

void *mmap64(void *address, size_t size, int protection, int flags, int descriptor,
             int64_t offset) {
    if (!is_camera(descriptor))
        return mmap(address, size, protection, flags, descriptor, offset);
    return camera.buffers[offset] = mmap(address, size, protection, flags, descriptor, 0);
}

static void a_camera_gives_each_frame_at_once(void **state) {
    (void)state;
    g_autoptr(Video) video = open_video("camera");
    const VideoInfo *info = video_info(video);
    assert_true(info->is_camera && !info->can_seek && !info->is_still && info->width == WIDE);
    for (int i = 0; i < 10; i++) {
        camera.allowed = i + 1;
        g_autoptr(VideoFrame) frame = take_frame(video);
        assert_colour(pixel_at(frame, 0), i, i, i, 0);
        assert_near(frame->place.time, 0.004 * i, 1e-9);
        assert_true(frame->place.frame == i && frame->duration == 0 && !frame->is_last);
    }
    assert_works(!video_take(video, 0.01, &error) && !error);
}

static void late_frames_give_way_until_the_camera_is_unplugged(void **state) {
    (void)state;
    g_autoptr(Video) video = open_video("camera");
    video_drop_late_frames(video);
    camera.allowed = 100;
    while (camera.sent < 100)
        g_usleep(1000);
    camera.capture_error = ENODEV;
    g_autoptr(GError) error = NULL;
    for (VideoFrame *frame; (frame = video_take(video, INFINITY, &error)); video_frame_free(frame))
        assert_in_range(pixel_at(frame, 0)[0], 98, 99);
    assert_non_null(strstr(error->message, "the camera has stopped"));
}

static void cameras_that_cannot_capture_are_refused(void **state) {
    (void)state;
    camera.format_error = EBUSY;
    assert_refused(video_open("camera", &error) != NULL, "busy");
    camera.format_error = EACCES;
    assert_refused(video_open("camera", &error) != NULL, "group 'video'");
    camera.abilities = V4L2_CAP_META_CAPTURE | V4L2_CAP_STREAMING;
    assert_refused(video_open("camera", &error) != NULL, "does not capture");
}

// Puts a small file into a new pipe. Returns its writing end, or closes that if it `ends`.
static int open_through_pipe(const char *name, bool ends, Video **video) {
    g_autoptr(GBytes) bytes = contents_of(name);
    const size_t size = g_bytes_get_size(bytes);
    int ends_of_pipe[2] = {-1, -1};
    assert_true(size < PIPE_BYTES && pipe(ends_of_pipe) == 0);
    assert_int_equal(write(ends_of_pipe[1], g_bytes_get_data(bytes, NULL), size), size);
    if (ends)
        close(ends_of_pipe[1]);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends_of_pipe[0]);
    *video = open_video(path);
    close(ends_of_pipe[0]);
    return ends_of_pipe[1];
}

static void a_pipe_plays_once(void **state) {
    (void)state;
    ffmpeg(MOVING(1) H264 "clip.mkv");
    g_autoptr(GPtrArray) expected = frames_of("clip.mkv");
    g_autoptr(Video) video = NULL;
    open_through_pipe("clip.mkv", true, &video);
    assert_false(video_info(video)->can_seek);
    video_seek(video, (VideoPosition){0, 0});
    video_frame_free(take_frame(video));
    video_seek(video, (VideoPosition){0, NAN});
    video_seek(video, (VideoPosition){20, NAN});
    g_autoptr(GPtrArray) frames = take_frames(video);
    for (size_t i = 0; i < expected->len; i++)
        assert_same_frame(frame_at(frames, i), frame_at(expected, i));
    g_autoptr(GError) error = NULL;
    assert_null(video_take(video, INFINITY, &error));
    assert_non_null(strstr(error->message, "the pipe has ended"));
}

static void *write_late(void *name) {
    g_usleep(50000);
    write_text(name, "P2\n1 1\n255\n200\n");
    return NULL;
}

static void a_named_pipe_is_waited_for_and_its_still_repeats(void **state) {
    (void)state;
    assert_int_equal(mkfifo("fifo", 0600), 0);
    GThread *writer = g_thread_new("writer", write_late, "fifo");
    g_autoptr(Video) video = open_video("fifo");
    g_thread_join(writer);
    for (int i = 0; i < 3; i++) {
        g_autoptr(VideoFrame) frame = take_frame(video);
        assert_colour(pixel_at(frame, 0), 200, 200, 200, 0);
    }
}

// Linux gives a signal to any thread that does not block it, which would end this program.
static void assert_no_other_thread_takes_signals(void) {
    sigset_t signals, old;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, &old);
    assert_false(sigismember(&old, SIGTERM));
    kill(getpid(), SIGTERM);
    g_usleep(20000);
    int signal = 0;
    assert_int_equal(sigwait(&signals, &signal), 0);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void a_stalled_pipe_holds_nothing_up(void **state) {
    (void)state;
    ffmpeg(MOVING(8) H264 "-crf 40 -cluster_time_limit 400 -live 1 long.mkv");
    Video *video = NULL;
    const int writer = open_through_pipe("long.mkv", false, &video);
    assert_no_other_thread_takes_signals();
    for (int i = 0; i < 150; i++)
        video_frame_free(take_frame(video));
    GError *error = NULL;
    for (VideoFrame *frame; (frame = video_take(video, 0.1, &error)); video_frame_free(frame))
        assert_false(frame->is_last);
    assert_null(error);
    video_close(video);
    close(writer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_camera_gives_each_frame_at_once, plug_in),
        cmocka_unit_test_setup(late_frames_give_way_until_the_camera_is_unplugged, plug_in),
        cmocka_unit_test_setup(cameras_that_cannot_capture_are_refused, plug_in),
        cmocka_unit_test(a_pipe_plays_once),
        cmocka_unit_test(a_named_pipe_is_waited_for_and_its_still_repeats),
        cmocka_unit_test(a_stalled_pipe_holds_nothing_up),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
