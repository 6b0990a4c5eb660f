#include "synthetic_video.h"

#include <math.h>

#include "core/scene_input.h"
#include "core/settings.h"

void write_synthetic_video(const char *name, SyntheticVideo video) {
    g_autoptr(GString) file = g_string_new(NULL);
    g_autofree Rgb *row = g_new(Rgb, video.width);
    for (int frame = 0; frame < video.frames; frame++) {
        g_string_append_printf(file, "P6\n%d %d\n255\n", video.width, video.height);
        for (int y = 0; y < video.height; y++) {
            for (int x = 0; x < video.width; x++)
                row[x] = video.paint(x, y, frame);
            g_string_append_len(file, (const char *)row, video.width * (gssize)sizeof *row);
        }
    }
    write_file(name, file->str, file->len);
}

Rgb speckle(int x, int y, int frame) {
    uint64_t bits = (uint64_t)frame << 40 | (uint64_t)y << 20 | (uint64_t)x;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 29) * 0x9E3779B97F4A7C15U + 1;
    return (Rgb){(uint8_t)(bits >> 40), (uint8_t)(bits >> 48), (uint8_t)(bits >> 56)};
}

Engine *start_on_video(const char *sim, const char *name, const char *device_id, const char *format,
                       ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *settings = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(InputFile) input = NULL;
    assert_works(input = input_file_of_video(name, &error));
    g_autoptr(Scene) scene = scene_new(built_in_sim(sim));
    scene_use_input(scene, input);
    assert_works(scene_assign(scene, settings, &error));
    return start_scene(scene, device_id);
}

int bins_of(Levels levels) {
    return levels.hues * levels.saturations + levels.greys;
}

// Far more than a double's error, and far less than any share of 8-bit numbers is from an edge.
static const double slack = 1e-9;

static int level_of(double share, int levels) {
    return MIN((int)(share * levels + slack), levels - 1);
}

int expected_bin(Rgb colour, Levels levels) {
    const double red = colour.red / 255.0, green = colour.green / 255.0, blue = colour.blue / 255.0;
    const double value = MAX(MAX(red, green), blue);
    const double chroma = value - MIN(MIN(red, green), blue);
    if (chroma == 0 || chroma / value + slack < levels.min_saturation / 1000.0 ||
        value + slack < levels.min_value / 1000.0)
        return levels.hues * levels.saturations + level_of(value, levels.greys);
    const double sextant = value == red     ? (green - blue) / chroma
                           : value == green ? (blue - red) / chroma + 2
                                            : (red - green) / chroma + 4;
    const double hue = (sextant < 0 ? sextant + 6 : sextant) / 6;
    return level_of(chroma / value, levels.saturations) * levels.hues + level_of(hue, levels.hues);
}

uint32_t *expected_counts(SyntheticVideo video, int frame, KsBox box, Levels levels) {
    uint32_t *counts = g_new0(uint32_t, bins_of(levels));
    for (int y = MAX(box.y, 0); y < MIN(box.y + box.height, video.height); y++)
        for (int x = MAX(box.x, 0); x < MIN(box.x + box.width, video.width); x++)
            counts[expected_bin(video.paint(x, y, frame), levels)]++;
    return counts;
}
