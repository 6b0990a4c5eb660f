// What is no video is refused, and damage is passed over with a warning.
#include <fcntl.h>
#include <glib/gstdio.h>
#include <malloc.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "clips.h"
#include "media/ffmpeg.h"
#include "media/frame_reader.h"

static void assert_not_opened(const char *name, const char *words) {
    assert_refused(video_open(name, &error) != NULL, words);
}

static void what_is_no_file_is_refused(void **state) {
    (void)state;
    write_text("empty.mp4", "");
    assert_not_opened("empty.mp4", "it is empty");
    assert_not_opened("missing.mp4", "No such file");
    assert_not_opened(".", "directory");
    assert_not_opened("/dev/zero", "no camera");
    assert_not_opened("/dev/null", "no camera");
    assert_not_opened("/dev/video999", "no such camera");
    assert_not_opened("file:///missing.mp4", "URL");
    assert_not_opened("nowhere://clip.mp4", "URL");
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    assert_refused(video_open_bytes(nothing, &error) != NULL, "it is empty");
}

static void text_is_refused_under_any_name(void **state) {
    (void)state;
    static const char *const names[] = {"a.txt", "a.nfo", "a.bin", "a.idf",
                                        "a.jpg", "a.png", "a.mp4", "a.tga"};
    g_autoptr(GString) text = g_string_new(NULL);
    while (text->len < 4000)
        g_string_append(text, "\x1b[1mPlain words\x1b[0m\n");
    for (size_t i = 0; i < KS_COUNT(names); i++) {
        write_text(names[i], text->str);
        assert_not_opened(names[i], "");
    }
}

static void playlists_are_refused(void **state) {
    (void)state;
    static const char *const playlists[] = {
        "ffconcat version 1.0\nfile real.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.ts\n#EXT-X-ENDLIST\n",
        "#EXTM3U\nreal.ts\n",
        "<MPD profiles=\"urn:mpeg:dash:profile:isoff-live:2011\"><BaseURL>real.ts</BaseURL></MPD>",
        "# VobSub index file, v7\n",
    };
    ffmpeg(MOVING(0.2) "real.ts");
    for (size_t i = 0; i < KS_COUNT(playlists); i++) {
        write_text("list.mp4", playlists[i]);
        assert_not_opened("list.mp4", "playlist");
    }
}

static void no_server_is_called(void **state) {
    (void)state;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int server = socket(AF_INET, SOCK_STREAM, 0);
    if (server < 0 || bind(server, (struct sockaddr *)&address, size) != 0)
        skip();
    assert_int_equal(listen(server, 4), 0);
    assert_int_equal(getsockname(server, (struct sockaddr *)&address, &size), 0);
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%u/clip.ts", ntohs(address.sin_port));
    g_autofree char *playlist =
        g_strdup_printf("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n%s\n#EXT-X-ENDLIST\n", url);
    write_text("remote.mp4", playlist);
    assert_not_opened(url, "URL");
    assert_not_opened("remote.mp4", "playlist");
    assert_int_equal(poll(&(struct pollfd){server, POLLIN}, 1, 0), 0);
    close(server);
}

static void a_name_is_only_a_name(void **state) {
    (void)state;
    static const char *const names[] = {"12:30.mp4", "q%d.jpg", "pipe:0", "concat:q1.jpg", "-"};
    write_text("q1.jpg", "P2 1 1 255\n10\n");
    assert_not_opened("q%d.jpg", "No such file");
    for (size_t i = 0; i < KS_COUNT(names); i++) {
        write_text(names[i], "P2 1 1 255\n200\n");
        g_autoptr(GPtrArray) frames = frames_of(names[i]);
        assert_colour(pixel_at(frame_at(frames, 0), 0), 200, 200, 200, 0);
    }
}

static void cover_art_is_no_video(void **state) {
    (void)state;
    ffmpeg("-f lavfi -i sine=d=0.2 -f lavfi -i color=red:128x128:d=0.04 " MOVING(
        0.2) "-map 0 sound.wav "
             "-map 0 -map 1 -c:v png -disposition:v attached_pic covered.flac "
             "-map 1 -map 2 -c:v:0 png -c:v:1 mpeg4 -disposition:v:0 attached_pic covered.mp4");
    assert_not_opened("sound.wav", "only sound");
    assert_not_opened("covered.flac", "only sound");
    g_autoptr(GPtrArray) frames = frames_of("covered.mp4");
    assert_int_equal(frames->len, 5);
}

