#include "flags.h"

void flags_write(const char *path, int frames) {
    g_autoptr(GString) file = g_string_new(NULL);
    for (int frame = 0; frame < frames; frame++) {
        g_string_append_printf(file, "P6\n%d %d\n255\n", FLAG_WIDTH, FLAG_HEIGHT);
        for (int i = 0; i < FLAG_WIDTH * FLAG_HEIGHT; i++)
            g_string_append_len(file, i % FLAG_WIDTH <= frame ? "\xFF\0\0" : "\0\0\xFF", 3);
    }
    assert_true(g_file_set_contents(path, file->str, (gssize)file->len, NULL));
}

uint32_t stage_colour(const Picture *picture, int x, int y) {
    const int column = stage.x + (2 * x + 1) * stage.width / (2 * FLAG_WIDTH);
    const int row = stage.y + (2 * y + 1) * stage.height / (2 * FLAG_HEIGHT);
    return picture->pixels[row * picture->width + column];
}
