// Every frame comes out, in the right colours, upright and at one size.
#include <math.h>
#include <png.h>
#include <string.h>

#include "clips.h"
#include "media/still.h"

static void frames_equal_those_of_ffmpeg(void **state) {
    const char *size = *state;
    ffmpeg("-f lavfi -i testsrc2=%s:25:d=0.6 " H264 "clip.mp4", size);
    ffmpeg("-i clip.mp4 -pix_fmt rgb24 -f rawvideo clip.rgb");
    g_autoptr(GBytes) expected = contents_of("clip.rgb");
    g_autoptr(GPtrArray) frames = frames_of("clip.mp4");
    const size_t pixels = g_bytes_get_size(frame_at(frames, 0)->pixels) / 4;
    assert_int_equal(frames->len, 15);
    assert_int_equal(g_bytes_get_size(expected), 3 * pixels * frames->len);
    const uint8_t *rgb = g_bytes_get_data(expected, NULL);
    for (size_t i = 0; i < frames->len; i++) {
        const uint8_t *ours = pixel_at(frame_at(frames, i), 0);
        for (size_t at = 0; at < pixels; at++, rgb += 3)
            if (memcmp(ours + 4 * at, rgb, 3) != 0)
                fail_msg("pixel %zu of frame %zu differs", at, i);
        assert_near(frame_at(frames, i)->place.time, (double)i / 25, 1e-9);
        assert_near(frame_at(frames, i)->duration, 1.0 / 25, 1e-9);
        assert_null(frame_at(frames, i)->warning);
    }
}

// The standards' own values for pure green.
static void the_matrix_and_the_range_are_the_frames(void **state) {
    (void)state;
    static const struct {
        const char *format, *tags;
        uint16_t yuv[3];
    } greens[] = {
        {"yuv444p", "-colorspace bt709 -color_range tv", {173, 42, 26}},
        {"yuv444p", "-colorspace bt709 -color_range pc", {182, 30, 12}},
        {"yuv444p", "", {145, 54, 34}},
        {"yuv444p10le", "-colorspace bt2020nc -color_range tv", {658, 189, 100}},
    };
    enum { PLANE = 16 * 16 };
    for (size_t i = 0; i < KS_COUNT(greens); i++) {
        uint8_t bytes[3 * PLANE], words[2 * 3 * PLANE];
        for (size_t at = 0; at < sizeof bytes; at++) {
            words[2 * at] = bytes[at] = (uint8_t)greens[i].yuv[at / PLANE];
            words[2 * at + 1] = greens[i].yuv[at / PLANE] >> 8;
        }
        const bool is_deep = strstr(greens[i].format, "10");
        write_file("green.yuv", is_deep ? words : bytes, is_deep ? sizeof words : sizeof bytes);
        ffmpeg("-s 16x16 -pix_fmt %s %s -i green.yuv -c:v ffv1 %s green.mkv", greens[i].format,
               greens[i].tags, greens[i].tags);
        g_autoptr(GPtrArray) frames = frames_of("green.mkv");
        assert_colour(pixel_at(frame_at(frames, 0), 100), 0, 255, 0, 2);
    }
}

static void join_files(const char *name, const char *first, const char *second) {
    g_autoptr(GByteArray) both = g_bytes_unref_to_array(contents_of(first));
    g_autoptr(GBytes) rest = contents_of(second);
    g_byte_array_append(both, g_bytes_get_data(rest, NULL), g_bytes_get_size(rest));
    write_file(name, both->data, both->len);
}

// The values are those of orange by BT.601, whatever the tags say.
static void write_tagged_orange(const char *name, const char *tags) {
    ffmpeg("-f lavfi -i color=0xc86432:64x48:d=0.4 " H264 "-bsf:v h264_metadata=%s %s", tags, name);
}

static void the_matrix_may_change_in_mid_stream(void **state) {
    (void)state;
    write_tagged_orange("601.ts", "matrix_coefficients=6");
    write_tagged_orange("709.ts", "matrix_coefficients=1");
    join_files("both.ts", "601.ts", "709.ts");
    g_autoptr(GPtrArray) frames = frames_of("both.ts");
    assert_colour(pixel_at(frame_at(frames, 0), 0), 200, 100, 50, 2);
    assert_colour(pixel_at(frame_at(frames, 19), 0), 209, 107, 46, 2);
}