static void pictures_without_a_frame_are_refused(void **state) {
    (void)state;
    write_text("short.pgm", "P5 100 100 255\nonly a few pixels");
    assert_not_opened("short.pgm", "cut short");
    write_text("huge.y4m", "YUV4MPEG2 W12000 H12000 F25:1 Cmono\nFRAME\nabc");
    assert_not_opened("huge.y4m", "144,000,000 pixels");
}

// A HEIF picture whose item 1 is a grid of 128 by 64 pixels, with items 2 and 3 as its tiles. All
// three have the same data. Each box starts with its length and its name.
static void a_picture_made_of_tiles_is_refused(void **state) {
    (void)state;
    // clang-format off
    static const char file[] =
        "\0\0\0\24ftypavif\0\0\0\0mif1"
        "\0\0\1\32meta\0\0\0\0"
          "\0\0\0\41hdlr\0\0\0\0\0\0\0\0pict\0\0\0\0\0\0\0\0\0\0\0\0\0"
          "\0\0\0\16pitm\0\0\0\0\0\1"
          "\0\0\0\72iloc\0\0\0\0\104\0\0\3"
            "\0\1\0\0\0\1\0\0\1\66\0\0\0\10"
            "\0\2\0\0\0\1\0\0\1\66\0\0\0\10"
            "\0\3\0\0\0\1\0\0\1\66\0\0\0\10"
          "\0\0\0\115iinf\0\0\0\0\0\3"
            "\0\0\0\25infe\2\0\0\0\0\1\0\0grid\0"
            "\0\0\0\25infe\2\0\0\0\0\2\0\0av01\0"
            "\0\0\0\25infe\2\0\0\0\0\3\0\0av01\0"
          "\0\0\0\34iref\0\0\0\0"
            "\0\0\0\20dimg\0\1\0\2\0\2\0\3"
          "\0\0\0\74iprp"
            "\0\0\0\34ipco"
              "\0\0\0\24ispe\0\0\0\0\0\0\0\100\0\0\0\100"
            "\0\0\0\30ipma\0\0\0\0\0\0\0\2\0\2\1\1\0\3\1\1"
        "\0\0\0\20mdat\0\0\0\1\0\200\0\100";
    // clang-format on
    if (LIBAVFORMAT_VERSION_MAJOR < 61) // It finds no frame in such a file.
        skip();
    write_file("tiles.avif", file, sizeof file - 1);
    assert_not_opened("tiles.avif", "made of tiles");
}

// The sanitizers have a heap of their own, of which the C library knows nothing.
static void memory_does_not_grow_with_the_length(void **state) {
    (void)state;
    enum { EARLY = 1000, LATE = 21000, MAX_BYTES_A_FRAME = 16 };
    if (mallinfo2().uordblks == 0)
        skip();
    ffmpeg("-f lavfi -i testsrc2=16x16:25:d=10 " H264 "-g 250 piece.mkv");
    ffmpeg("-stream_loop 85 -i piece.mkv -c copy long.mkv");
    g_autoptr(Video) video = open_video("long.mkv");
    size_t early = 0;
    for (int i = 0; i < LATE; i++) {
        video_frame_free(take_frame(video));
        if (i == EARLY)
            early = mallinfo2().uordblks;
    }
    assert_in_range(mallinfo2().uordblks, 0, early + (size_t)MAX_BYTES_A_FRAME * (LATE - EARLY));
}

static size_t count_warnings(const GPtrArray *frames, const VideoFrame **warned) {
    size_t count = 0;
    for (size_t i = 0; i < frames->len; i++)
        if (frame_at(frames, i)->warning && count++ == 0)
            *warned = frame_at(frames, i);
    return count;
}

// Also checks that nothing is printed.
static GPtrArray *take_quietly(const char *name, Video **video) {
    const int saved = dup(STDERR_FILENO), log = creat("log", 0666);
    dup2(log, STDERR_FILENO);
    *video = open_video(name);
    GPtrArray *frames = take_frames(*video);
    dup2(saved, STDERR_FILENO);
    assert_int_equal(lseek(log, 0, SEEK_END), 0);
    close(saved);
    close(log);
    return frames;
}

typedef struct {
    const char *name, *options;
    unsigned ruined_bytes;
} Damage;

