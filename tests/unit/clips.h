// Videos and pictures that a suite makes for itself, in a temporary working directory.
#ifndef TESTS_CLIPS_H
#define TESTS_CLIPS_H

#include "media/video.h"
#include "support.h"

// A moving picture of 64 by 48 pixels at 25 frames a second, as input for ffmpeg.
#define MOVING(seconds) "-f lavfi -i testsrc2=64x48:25:d=" #seconds " "
// H.264 with B-frames and a keyframe every 12 frames.
#define H264 "-c:v libx264 -preset veryfast -g 12 -bf 3 -sc_threshold 0 "

// A group's set-up and teardown.
int enter_scratch_directory(void **state);
int leave_scratch_directory(void **state);
int close_registry_and_leave(void **state); // The teardown of a suite that also runs sims.

// Skips the test if there is no ffmpeg, or it lacks an encoder, so call it before allocating.
void ffmpeg(const char *format, ...) G_GNUC_PRINTF(1, 2);

void write_file(const char *name, const void *bytes, size_t size);
void write_text(const char *name, const char *text);
GBytes *contents_of(const char *name);

// A TIFF directory of one entry, whose value is still to be set.
#define EXIF "MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0"
enum { EXIF_ORIENTATION_AT = 19 };

// Puts an Exif orientation into a copy of a JPEG.
void write_with_orientation(const char *name, const char *jpeg, int orientation);

typedef struct {
    int width, height;
    enum {
        TIFF_PLAIN = 1,
        TIFF_LZW = 5,
        TIFF_JPEG = 7,
        TIFF_DEFLATE = 8,
        TIFF_PACKBITS = 32773
    } compression;
    int orientation;
} Tiff;

// A grey picture of one strip.
void write_tiff(const char *name, Tiff tiff, GBytes *strip);

Video *open_video(const char *name);
VideoFrame *take_frame(Video *video);

// Up to and including the last frame.
GPtrArray *take_frames(Video *video);
GPtrArray *frames_of(const char *name);
const VideoFrame *frame_at(const GPtrArray *frames, size_t index);

const uint8_t *pixel_at(const VideoFrame *frame, size_t index);
void assert_colour(const uint8_t *pixel, int red, int green, int blue, int tolerance);
void assert_same_frame(const VideoFrame *frame, const VideoFrame *expected);

#endif
