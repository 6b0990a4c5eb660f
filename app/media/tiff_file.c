#include "media/tiff_file.h"

#include <string.h>

#include "media/raster.h"

static tmsize_t read_bytes(thandle_t handle, void *buffer, tmsize_t size) {
    TiffFile *file = handle;
    const size_t got =
        media_source_read(file->source, (int64_t)file->position, buffer, (size_t)size);
    file->position += got;
    return (tmsize_t)got;
}

static toff_t file_size(thandle_t handle) {
    return (toff_t)((const TiffFile *)handle)->source->size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    TiffFile *file = handle;
    const toff_t base = whence == SEEK_SET   ? 0
                        : whence == SEEK_CUR ? file->position
                                             : file_size(file);
    file->position = base + offset;
    return file->position;
}

static tmsize_t write_nothing(thandle_t handle, void *buffer, tmsize_t size) {
    (void)handle, (void)buffer, (void)size;
    return -1;
}

static int close_nothing(G_GNUC_UNUSED thandle_t handle) {
    return 0;
}

G_GNUC_PRINTF(4, 0)
static int on_error(G_GNUC_UNUSED TIFF *tiff, void *handle, G_GNUC_UNUSED const char *module,
                    const char *format, va_list arguments) {
    TiffFile *file = handle;
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_free(file->reason);
    file->reason = g_strdelimit(g_utf8_make_valid(message, -1), "\n", ' ');
    return true;
}

// Most warnings are about unknown tags. Those of these codecs are about the pixels.
static int on_warning(G_GNUC_UNUSED TIFF *tiff, void *handle, const char *module,
                      const char *format, G_GNUC_UNUSED va_list arguments) {
    static const char *const codecs[] = {"JPEGLib", "PackBitsDecode", "Fax3Decode", "Fax4Decode"};
    TiffFile *file = handle;
    for (size_t i = 0; module && i < G_N_ELEMENTS(codecs); i++)
        file->has_guessed |= g_str_has_prefix(module, codecs[i]);
    file->lacks_extra_samples |= strstr(format, "Defining non-color channels") != NULL;
    return true;
}

TiffFile *tiff_file_open(const MediaSource *source, GError **error) {
    g_autoptr(TiffFile) file = g_new0(TiffFile, 1);
    file->source = source;
    TIFFOpenOptions *options = allocated(TIFFOpenOptionsAlloc());
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)MAX_ARRAY_BYTES);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, file);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, file);
    // With "m", libtiff does not map the file into memory.
    file->tiff = TIFFClientOpenExt("TIFF", "rm", file, read_bytes, write_nothing, seek,
                                   close_nothing, file_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return file->tiff || tiff_file_refuse(file, error) ? g_steal_pointer(&file) : NULL;
}

void tiff_file_free(TiffFile *file) {
    g_clear_pointer(&file->tiff, TIFFClose);
    g_free(file->reason);
    g_free(file);
}

bool tiff_file_refuse(const TiffFile *file, GError **error) {
    return refusal(
        error,
        "it is damaged, cut short or a kind of TIFF that libtiff lacks (%s); try another "
        "copy, or convert it",
        file->reason ? file->reason : "its pixels cannot be read");
}

static bool is_page(TIFF *tiff) {
    uint32_t type = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &type);
    return !(type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
}

bool tiff_file_select_page(TiffFile *file, uint32_t page, uint32_t *pages, GError **error) {
    uint16_t children = 0;
    const uint64_t *offsets = NULL;
    if (!is_page(file->tiff) && TIFFGetField(file->tiff, TIFFTAG_SUBIFD, &children, &offsets))
        return refusal(error, "it is a camera's raw file; develop it, and save it as TIFF or PNG");
    tdir_t directory = 0, chosen = 0;
    *pages = 0;
    do {
        if (is_page(file->tiff) && ++*pages == page)
            chosen = directory;
        directory++;
        file->is_cut_short = !TIFFLastDirectory(file->tiff);
    } while (TIFFReadDirectory(file->tiff));
    *pages = MAX(*pages, 1); // A thumbnail will do, if there is nothing else.
    file->lacks_extra_samples = false;
    if (!check_page(page, *pages, error))
        return false;
    if (!TIFFSetDirectory(file->tiff, chosen))
        return tiff_file_refuse(file, error);
    g_clear_pointer(&file->reason, g_free); // Any error so far was about a tag that can be spared.
    return true;
}

uint16_t tiff_file_short(const TiffFile *file, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(file->tiff, tag, &value);
    return value;
}