static void tags_that_name_no_matrix_change_nothing(void **state) {
    (void)state;
    static const char *const tags[] = {"matrix_coefficients=0", "matrix_coefficients=3",
                                       "matrix_coefficients=200", "transfer_characteristics=9"};
    for (size_t i = 0; i < KS_COUNT(tags); i++) {
        write_tagged_orange("tagged.mp4", tags[i]);
        g_autoptr(GPtrArray) frames = frames_of("tagged.mp4");
        assert_colour(pixel_at(frame_at(frames, 0), 0), 200, 100, 50, 2);
    }
}

// Writes a frame of flat 10-bit YUV in limited range, and returns its pixels as they are played.
static VideoFrame *flat_frame(const char *tags, int width, const uint16_t yuv[3]) {
    enum { ROWS = 16, MAX_WIDTH = 64 };
    uint16_t words[MAX_WIDTH * ROWS * 3 / 2];
    const int luma = width * ROWS, chroma = (width + 1) / 2 * ROWS / 2;
    for (int i = 0; i < luma + 2 * chroma; i++)
        words[i] = yuv[i < luma ? 0 : 1 + (i - luma) / chroma];
    write_file("flat.yuv", words, (size_t)(luma + 2 * chroma) * sizeof *words);
    ffmpeg("-f rawvideo -s %dx%d -pix_fmt yuv420p10le %s -i flat.yuv -c:v ffv1 %s flat.mkv", width,
           ROWS, tags, tags);
    g_autoptr(Video) video = open_video("flat.mkv");
    return take_frame(video);
}

static void assert_flat_grey(const VideoFrame *frame, int grey, int tolerance) {
    const int first = *pixel_at(frame, 0);
    assert_near(first, grey, tolerance);
    for (size_t i = 0; i < g_bytes_get_size(frame->pixels) / 4; i++)
        assert_colour(pixel_at(frame, i), first, first, first, 0);
}

static void grey_of_ten_bits_stays_neutral(void **state) {
    (void)state;
    static const uint16_t lumas[] = {64, 201, 502, 514, 803, 940};
    for (size_t i = 0; i < KS_COUNT(lumas); i++) {
        g_autoptr(VideoFrame) frame =
            flat_frame(i % 2 ? "-colorspace bt709" : "", 64, (uint16_t[]){lumas[i], 512, 512});
        assert_flat_grey(frame, (int)lround((lumas[i] - 64) * 255.0 / 876), 0);
    }
}

static void a_still_of_ten_bits_runs_from_black_to_white(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *tags;
        uint16_t black, white;
    } ranges[] = {{"-color_range tv", 64, 940}, {"-color_range pc", 0, 1023}};
    for (size_t i = 0; i < KS_COUNT(ranges); i++) {
        for (int third = 0; third <= 3; third++) {
            const int luma = ranges[i].black + (ranges[i].white - ranges[i].black) * third / 3;
            video_frame_free(
                flat_frame(ranges[i].tags, 63, (uint16_t[]){(uint16_t)luma, 512, 512}));
            g_autoptr(Still) bytes = still_read("flat.mkv", STILL_AS_RGBA, MAX_VIDEO_PIXELS, NULL);
            assert_colour(bytes->pixels, 85 * third, 85 * third, 85 * third, 0);
            g_autoptr(Still) counts =
                still_read("flat.mkv", STILL_AS_COUNTS, MAX_VIDEO_PIXELS, NULL);
            assert_int_equal(*(const uint16_t *)counts->pixels, 341 * third);
        }
    }
}

// The signals are those of ITU-R BT.2408 for a grey card of 26 cd/m², and for white of 203 cd/m².
// BT.709 shows that grey as (26 / 203)^(1 / 2.4) of white.
static void hdr_is_tone_mapped(void **state) {
    const bool is_pq = g_str_equal(*state, "smpte2084");
    g_autofree char *tags =
        g_strconcat("-colorspace bt2020nc -color_primaries bt2020 -color_trc ", *state, NULL);
    const uint16_t lumas[] = {64, 397, is_pq ? 572 : 721,
                              is_pq ? 722 : 940}; // The last is 1,000 cd/m².
    static const int greys[] = {0, 108, 214, 247};
    for (size_t i = 0; i < KS_COUNT(lumas); i++) {
        g_autoptr(VideoFrame) frame = flat_frame(tags, 63, (uint16_t[]){lumas[i], 512, 512});
        assert_flat_grey(frame, greys[i], 3);
        g_autoptr(Still) still = still_read("flat.mkv", STILL_AS_RGBA, MAX_VIDEO_PIXELS, NULL);
        assert_colour(still->pixels, greys[i], greys[i], greys[i], 3);
    }
}

