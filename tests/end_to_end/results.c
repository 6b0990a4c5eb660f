#include "results.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { GOLD = 0xffc761, NAVY = 0x142051, COLOUR_TOLERANCE = 6 };

char *lattice_read(const char *npy_path) {
    enum { LENGTH_AT = 8, HEADER_AT = 10 };
    g_autofree char *file = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(npy_path, &file, &size, NULL));
    assert_true(size > HEADER_AT);
    assert_memory_equal(file, "\x93NUMPY\x01", 7);
    const size_t start = HEADER_AT + (uint8_t)file[LENGTH_AT] + 256U * (uint8_t)file[LENGTH_AT + 1];
    assert_true(size > start);
    char *lattice = g_malloc0(size - start + 1);
    for (size_t i = start; i < size; i++) {
        assert_int_equal(abs((int8_t)file[i]), 1);
        lattice[i - start] = file[i] == 1 ? UP : DOWN;
    }
    return lattice;
}

char *lattice_after(const char *arguments) {
    process_free(kernelscope("", "--headless -d cpu " SMALL " %s -o expected.npy", arguments));
    return lattice_read("expected.npy");
}

void assert_lattice(const char *npy_path, const char *expected) {
    g_autofree char *lattice = lattice_read(npy_path);
    assert_string_equal(lattice, expected);
}

Picture *picture_new(int width, int height) {
    Picture *picture = g_malloc0(sizeof(Picture) + sizeof(uint32_t) * width * height);
    picture->width = width;
    picture->height = height;
    return picture;
}

Picture *picture_read(const char *png_path) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&png, png_path));
    png.format = PNG_FORMAT_ARGB;
    Picture *picture = picture_new((int)png.width, (int)png.height);
    assert_true(png_image_finish_read(&png, NULL, picture->pixels, 0, NULL));
    for (int i = 0; i < picture->width * picture->height; i++)
        picture->pixels[i] = GUINT32_FROM_BE(picture->pixels[i]) & 0xffffff;
    return picture;
}

bool pictures_match(const Picture *a, const Picture *b, Box box) {
    assert_true(a->width == b->width && a->height == b->height);
    for (int y = box.y; y < box.y + box.height; y++) {
        const int first = y * a->width + box.x;
        if (memcmp(&a->pixels[first], &b->pixels[first], sizeof(uint32_t) * box.width) != 0)
            return false;
    }
    return true;
}

static bool looks_like(uint32_t pixel, uint32_t colour) {
    for (int shift = 0; shift < 24; shift += 8)
        if (abs((uint8_t)(pixel >> shift) - (uint8_t)(colour >> shift)) > COLOUR_TOLERANCE)
            return false;
    return true;
}

char *picture_lattice(const Picture *picture) {
    assert_int_equal(picture->width, WINDOW_WIDTH);
    assert_int_equal(picture->height, VIEW_SIDE);
    char *lattice = g_strnfill((gsize)SIDE * SIDE, UNCLEAR);
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i % SIDE * SPIN_PIXELS + SPIN_PIXELS / 2;
        const int y = i / SIDE * SPIN_PIXELS + SPIN_PIXELS / 2;
        const uint32_t pixel = picture->pixels[y * picture->width + x];
        if (looks_like(pixel, GOLD))
            lattice[i] = UP;
        else if (looks_like(pixel, NAVY))
            lattice[i] = DOWN;
    }
    return lattice;
}
