// libtiff goes back over what it has written, which a pipe would not allow. So it writes to memory.
#include "media/tiff_writer.h"

#include <gio/gio.h>
#include <string.h>
#include <tiffio.h>

static tmsize_t write_bytes(thandle_t stream, void *bytes, tmsize_t size) {
    return g_output_stream_write(stream, bytes, (size_t)size, NULL, NULL);
}

static tmsize_t read_nothing(thandle_t stream, void *bytes, tmsize_t size) {
    (void)stream, (void)bytes, (void)size;
    return 0;
}

static toff_t size_so_far(thandle_t stream) {
    return g_memory_output_stream_get_data_size(stream);
}

static toff_t seek(thandle_t stream, toff_t offset, int whence) {
    const toff_t base = whence == SEEK_SET   ? 0
                        : whence == SEEK_CUR ? (toff_t)g_seekable_tell(stream)
                                             : size_so_far(stream);
    g_seekable_seek(stream, (goffset)(base + offset), G_SEEK_SET, NULL, NULL);
    return (toff_t)g_seekable_tell(stream);
}

static int close_stream(thandle_t stream) {
    return g_output_stream_close(stream, NULL, NULL) ? 0 : -1;
}

static void set_tags(TIFF *tiff, const Still *still) {
    enum { STRIP_ROWS = 64 };
    const int bytes = still_is_deep(still->layout) ? 2 : 1;
    const int channels = (int)still_pixel_bytes(still->layout) / bytes;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, still->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, still->height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * bytes);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, STRIP_ROWS);
    if (channels == 4)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
    if (still->profile)
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)g_bytes_get_size(still->profile),
                     g_bytes_get_data(still->profile, NULL));
}

GBytes *tiff_encode(const Still *still, GError **error) {
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    TIFF *tiff = TIFFClientOpen("TIFF", "wm", stream, read_nothing, write_bytes, seek, close_stream,
                                size_so_far, NULL, NULL);
    bool ok = tiff != NULL;
    if (ok)
        set_tags(tiff, still);
    const size_t row_bytes = still->width * still_pixel_bytes(still->layout);
    g_autofree void *row = g_malloc(row_bytes); // The predictor changes the row that it is given.
    for (uint32_t y = 0; ok && y < still->height; y++) {
        memcpy(row, (const uint8_t *)still->pixels + y * row_bytes, row_bytes);
        ok = TIFFWriteScanline(tiff, row, y, 0) > 0;
    }
    ok = ok && TIFFFlush(tiff);
    g_clear_pointer(&tiff, TIFFClose);
    return ok || failure(error, "libtiff could not encode it")
               ? g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(stream))
               : NULL;
}