// BT.709's red, as BT.2020 in PQ. Played as it is, it would be a dull brown.
static void hdr_keeps_its_saturation(void **state) {
    (void)state;
    g_autoptr(VideoFrame) frame =
        flat_frame("-colorspace bt2020nc -color_primaries bt2020 -color_trc smpte2084", 64,
                   (uint16_t[]){392, 438, 608});
    assert_near(*pixel_at(frame, 0), 214, 4);
    assert_true(pixel_at(frame, 0)[1] < 30 && pixel_at(frame, 0)[2] < 30);
    g_autoptr(VideoFrame) without_matrix =
        flat_frame("-color_trc smpte2084", 64, (uint16_t[]){392, 438, 608});
    assert_memory_equal(pixel_at(without_matrix, 0), pixel_at(frame, 0), 3);
}

static void a_grey_channel_is_full_range_at_any_depth(G_GNUC_UNUSED void **state) {
    write_file("grey.raw", (uint16_t[]){64, 64, 64, 64}, 4 * sizeof(uint16_t));
    ffmpeg("-f rawvideo -s 2x2 -pix_fmt gray10le -i grey.raw -c:v ffv1 -color_range tv grey.mkv");
    g_autoptr(Video) video = open_video("grey.mkv");
    g_autoptr(VideoFrame) frame = take_frame(video);
    assert_flat_grey(frame, 16, 0);
}

static void a_matrix_that_cannot_be_applied_is_refused(void **state) {
    (void)state;
    write_tagged_orange("ycgco.mp4", "matrix_coefficients=8");
    write_tagged_orange("ictcp.mp4", "matrix_coefficients=14");
    assert_refused(video_open("ycgco.mp4", &error) != NULL, "colour matrix (ycgco)");
    assert_refused(video_open("ictcp.mp4", &error) != NULL, "colour matrix (ictcp)");
}

enum { WIDE = 32, HIGH = 16 };

// Quarters of 0 and 80 above, and 160 and 240 below.
static void write_quarters(void) {
    uint8_t grey[WIDE * HIGH];
    for (size_t at = 0; at < sizeof grey; at++)
        grey[at] = 80 * (at % WIDE >= WIDE / 2) + 160 * (at >= sizeof grey / 2);
    write_file("quarters.raw", grey, sizeof grey);
}
#define QUARTERS "-f rawvideo -s 32x16 -pix_fmt gray -i quarters.raw "

static void assert_top_corners(const char *name, uint32_t width, int left, int right) {
    g_autoptr(Video) video = open_video(name);
    g_autoptr(VideoFrame) frame = take_frame(video);
    assert_int_equal(video_info(video)->width, width);
    assert_colour(pixel_at(frame, 0), left, left, left, 4);
    assert_colour(pixel_at(frame, width - 1), right, right, right, 4);
    g_autoptr(Still) still = NULL;
    assert_works((still = still_read(name, STILL_AS_GREY, MAX_VIDEO_PIXELS, &error)) != NULL);
    assert_int_equal(still->width, width);
    assert_near(((uint8_t *)still->pixels)[0], left, 4);
    assert_near(((uint8_t *)still->pixels)[width - 1], right, 4);
}

static void write_turned_png(const char *name, const uint8_t *grey, int orientation) {
    uint8_t exif[] = EXIF;
    exif[EXIF_ORIENTATION_AT] = (uint8_t)orientation;
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, WIDE, HIGH, 8, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, 0, 0);
    png_write_info(png, info);
    png_write_chunk(png, (const uint8_t *)"eXIf", exif, sizeof exif - 1);
    for (size_t y = 0; y < HIGH; y++)
        png_write_row(png, grey + y * WIDE);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void all_eight_exif_orientations_are_honoured(void **state) {
    (void)state;
    static const int corners[][2] = {{0, 80},  {80, 0},  {240, 160}, {160, 240},
                                     {0, 160}, {160, 0}, {240, 80},  {80, 240}};
    write_quarters();
    ffmpeg(QUARTERS "-q:v 2 plain.jpg");
    static const char *const names[] = {"turned.jpg", "turned.png", "turned.tif"};
    g_autoptr(GBytes) quarters = contents_of("quarters.raw");
    for (int i = 0; i < 8; i++) {
        write_with_orientation("turned.jpg", "plain.jpg", i + 1);
        write_turned_png("turned.png", g_bytes_get_data(quarters, NULL), i + 1);
        write_tiff("turned.tif", (Tiff){WIDE, HIGH, TIFF_PLAIN, i + 1}, quarters);
        for (size_t kind = 0; kind < KS_COUNT(names); kind++)
            assert_top_corners(names[kind], i < 4 ? WIDE : HIGH, corners[i][0], corners[i][1]);
    }
}

