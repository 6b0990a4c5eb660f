// However a frame is reached, it has the number, the time and the pixels of a straight read.
#include <math.h>

#include "clips.h"
#include "media/keyframe.h"

typedef struct {
    const char *name, *options;
    unsigned frames;
    bool is_counted; // Keyframes are found without decoding.
} Clip;

#define OPEN_GOP H264 "-x264-params open-gop=1:b-adapt=0 "
#define UNEVEN "-vf \"select='lt(n,20)+not(mod(n,3))'\" -fps_mode vfr "

static void assert_seek_gives(Video *video, VideoPosition place, const VideoFrame *expected) {
    video_seek(video, place);
    g_autoptr(VideoFrame) frame = take_frame(video);
    assert_same_frame(frame, expected);
    assert_null(frame->warning);
}

static void assert_seeks_are_exact(const char *name, const GPtrArray *frames) {
    enum { STRIDE = 37 }; // Goes both ways, and lands at every distance from a keyframe.
    g_autoptr(Video) video = open_video(name);
    for (size_t i = 1; i <= 36; i++) {
        const size_t number = i * STRIDE % frames->len;
        const VideoFrame *expected = frame_at(frames, number);
        const VideoPosition place = expected->place;
        const VideoPosition ways[] = {
            place, {place.frame, NAN}, {-1, place.time + (i % 2 ? 0.9 * expected->duration : 0)}};
        assert_seek_gives(video, ways[i % 3], expected);
        g_autoptr(VideoFrame) next = take_frame(video);
        assert_same_frame(next, frame_at(frames, (number + 1) % frames->len));
    }
    const VideoFrame *last = frame_at(frames, frames->len - 1);
    const VideoPosition beyond[] = {{INT64_MAX, NAN}, {-1, INFINITY}, {1000, 40}};
    for (size_t i = 0; i < KS_COUNT(beyond); i++) {
        assert_seek_gives(video, (VideoPosition){2, NAN}, frame_at(frames, 2));
        assert_seek_gives(video, beyond[i], last);
    }
    g_autoptr(GPtrArray) again = take_frames(video);
    assert_int_equal(again->len, frames->len);
    for (size_t i = 0; i < frames->len; i++)
        assert_same_frame(frame_at(again, i), frame_at(frames, i));
}

// A slow seek would be just as exact, so this makes sure that the quick way is open.
static void assert_keyframes_are_counted(const char *name) {
    g_autoptr(MediaSource) origin = media_source_open(name, NULL);
    g_autoptr(Decoder) decoder = decoder_open(origin, MAX_VIDEO_PIXELS, 1, NULL);
    bool damaged = false;
    g_autoptr(AVFrame) first = decoder_next(decoder, &damaged);
    assert_true(keyframes_are_reliable(decoder));
    const Keyframe key =
        keyframe_find(decoder, (KeyframeSearch){first->pts, 40, INT64_MAX, &origin->cancelled});
    assert_in_range(key.number, 40 - 12, 40);
    assert_true(decoder_seek_to(decoder, key.position));
}

static void seeks_are_exact(void **state) {
    const Clip *clip = *state;
    ffmpeg(MOVING(4) "%s %s", clip->options, clip->name);
    g_autoptr(GPtrArray) frames = frames_of(clip->name);
    assert_int_equal(frames->len, clip->frames);
    assert_seeks_are_exact(clip->name, frames);
    if (clip->is_counted)
        assert_keyframes_are_counted(clip->name);
}

static void an_edit_list_hides_its_frames(void **state) {
    (void)state;
    ffmpeg(MOVING(4) H264 "whole.mp4");
    ffmpeg("-ss 0.2 -i whole.mp4 -c copy edited.mp4");
    g_autoptr(GPtrArray) whole = frames_of("whole.mp4");
    g_autoptr(GPtrArray) edited = frames_of("edited.mp4");
    assert_int_equal(edited->len, 95);
    assert_true(g_bytes_equal(frame_at(edited, 0)->pixels, frame_at(whole, 5)->pixels));
    assert_seeks_are_exact("edited.mp4", edited);
    assert_keyframes_are_counted("edited.mp4");
}

