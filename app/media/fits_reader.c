// A FITS file is a series of header and data units (HDUs). A header is lines of 80 letters, called
// cards, and the data are big-endian numbers with the bottom row first. Both are padded to whole
// blocks.
#include "media/fits_reader.h"

#include <string.h>

enum { CARD_BYTES = 80, VALUE_AT = 10, BLOCK_BYTES = 2880, MAX_CARDS = 1 << 20 };

typedef struct {
    bool is_image, is_rgb;
    double bitpix; // The bits in a number, negative for floats.
    double axes, width, height, planes;
    double heap; // The bytes that follow a table.
    double scale, zero, blank;
    int64_t data_offset;
} Hdu;

static bool has_key(const char *card, const char *key) {
    return g_str_has_prefix(card, key) && (card[strlen(key)] == ' ' || card[strlen(key)] == '=');
}

static void parse_card(Hdu *hdu, char *card) {
    const char *text = g_strchug(card + VALUE_AT);
    if (has_key(card, "SIMPLE") || has_key(card, "XTENSION"))
        hdu->is_image = card[0] == 'S' || g_str_has_prefix(text, "'IMAGE");
    if (has_key(card, "CTYPE3"))
        hdu->is_rgb = g_str_has_prefix(text, "'RGB");
    const double value = g_ascii_strtod(g_strdelimit(card + VALUE_AT, "Dd", 'E'), NULL);
    const struct {
        const char *key;
        double *field;
    } numbers[] = {{"BITPIX", &hdu->bitpix}, {"NAXIS", &hdu->axes},  {"NAXIS1", &hdu->width},
                   {"NAXIS2", &hdu->height}, {"PCOUNT", &hdu->heap}, {"BSCALE", &hdu->scale},
                   {"BZERO", &hdu->zero},    {"BLANK", &hdu->blank}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (has_key(card, numbers[i].key)) {
            *numbers[i].field = value;
            return;
        }
    if (g_str_has_prefix(card, "NAXIS") && g_ascii_isdigit(card[strlen("NAXIS")]))
        hdu->planes *= value;
}

static bool is_count(double value) {
    return value >= 0 && value <= INT32_MAX && value == floor(value);
}

static double data_bytes(const Hdu *hdu) {
    const double count = hdu->axes > 0 ? hdu->width * hdu->height * hdu->planes : 0;
    return (count + hdu->heap) * fabs(hdu->bitpix) / 8;
}

static int64_t whole_blocks(int64_t bytes) {
    return (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

// Reads the header at `offset`, and takes its cards from `cards_left`. Returns false if there is
// no sound header.
static bool read_header(const MediaSource *source, int64_t offset, int *cards_left, Hdu *hdu) {
    *hdu = (Hdu){.height = 1, .planes = 1, .scale = 1, .blank = NAN};
    char card[CARD_BYTES + 1] = {0};
    for (int64_t at = offset; !has_key(card, "END"); at += CARD_BYTES) {
        if ((*cards_left)-- <= 0 || media_source_read(source, at, card, CARD_BYTES) != CARD_BYTES ||
            (at == offset && !has_key(card, "SIMPLE") && !has_key(card, "XTENSION")))
            return false;
        parse_card(hdu, card);
        hdu->data_offset = whole_blocks(at + CARD_BYTES);
    }
    const double bits = hdu->bitpix;
    hdu->is_rgb &= hdu->planes == 3 || hdu->planes == 4;
    return (bits == 8 || bits == 16 || fabs(bits) == 32 || fabs(bits) == 64) &&
           is_count(hdu->width) && is_count(hdu->height) && is_count(hdu->planes) &&
           is_count(hdu->heap) && isfinite(hdu->scale) && isfinite(hdu->zero);
}

static uint32_t pages_in(const Hdu *hdu) {
    if (!hdu->is_image || hdu->axes < 2 || data_bytes(hdu) == 0)
        return 0;
    return hdu->is_rgb ? 1 : (uint32_t)hdu->planes;
}

static bool read_plane(const MediaSource *source, const Hdu *hdu, uint32_t plane, Raster *raster,
                       size_t channel, GError **error) {
    const NumberKind integers = hdu->bitpix == 8 ? NUMBER_UNSIGNED : NUMBER_SIGNED;
    const Storage storage = {.kind = hdu->bitpix < 0 ? NUMBER_REAL : integers,
                             .size = (size_t)fabs(hdu->bitpix) / 8,
                             .swapped = G_BYTE_ORDER == G_LITTLE_ENDIAN,
                             .shape = KS_SHAPE(raster->width),
                             .strides = {1}};
    const int64_t row_bytes = (int64_t)(raster->width * storage.size);
    int64_t offset = hdu->data_offset + (int64_t)plane * raster->height * row_bytes;
    for (size_t y = raster->height; y-- > 0; offset += row_bytes) {
        g_autoptr(GBytes) bytes = media_source_slice(source, offset, row_bytes, error);
        g_autoptr(Array) row = bytes ? array_convert(bytes, &storage, KS_F64, error) : NULL;
        if (!row)
            return false;
        const double *stored = g_bytes_get_data(row->values, NULL);
        for (size_t x = 0; x < raster->width; x++) {
            const bool is_blank = hdu->bitpix > 0 && stored[x] == hdu->blank;
            const double value = is_blank ? NAN : hdu->zero + hdu->scale * stored[x];
            raster_put(raster, y * raster->width + x, channel, value);
        }
    }
    return true;
}

// Whether the numbers are plain unsigned integers. FITS has only signed ones of 16 bits, and shifts
// them by BZERO.
static bool is_unsigned(const Hdu *hdu) {
    return hdu->scale == 1 && isnan(hdu->blank) &&
           ((hdu->bitpix == 8 && hdu->zero == 0) || (hdu->bitpix == 16 && hdu->zero == -INT16_MIN));
}

static Raster *read_image(const MediaSource *source, const Hdu *hdu, uint32_t plane,
                          size_t max_pixels, GError **error) {
    const bool is_short = hdu->bitpix == 8 || hdu->bitpix == 16;
    const bool fits_float = hdu->scale == 1 && (hdu->bitpix == -32 ? hdu->zero == 0 : is_short);
    g_autoptr(Raster) raster = hdu->is_rgb && is_unsigned(hdu)
                                   ? raster_new(NUMBER_UNSIGNED, (unsigned)hdu->bitpix)
                                   : raster_new(NUMBER_REAL, fits_float ? 32 : 64);
    raster->colours = hdu->is_rgb ? 3 : 1;
    raster->has_alpha = hdu->is_rgb && hdu->planes == 4;
    if (!raster_allocate(raster, (size_t)hdu->width, (size_t)hdu->height, max_pixels, error))
        return NULL;
    for (uint32_t channel = 0; channel < raster_channels(raster); channel++)
        if (!read_plane(source, hdu, plane + channel, raster, channel, error))
            return NULL;
    return g_steal_pointer(&raster);
}

Raster *fits_read(MediaSource *source, uint32_t page, size_t max_pixels, GError **error) {
    Hdu hdu, chosen = {0};
    uint32_t pages = 0, plane = 0;
    int cards_left = MAX_CARDS;
    for (int64_t offset = 0; pages < INT32_MAX && read_header(source, offset, &cards_left, &hdu);) {
        if (page > pages) {
            chosen = hdu;
            plane = page - 1 - pages;
        }
        pages += pages_in(&hdu);
        offset =
            hdu.data_offset + whole_blocks((int64_t)fmin(data_bytes(&hdu), (double)source->size));
    }
    if (pages == 0) {
        (void)refusal(error, "it is a FITS file that is damaged, or has no plain image; if it is "
                             "compressed, unpack it with funpack");
        return NULL;
    }
    Raster *raster = check_page(page, pages, error)
                         ? read_image(source, &chosen, plane, max_pixels, error)
                         : NULL;
    if (raster)
        raster->pages = pages;
    return raster;
}