// Writes the matrix into the track's header, because ffmpeg's option for it has changed.
static void write_turned_mp4(int cosine, int sine) {
    enum { MATRIX_AFTER_NAME = 44, ONE = 1 << 16 };
    g_autoptr(GByteArray) file = g_bytes_unref_to_array(contents_of("plain.mp4"));
    const uint32_t matrix[] = {GUINT32_TO_BE(cosine * ONE), GUINT32_TO_BE(sine * ONE), 0,
                               GUINT32_TO_BE(-sine * ONE), GUINT32_TO_BE(cosine * ONE)};
    size_t at = 0;
    while (memcmp(file->data + at, "tkhd", 4) != 0)
        at++;
    memcpy(file->data + at + MATRIX_AFTER_NAME, matrix, sizeof matrix);
    write_file("turned.mp4", file->data, file->len);
}

static void a_phones_video_is_turned_with_its_pixels_shape(void **state) {
    (void)state;
    write_quarters();
    ffmpeg(QUARTERS "-vf setsar=2 -pix_fmt yuv420p -c:v mpeg4 -q:v 1 plain.mp4");
    write_turned_mp4(-1, 0);
    assert_top_corners("turned.mp4", WIDE, 240, 160);
    write_turned_mp4(0, -1);
    assert_top_corners("turned.mp4", HIGH, 80, 240);
    write_turned_mp4(0, 1);
    assert_top_corners("turned.mp4", HIGH, 160, 0);
    g_autoptr(Video) plain = open_video("plain.mp4");
    g_autoptr(Video) turned = open_video("turned.mp4");
    assert_near(video_info(plain)->pixel_aspect, 2, 0);
    assert_near(video_info(turned)->pixel_aspect, 0.5, 0);
}

static void a_change_of_size_keeps_the_first(void **state) {
    (void)state;
    ffmpeg("-f lavfi -i color=red:64x48:d=0.4 -f lavfi -i color=blue:96x32:d=0.4 -map 0 " H264
           "red.ts -map 1 " H264 "-pix_fmt yuv444p blue.ts");
    join_files("both.ts", "red.ts", "blue.ts");
    g_autoptr(GPtrArray) frames = frames_of("both.ts");
    assert_int_equal(frames->len, 20);
    assert_colour(pixel_at(frame_at(frames, 9), 64 * 48 - 1), 255, 0, 0, 4);
    assert_colour(pixel_at(frame_at(frames, 10), 64 * 48 - 1), 0, 0, 255, 4);
    assert_near(frame_at(frames, 19)->place.time, 19.0 / 25, 1e-9);
}

static void alpha_is_blended_on_black(void **state) {
    const char *options = *state;
    static const uint8_t rgba[] = {200, 100, 50, 255, 99, 88, 77, 0, 200, 100, 50, 128};
    write_file("three.raw", rgba, sizeof rgba);
    ffmpeg("-f rawvideo -s 3x1 -pix_fmt rgba -i three.raw %s three.png", options);
    g_autoptr(GPtrArray) frames = frames_of("three.png");
    assert_colour(pixel_at(frame_at(frames, 0), 0), 200, 100, 50, 1);
    assert_colour(pixel_at(frame_at(frames, 0), 1), 0, 0, 0, 0);
    if (!strstr(options, "palette")) // Its colours are opaque or clear.
        assert_colour(pixel_at(frame_at(frames, 0), 2), 100, 50, 25, 1);
}

static void the_alpha_of_webm_is_blended_too(void **state) {
    const char *codec = *state;
    ffmpeg("-f lavfi -i color=0xc8643280:64x48:d=0.2,format=rgba -pix_fmt yuva420p -c:v %s "
           "-auto-alt-ref 0 half.webm",
           codec);
    g_autoptr(Video) video = open_video("half.webm");
    for (int round = 0; round < 2; round++) {
        g_autoptr(GPtrArray) frames = take_frames(video);
        assert_colour(pixel_at(frame_at(frames, 4), 0), 100, 50, 25, 3);
    }
}