static void timestamps_may_start_afresh(void **state) {
    (void)state;
    ffmpeg(MOVING(2) H264 "half.ts");
    g_autoptr(GBytes) half = contents_of("half.ts");
    g_autoptr(GByteArray) twice = g_byte_array_new();
    for (int i = 0; i < 2; i++)
        g_byte_array_append(twice, g_bytes_get_data(half, NULL), g_bytes_get_size(half));
    write_file("twice.ts", twice->data, twice->len);
    g_autoptr(GPtrArray) frames = frames_of("twice.ts");
    assert_int_equal(frames->len, 100);
    assert_near(frame_at(frames, 99)->place.time, 99.0 / 25, 1e-9);
    for (size_t number = 10; number < 100; number += 40) {
        g_autoptr(Video) video = open_video("twice.ts");
        video_seek(video, frame_at(frames, number)->place);
        g_autoptr(VideoFrame) frame = take_frame(video);
        assert_same_frame(frame, frame_at(frames, number));
    }
}

static void durations_follow_the_timestamps_within_reason(void **state) {
    (void)state;
    ffmpeg(MOVING(0.2) "-vf setpts=(N*N+floor(N/4)*1500)/25/TB -fps_mode vfr -c:v ffv1 uneven.mkv");
    g_autoptr(GPtrArray) frames = frames_of("uneven.mkv");
    assert_near(frame_at(frames, 2)->place.time, 4.0 / 25, 1e-9);
    assert_near(frame_at(frames, 2)->duration, 5.0 / 25, 1e-9);
    assert_near(frame_at(frames, 3)->duration, 10, 0);
    assert_near(frame_at(frames, 4)->place.time, 60 + 16.0 / 25, 1e-9);
}

static void the_newest_seek_wins_and_a_repeat_is_free(void **state) {
    (void)state;
    ffmpeg(MOVING(4) H264 "clip.mkv");
    g_autoptr(GPtrArray) frames = frames_of("clip.mkv");
    g_autoptr(GBytes) bytes = contents_of("clip.mkv");
    g_autoptr(Video) video = video_open_bytes(bytes, NULL);
    assert_near(video_info(video)->duration, 4, 0.1);
    for (int64_t round = 0; round < 20; round++) {
        for (int64_t i = 0; i < 20; i++) {
            video_seek(video, (VideoPosition){(round + i * 41) % 100, NAN});
            g_usleep(round * 20);
        }
        assert_seek_gives(video, (VideoPosition){5 * round, NAN}, frame_at(frames, 5 * round));
    }
    g_autoptr(VideoFrame) taken = take_frame(video);
    video_seek(video, taken->place);
    g_autoptr(VideoFrame) again = video_take(video, 0, NULL);
    assert_ptr_equal(again->pixels, taken->pixels);
    g_autoptr(VideoFrame) next = take_frame(video);
    assert_same_frame(next, frame_at(frames, 97));
}

#define CLIP(name, ...) CASE(seeks_are_exact, "in " name, (&(Clip){name, __VA_ARGS__}))

int main(void) {
    const struct CMUnitTest tests[] = {
        CLIP("closed.mp4", H264, 100, true),
        CLIP("open.mp4", OPEN_GOP, 100, true),
        CLIP("open.mkv", OPEN_GOP, 100, true),
        CLIP("open.ts", OPEN_GOP, 100, true),
        CLIP("uneven.mp4", UNEVEN H264, 47, true),
        CLIP("refresh.mp4", H264 "-intra-refresh 1", 100, false),
        CLIP("mpeg2.ts", "-c:v mpeg2video -g 12 -bf 2", 100, true),
        CLIP("mpeg2.mpg", "-c:v mpeg2video -g 12 -bf 2", 100, false),
        CLIP("vp9.webm", "-c:v libvpx-vp9 -g 12 -deadline realtime", 100, true),
        CLIP("alpha.webm", "-pix_fmt yuva420p -c:v libvpx-vp9 -g 12 -deadline realtime", 100, true),
        CLIP("mpeg4.avi", "-c:v mpeg4 -g 12 -bf 2", 100, false),
        CLIP("h264.avi", H264, 100, false),
        CLIP("mjpeg.avi", "-c:v mjpeg", 100, true),
        CLIP("raw.h264", H264, 100, false),
        CLIP("moving.gif", "", 100, false),
        CLIP("moving.apng", "", 100, false),
        cmocka_unit_test(an_edit_list_hides_its_frames),
        cmocka_unit_test(timestamps_may_start_afresh),
        cmocka_unit_test(durations_follow_the_timestamps_within_reason),
        cmocka_unit_test(the_newest_seek_wins_and_a_repeat_is_free),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