static int64_t first_damaged_frame(const char *path, int threads) {
    g_autoptr(MediaSource) source = media_source_open(path, NULL);
    g_autoptr(FrameReader) reader = reader_open(source, threads, NULL);
    while (!reader->current.is_damaged && !reader_is_last(reader))
        assert_true(reader_advance(reader, NULL));
    return reader->current.place.frame;
}

static void damage_is_skipped_with_one_warning(void **state) {
    const Damage *damage = *state;
    // An encoder's output depends on its number of threads, and so would the damage.
    ffmpeg(MOVING(8) "%s -threads 1 %s", damage->options, damage->name);
    g_autoptr(GPtrArray) sound = frames_of(damage->name);
    g_autoptr(GByteArray) file = g_bytes_unref_to_array(contents_of(damage->name));
    memset(file->data + file->len / 2, 0, damage->ruined_bytes);
    write_file(damage->name, file->data, file->len);
    g_autoptr(Video) video = NULL;
    g_autoptr(GPtrArray) frames = take_quietly(damage->name, &video);
    const VideoFrame *warned = frame_at(frames, 0), *last = frame_at(frames, frames->len - 1);
    assert_int_equal(count_warnings(frames, &warned), 1);
    assert_near(warned->place.time, 4.3, 1);
    assert_non_null(strstr(warned->warning, "damaged near"));
    assert_int_equal(first_damaged_frame(damage->name, 16), first_damaged_frame(damage->name, 1));
    assert_in_range(frames->len, 160, 200);
    assert_near(last->place.time, 199.0 / 25, 1e-9);
    assert_true(g_bytes_equal(last->pixels, frame_at(sound, 199)->pixels));
    g_autoptr(GPtrArray) again = take_frames(video);
    assert_int_equal(count_warnings(again, &warned), 0);
    video_seek(video, frame_at(frames, 155)->place);
    g_autoptr(VideoFrame) found = take_frame(video);
    assert_same_frame(found, frame_at(frames, 155));
}

static void a_file_cut_short_plays_to_its_end(void **state) {
    const Damage *damage = *state;
    ffmpeg(MOVING(4) "%s %s", damage->options, damage->name);
    g_autoptr(GBytes) file = contents_of(damage->name);
    write_file(damage->name, g_bytes_get_data(file, NULL), g_bytes_get_size(file) / 2);
    g_autoptr(Video) video = NULL;
    g_autoptr(GPtrArray) frames = take_quietly(damage->name, &video);
    const VideoFrame *warned = frame_at(frames, 0);
    assert_int_equal(count_warnings(frames, &warned), 1);
    assert_in_range(frames->len, 30, 60);
    assert_in_range(warned->place.frame, frames->len - 6, frames->len);
    g_autoptr(GPtrArray) again = take_frames(video);
    assert_int_equal(again->len, frames->len);
}

#define DAMAGED(test, name, ...) CASE(test, "in " name, (&(Damage){name, __VA_ARGS__}))

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_no_file_is_refused),
        cmocka_unit_test(text_is_refused_under_any_name),
        cmocka_unit_test(playlists_are_refused),
        cmocka_unit_test(no_server_is_called),
        cmocka_unit_test(a_name_is_only_a_name),
        cmocka_unit_test(cover_art_is_no_video),
        cmocka_unit_test(pictures_without_a_frame_are_refused),
        cmocka_unit_test(a_picture_made_of_tiles_is_refused),
        cmocka_unit_test(memory_does_not_grow_with_the_length),
        DAMAGED(damage_is_skipped_with_one_warning, "hole.mp4", H264, 2000),
        DAMAGED(damage_is_skipped_with_one_warning, "hole.mkv", H264 "-cluster_time_limit 400",
                2000),
        DAMAGED(damage_is_skipped_with_one_warning, "hole.ts", H264, 2000),
        DAMAGED(damage_is_skipped_with_one_warning, "concealed.mp4", "-c:v mpeg4 -q:v 1", 40),
        DAMAGED(a_file_cut_short_plays_to_its_end, "cut.mp4", H264 "-movflags faststart"),
        DAMAGED(a_file_cut_short_plays_to_its_end, "cut.mkv", H264),
        DAMAGED(a_file_cut_short_plays_to_its_end, "cut.avi", "-c:v mjpeg"),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
