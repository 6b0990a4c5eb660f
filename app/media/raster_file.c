#include "media/raster_file.h"

#include <string.h>

#include "io/array_npy.h"
#include "media/fits_reader.h"
#include "media/tiff_reader.h"

RasterFormat raster_format_of(MediaSource *source) {
    static const struct {
        const char *magic;
        size_t size;
        RasterFormat format;
    } signatures[] = {
        {"II*\0", 4, RASTER_TIFF},    {"MM\0*", 4, RASTER_TIFF},
        {"II+\0", 4, RASTER_TIFF},    {"MM\0+", 4, RASTER_TIFF}, // The forms with + are BigTIFF.
        {"SIMPLE  ", 8, RASTER_FITS}, {NPY_MAGIC, 6, RASTER_NPY},
    };
    const uint8_t *head = media_source_head(source);
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
        if (memcmp(head, signatures[i].magic, signatures[i].size) == 0)
            return signatures[i].format;
    return RASTER_NONE;
}

// An array is [y, x], [y, x, channel] with 1, 3 or 4 channels, or else [page, y, x]. This describes
// any of them as [page, y, x, channel].
static bool add_axes(Storage *storage, GError **error) {
    const KsShape shape = storage->shape;
    g_autofree char *text = shape_text(shape);
    if (shape.rank != 2 && shape.rank != 3)
        return refusal(error,
                       "its array has the shape %s, and should have rows and columns, as a picture "
                       "does",
                       text);
    const size_t last = shape.size[shape.rank - 1];
    const size_t first_axis = shape.rank == 2 || last == 1 || last == 3 || last == 4 ? 1 : 0;
    Storage full = {storage->kind, storage->size, storage->swapped, KS_SHAPE(1, 1, 1, 1)};
    for (size_t axis = 0; axis < shape.rank; axis++) {
        full.shape.size[first_axis + axis] = shape.size[axis];
        full.strides[first_axis + axis] = storage->strides[axis];
    }
    *storage = full;
    return true;
}

// An array's type need not tell its range: NumPy makes int64 of any whole numbers. So full opacity
// is the least of the usual values that no pixel exceeds.
static double opaque_in(const Raster *raster, size_t pixels) {
    double most = 0;
    for (size_t pixel = 0; pixel < pixels; pixel++)
        most = MAX(most, raster_get(raster, pixel, raster->colours));
    return most <= 1 ? 1 : most <= UINT8_MAX ? UINT8_MAX : most <= UINT16_MAX ? UINT16_MAX : most;
}

static Raster *read_npy(MediaSource *source, uint32_t page, size_t max_pixels, GError **error) {
    enum { PAGE, Y, X, CHANNEL };
    g_autoptr(GBytes) start =
        media_source_slice(source, 0, MIN(source->size, MAX_NPY_HEADER_SIZE), error);
    NpyHeader header;
    if (!start || !npy_header_parse(start, &header, error) || !npy_check_numbers(&header, error))
        return NULL;
    Storage storage = header.storage;
    const size_t *size = storage.shape.size;
    if (!add_axes(&storage, error) || !check_page(page, (uint32_t)size[PAGE], error))
        return NULL;
    g_autoptr(Raster) raster = raster_new(storage.kind, 8 * (unsigned)storage.size);
    raster->pages = (uint32_t)size[PAGE];
    raster->colours = size[CHANNEL] == 1 ? 1 : 3;
    raster->has_alpha = size[CHANNEL] == 4;
    if (!raster_allocate(raster, size[X], size[Y], max_pixels, error))
        return NULL;
    storage.shape.size[PAGE] = 1;
    size_t span = 1; // From the page's first number to its last.
    for (size_t axis = Y; axis <= CHANNEL; axis++)
        span += (size[axis] - 1) * storage.strides[axis];
    const size_t offset = header.offset + (page - 1) * storage.strides[PAGE] * storage.size;
    g_autoptr(GBytes) data =
        media_source_slice(source, (int64_t)offset, (int64_t)(span * storage.size), error);
    g_autoptr(Array) array = data ? array_convert(data, &storage, raster->type, error) : NULL;
    if (!array)
        return NULL;
    memcpy(raster->samples, g_bytes_get_data(array->values, NULL),
           shape_count(storage.shape) * type_size(raster->type));
    if (raster->has_alpha && !(storage.kind == NUMBER_UNSIGNED && storage.size <= 2))
        raster->opaque = opaque_in(raster, size[X] * size[Y]);
    return g_steal_pointer(&raster);
}

Raster *raster_read(MediaSource *source, uint32_t page, size_t max_pixels, GError **error) {
    const RasterFormat format = raster_format_of(source);
    if (!media_source_buffer(source, error))
        return NULL;
    return format == RASTER_TIFF   ? tiff_read(source, page, max_pixels, error)
           : format == RASTER_FITS ? fits_read(source, page, max_pixels, error)
                                   : read_npy(source, page, max_pixels, error);
}
