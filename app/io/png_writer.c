#include "io/png_writer.h"

#include <png.h>

#include "io/file.h"

static void on_png_error(png_structp png, G_GNUC_UNUSED png_const_charp message) {
    png_longjmp(png, 1);
}

static bool encode(png_structp png, png_infop info, size_t width, size_t height, bool colour,
                   KsRowFunction *fill, const void *source, uint8_t *row) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (png_uint_32)width, (png_uint_32)height, 8,
                 colour ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, 0, PNG_FILTER_NONE); // Flat colours compress best and fastest unfiltered.
    png_set_compression_level(png, 3);
    png_write_info(png, info);
    for (size_t y = 0; y < height; y++) {
        fill(source, y, row);
        png_write_row(png, row);
    }
    png_write_end(png, NULL);
    return true;
}

bool image_write_png(const char *path, size_t width, size_t height, bool colour,
                     KsRowFunction *fill, const void *source, GError **error) {
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    if (!file)
        return false;
    g_autofree uint8_t *row = g_malloc0(3 * width);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_png_error, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file->stream);
    const bool encoded = info && encode(png, info, width, height, colour, fill, source, row);
    png_destroy_write_struct(&png, &info);
    return atomic_file_check(file, error) &&
           (encoded || failure(error, "could not encode '%s' as PNG", path)) &&
           atomic_file_commit(file, error);
}
