#include "media/tiff_samples.h"

#include "media/filters.h"

// A tile may be larger than a small picture, but not without limit.
enum { ALWAYS_ALLOWED_BLOCK_BYTES = 1 << 26, MAX_BLOCK_BYTES_PER_PIXEL = 256 };

// How a page is stored. A block is a strip or a tile.
typedef struct {
    uint32_t width, height; // Before the page is turned upright.
    uint32_t block_width, block_height;
    Orientation orientation;
    NumberKind kind;
    unsigned bits;
    bool is_planar;     // Each channel has blocks of its own.
    unsigned per_pixel; // The samples of one pixel in a block.
    unsigned alpha;     // The index of the sample that is alpha, or 0.
} Layout;

static Layout layout_of(const TiffFile *file) {
    const uint16_t format = tiff_file_short(file, TIFFTAG_SAMPLEFORMAT);
    Layout layout = {.orientation = orientation_of_exif(tiff_file_short(file, TIFFTAG_ORIENTATION)),
                     .kind = format == SAMPLEFORMAT_IEEEFP ? NUMBER_REAL
                             : format == SAMPLEFORMAT_INT  ? NUMBER_SIGNED
                                                           : NUMBER_UNSIGNED,
                     .bits = tiff_file_short(file, TIFFTAG_BITSPERSAMPLE),
                     .is_planar =
                         tiff_file_short(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE};
    layout.per_pixel = layout.is_planar ? 1 : tiff_file_short(file, TIFFTAG_SAMPLESPERPIXEL);
    TIFFGetField(file->tiff, TIFFTAG_IMAGEWIDTH, &layout.width);
    TIFFGetField(file->tiff, TIFFTAG_IMAGELENGTH, &layout.height);
    if (TIFFIsTiled(file->tiff)) {
        TIFFGetField(file->tiff, TIFFTAG_TILEWIDTH, &layout.block_width);
        TIFFGetField(file->tiff, TIFFTAG_TILELENGTH, &layout.block_height);
    } else {
        TIFFGetFieldDefaulted(file->tiff, TIFFTAG_ROWSPERSTRIP, &layout.block_height);
        layout.block_width = layout.width;
        layout.block_height = MIN(layout.block_height, layout.height);
    }
    return layout;
}

// Allocates the raster at its upright size, and refuses blocks that are out of proportion to it.
static bool allocate(Raster *raster, const Layout *layout, size_t max_pixels, GError **error) {
    const bool transpose = layout->orientation.transpose;
    if (!raster_allocate(raster, transpose ? layout->height : layout->width,
                         transpose ? layout->width : layout->height, max_pixels, error))
        return false;
    const double bytes = (double)layout->block_width * layout->block_height * layout->per_pixel *
                         ceil(layout->bits / 8.0);
    const double limit = (double)raster_pixels(raster) * MAX_BLOCK_BYTES_PER_PIXEL;
    if (bytes == 0 || bytes > fmax(limit, ALWAYS_ALLOWED_BLOCK_BYTES))
        return refusal(error, "its strips or tiles are empty or far too large, so it may be "
                              "damaged; try another copy, or convert it");
    return check_array_memory(bytes, error);
}

// Returns the index in the raster of the pixel that the file has at (x, y).
static size_t upright_index(const Raster *raster, Orientation orientation, size_t x, size_t y) {
    const size_t column = orientation.transpose ? y : x, row = orientation.transpose ? x : y;
    return (orientation.mirror_y ? raster->height - 1 - row : row) * raster->width +
           (orientation.mirror_x ? raster->width - 1 - column : column);
}

// Returns an integer from a row that is packed with the highest bit first. libtiff has put only
// those of 24 bits in the machine's byte order.
static double packed_sample(const uint8_t *row, size_t index, const Layout *layout) {
    const size_t first = index * layout->bits, end = first + layout->bits;
    uint64_t bits = 0;
    for (size_t byte = first / 8; byte < (end + 7) / 8; byte++)
        bits = bits << 8 | row[byte];
    const uint64_t range = (uint64_t)1 << layout->bits;
    bits = bits >> (-end % 8) & (range - 1);
    if (layout->bits == 24)
        bits = GUINT32_FROM_BE((uint32_t)bits) >> (G_BYTE_ORDER == G_LITTLE_ENDIAN ? 8 : 0);
    return (double)bits - (layout->kind == NUMBER_SIGNED && bits >= range / 2 ? (double)range : 0);
}

static bool has_machine_size(unsigned bits) {
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

// Converts the first `rows` of a decoded block to an array of `type`, with no padding.
static Array *unpack(GBytes *block, const Layout *layout, size_t rows, KsType type,
                     GError **error) {
    const size_t count = (size_t)layout->block_width * layout->per_pixel;
    const Storage storage = {layout->kind, layout->bits / 8, false, KS_SHAPE(rows * count), {1}};
    if (has_machine_size(layout->bits))
        return array_convert(block, &storage, type, error);
    const uint8_t *row = g_bytes_get_data(block, NULL);
    void *values = g_malloc_n(rows * count, type_size(type));
    for (size_t y = 0; y < rows; y++, row += (count * layout->bits + 7) / 8)
        for (size_t i = 0; i < count; i++)
            sample_put(type, values, y * count + i, packed_sample(row, i, layout));
    return array_new(type, storage.shape, g_bytes_new_take(values, rows * count * type_size(type)));
}

// Decodes the block at `left` and `top` in a plane. It must hold at least `rows`.
static GBytes *decode_block(TiffFile *file, const Layout *layout, uint32_t left, uint32_t top,
                            uint16_t plane, size_t rows) {
    TIFF *tiff = file->tiff;
    const size_t row_bytes =
        ((size_t)layout->block_width * layout->per_pixel * layout->bits + 7) / 8;
    const tmsize_t size = (tmsize_t)(row_bytes * (TIFFIsTiled(tiff) ? layout->block_height : rows));
    g_autofree void *bytes = g_malloc0((size_t)size);
    const tmsize_t got =
        TIFFIsTiled(tiff)
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), bytes, size)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), bytes, size);
    return got == size ? g_bytes_new_take(g_steal_pointer(&bytes), (size_t)size) : NULL;
}