static void alpha_of_sixteen_bits_is_blended(void **state) {
    (void)state;
    static const char rgba[] = "\xc8\xc8\x64\x64\x32\x32\x80\x00\x63\x00\x58\x00\x4d\x00\x00\x00";
    write_file("two.raw", rgba, sizeof rgba - 1);
    ffmpeg("-f rawvideo -s 2x1 -pix_fmt rgba64be -i two.raw two.png");
    g_autoptr(GPtrArray) frames = frames_of("two.png");
    assert_colour(pixel_at(frame_at(frames, 0), 0), 100, 50, 25, 0);
    assert_colour(pixel_at(frame_at(frames, 0), 1), 0, 0, 0, 0);
}

static void sixteen_bits_are_rounded_to_eight(void **state) {
    (void)state;
    static const char ppm[] = "P6 2 1 65535\n\xff\xff\x80\x80\x00\xff\x00\x00\x00\x70\xfe\x00";
    write_file("deep.ppm", ppm, sizeof ppm - 1);
    g_autoptr(GPtrArray) frames = frames_of("deep.ppm");
    assert_colour(pixel_at(frame_at(frames, 0), 0), 255, 128, 1, 0);
    assert_colour(pixel_at(frame_at(frames, 0), 1), 0, 0, 253, 0);
}

static void a_still_is_decoded_once(void **state) {
    const char *name = *state;
    ffmpeg(MOVING(1) "-frames:v 1 %s", name);
    g_autoptr(Video) video = open_video(name);
    assert_true(video_info(video)->is_still);
    assert_near(video_info(video)->duration, 0, 0);
    g_autoptr(VideoFrame) first = take_frame(video);
    video_seek(video, (VideoPosition){5, 0.2});
    g_autoptr(VideoFrame) second = take_frame(video);
    assert_ptr_equal(first->pixels, second->pixels);
    assert_true(second->place.frame == 0 && second->is_last && second->decode_seconds == 0);
    assert_near(second->duration, 1.0 / 30, 0);
    assert_null(first->warning);
}

static void pictures_appended_to_a_photograph_are_ignored(void **state) {
    (void)state;
    ffmpeg(MOVING(0.08) "-f mjpeg two.mjpeg");
    write_with_orientation("photograph", "two.mjpeg", 1);
    g_autoptr(GPtrArray) stream = frames_of("two.mjpeg");
    g_autoptr(GPtrArray) photograph = frames_of("photograph");
    assert_int_equal(stream->len, 2);
    assert_int_equal(photograph->len, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(frames_equal_those_of_ffmpeg, "202 wide", "202x120"),
        CASE(frames_equal_those_of_ffmpeg, "854 wide", "854x480"),
        CASE(frames_equal_those_of_ffmpeg, "with tight rows", "640x480"),
        cmocka_unit_test(the_matrix_and_the_range_are_the_frames),
        cmocka_unit_test(the_matrix_may_change_in_mid_stream),
        cmocka_unit_test(tags_that_name_no_matrix_change_nothing),
        cmocka_unit_test(grey_of_ten_bits_stays_neutral),
        cmocka_unit_test(a_still_of_ten_bits_runs_from_black_to_white),
        CASE(hdr_is_tone_mapped, "from PQ", "smpte2084"),
        CASE(hdr_is_tone_mapped, "from HLG", "arib-std-b67"),
        cmocka_unit_test(hdr_keeps_its_saturation),
        cmocka_unit_test(a_grey_channel_is_full_range_at_any_depth),
        cmocka_unit_test(a_matrix_that_cannot_be_applied_is_refused),
        cmocka_unit_test(all_eight_exif_orientations_are_honoured),
        cmocka_unit_test(a_phones_video_is_turned_with_its_pixels_shape),
        cmocka_unit_test(a_change_of_size_keeps_the_first),
        CASE(alpha_is_blended_on_black, "in 8 bits", ""),
        CASE(alpha_is_blended_on_black, "in a palette",
             "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"),
        CASE(the_alpha_of_webm_is_blended_too, "in VP8", "libvpx"),
        CASE(the_alpha_of_webm_is_blended_too, "in VP9", "libvpx-vp9"),
        cmocka_unit_test(alpha_of_sixteen_bits_is_blended),
        cmocka_unit_test(sixteen_bits_are_rounded_to_eight),
        CASE(a_still_is_decoded_once, "as PNG", "still.png"),
        CASE(a_still_is_decoded_once, "as GIF", "still.gif"),
        CASE(a_still_is_decoded_once, "as Targa", "still.tga"),
        cmocka_unit_test(pictures_appended_to_a_photograph_are_ignored),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