// Copies all channels of the block at `left` and `top`.
static bool read_block(TiffFile *file, const Layout *layout, uint32_t left, uint32_t top,
                       Raster *raster, GError **error) {
    const size_t columns = MIN(layout->block_width, layout->width - left);
    const size_t rows = MIN(layout->block_height, layout->height - top);
    g_autoptr(Array) array = NULL;
    for (unsigned channel = 0; channel < raster_channels(raster); channel++) {
        const uint16_t sample = (uint16_t)(channel < raster->colours ? channel : layout->alpha);
        if (layout->is_planar || !array) {
            g_clear_pointer(&array, array_free);
            g_autoptr(GBytes) block = decode_block(file, layout, left, top, sample, rows);
            if (!block)
                return tiff_file_refuse(file, error);
            array = unpack(block, layout, rows, raster->type, error);
        }
        if (!array)
            return false;
        const void *values = g_bytes_get_data(array->values, NULL);
        for (size_t y = 0; y < rows; y++) {
            size_t at =
                y * layout->block_width * layout->per_pixel + (layout->is_planar ? 0 : sample);
            for (size_t x = 0; x < columns; x++, at += layout->per_pixel)
                raster_put(raster, upright_index(raster, layout->orientation, left + x, top + y),
                           channel, sample_get(raster->type, values, at));
        }
    }
    return true;
}

static bool check_numbers(const TiffFile *file, const Layout *layout, GError **error) {
    const uint16_t format = tiff_file_short(file, TIFFTAG_SAMPLEFORMAT);
    if (format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP)
        return refusal(error, "its samples are complex numbers; save their magnitude");
    const bool is_known = layout->kind == NUMBER_REAL
                              ? has_machine_size(layout->bits) && layout->bits > 8
                              : layout->bits == 64 || (layout->bits >= 1 && layout->bits <= 32);
    return is_known ||
           refusal(error, "its samples are %s of %u bits, which cannot be read; save it with 32",
                   layout->kind == NUMBER_REAL ? "floats" : "integers", layout->bits);
}

Raster *tiff_read_samples(TiffFile *file, unsigned colours, unsigned alpha, size_t max_pixels,
                          GError **error) {
    Layout layout = layout_of(file);
    layout.alpha = alpha;
    if (!check_numbers(file, &layout, error))
        return NULL;
    g_autoptr(Raster) raster = raster_new(layout.kind, layout.bits);
    raster->colours = colours;
    raster->has_alpha = alpha > 0;
    if (!allocate(raster, &layout, max_pixels, error))
        return NULL;
    for (size_t top = 0; top < layout.height; top += layout.block_height)
        for (size_t left = 0; left < layout.width; left += layout.block_width)
            if (!read_block(file, &layout, (uint32_t)left, (uint32_t)top, raster, error))
                return NULL;
    return g_steal_pointer(&raster);
}

Raster *tiff_read_as_rgb(TiffFile *file, size_t max_pixels, GError **error) {
    const Layout layout = layout_of(file);
    g_autoptr(Raster) raster = raster_new(NUMBER_UNSIGNED, 8);
    raster->colours = 3;
    if (!allocate(raster, &layout, max_pixels, error))
        return NULL;
    g_autofree uint32_t *pixels = g_new0(uint32_t, raster_pixels(raster));
    // libtiff can mirror but not transpose. Asked for the file's own orientation, it does neither.
    if (!TIFFReadRGBAImageOriented(file->tiff, layout.width, layout.height, pixels,
                                   tiff_file_short(file, TIFFTAG_ORIENTATION), true)) {
        (void)tiff_file_refuse(file, error);
        return NULL;
    }
    for (size_t y = 0; y < layout.height; y++)
        for (size_t x = 0; x < layout.width; x++)
            for (size_t channel = 0; channel < 3; channel++)
                raster_put(raster, upright_index(raster, layout.orientation, x, y), channel,
                           pixels[y * layout.width + x] >> 8 * channel & UINT8_MAX);
    return g_steal_pointer(&raster);
}
