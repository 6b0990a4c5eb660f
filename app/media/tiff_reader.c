// Gives a TIFF's samples their meaning: which is alpha, and how the others make a colour.
#include "media/tiff_reader.h"

#include "media/colour_profile.h"
#include "media/sample_depth.h"
#include "media/tiff_samples.h"

enum { INKS = 4 };

typedef struct {
    unsigned index; // Among a pixel's samples, or 0 if there is no alpha.
    bool is_premultiplied;
} Alpha;

static Alpha find_alpha(const TiffFile *file, unsigned colours) {
    const unsigned samples = tiff_file_short(file, TIFFTAG_SAMPLESPERPIXEL);
    if (file->lacks_extra_samples && samples == colours + 1) // As FFmpeg writes alpha.
        return (Alpha){colours};
    uint16_t count = 0;
    const uint16_t *kinds = NULL;
    TIFFGetFieldDefaulted(file->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (unsigned i = 0; count + colours <= samples && i < count; i++)
        if (kinds[i] == EXTRASAMPLE_ASSOCALPHA || kinds[i] == EXTRASAMPLE_UNASSALPHA)
            return (Alpha){samples - count + i, kinds[i] == EXTRASAMPLE_ASSOCALPHA};
    return (Alpha){0};
}

static void divide_by_alpha(Raster *raster) {
    for (size_t pixel = 0; pixel < raster_pixels(raster); pixel++) {
        const double alpha = raster_get(raster, pixel, raster->colours) / raster->opaque;
        for (size_t channel = 0; alpha > 0 && channel < raster->colours; channel++) {
            const double value = raster_get(raster, pixel, channel) / alpha;
            raster_put(raster, pixel, channel,
                       raster->white > 0 ? fmin(value, raster->white) : value);
        }
    }
}

static void invert(Raster *raster) {
    raster->min_is_white = raster->white == 0;
    for (size_t pixel = 0; raster->white > 0 && pixel < raster_pixels(raster); pixel++)
        raster_put(raster, pixel, 0, raster->white - raster_get(raster, pixel, 0));
}

// Returns an RGB raster with the size and the alpha of `from`.
static Raster *rgb_raster_like(const Raster *from, unsigned bits, GError **error) {
    g_autoptr(Raster) rgb = raster_new(NUMBER_UNSIGNED, bits);
    rgb->colours = 3;
    rgb->has_alpha = from->has_alpha;
    if (!raster_allocate(rgb, from->width, from->height, SIZE_MAX, error))
        return NULL;
    for (size_t pixel = 0; from->has_alpha && pixel < raster_pixels(from); pixel++)
        raster_put(rgb, pixel, 3,
                   raster_get(from, pixel, from->colours) * rgb->opaque / from->opaque);
    return g_steal_pointer(&rgb);
}

// A palette has 16 bits, which programs fill from 8 by a factor of 257, 256 or 1. Returns that
// factor, or 0 if the palette uses all of its bits.
static unsigned palette_factor(uint16_t *const palette[3], size_t entries) {
    static const unsigned factors[] = {BYTE_TO_WORD, 256, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        bool fits = true;
        for (size_t at = 0; fits && at < 3 * entries; at++) {
            const unsigned value = palette[at % 3][at / 3];
            fits = value % factors[i] == 0 && value / factors[i] <= UINT8_MAX;
        }
        if (fits)
            return factors[i];
    }
    return 0;
}

static Raster *apply_palette(const TiffFile *file, const Raster *indices, GError **error) {
    uint16_t *palette[3];
    if (!TIFFGetField(file->tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2])) {
        (void)tiff_file_refuse(file, error);
        return NULL;
    }
    const unsigned factor = palette_factor(palette, (size_t)indices->white + 1);
    Raster *rgb = rgb_raster_like(indices, factor > 0 ? 8 : 16, error);
    for (size_t pixel = 0; rgb && pixel < raster_pixels(rgb); pixel++)
        for (size_t channel = 0; channel < 3; channel++)
            raster_put(rgb, pixel, channel,
                       (double)palette[channel][(size_t)raster_get(indices, pixel, 0)] /
                           MAX(factor, 1));
    return rgb;
}

// Converts CMYK to sRGB. Without a profile, each ink is taken to absorb exactly its share of light.
static Raster *mix_inks(const Raster *inks, GError **error) {
    g_autoptr(ColourTransform) transform =
        profile_space(inks->profile) == PROFILE_CMYK ? transform_to_srgb(inks->profile) : NULL;
    Raster *rgb = rgb_raster_like(inks, inks->type == KS_U8 ? 8 : 16, error);
    for (size_t pixel = 0; rgb && pixel < raster_pixels(rgb); pixel++) {
        uint16_t words[INKS];
        for (size_t ink = 0; ink < INKS; ink++)
            sample_put(KS_U16, words, ink, raster_get(inks, pixel, ink) * UINT16_MAX / inks->white);
        const double unblackened = 1 - (double)words[INKS - 1] / UINT16_MAX;
        if (transform)
            transform_apply(transform, words, 1);
        for (size_t channel = 0; channel < 3; channel++) {
            const double light =
                transform ? words[channel] : (UINT16_MAX - words[channel]) * unblackened;
            raster_put(rgb, pixel, channel, light * rgb->white / UINT16_MAX);
        }
    }
    return rgb;
}

static GBytes *profile_of(const TiffFile *file) {
    uint32_t size = 0;
    const void *bytes = NULL;
    return TIFFGetField(file->tiff, TIFFTAG_ICCPROFILE, &size, &bytes) ? g_bytes_new(bytes, size)
                                                                       : NULL;
}

// Reads a page whose pixels are greys, RGB, indices into a palette, or inks.
static Raster *read_colours(TiffFile *file, uint16_t photometric, unsigned colours,
                            size_t max_pixels, GError **error) {
    const unsigned samples = tiff_file_short(file, TIFFTAG_SAMPLESPERPIXEL);
    const bool is_cmyk = photometric == PHOTOMETRIC_SEPARATED;
    if (samples < colours || (is_cmyk && tiff_file_short(file, TIFFTAG_INKSET) != INKSET_CMYK)) {
        (void)refusal(error, "its channels are not those of grey, RGB or CMYK; convert it to RGB");
        return NULL;
    }
    const Alpha alpha = find_alpha(file, colours);
    g_autoptr(Raster) raster = tiff_read_samples(file, colours, alpha.index, max_pixels, error);
    if (!raster)
        return NULL;
    raster->profile = profile_of(file);
    if (alpha.is_premultiplied && photometric != PHOTOMETRIC_PALETTE)
        divide_by_alpha(raster);
    if (photometric == PHOTOMETRIC_MINISWHITE)
        invert(raster);
    if (samples > raster_channels(raster))
        raster->warning =
            g_strdup_printf("it has %u channels, of which %zu %s used", samples,
                            raster_channels(raster), raster_channels(raster) == 1 ? "is" : "are");
    if (photometric != PHOTOMETRIC_PALETTE && !is_cmyk)
        return g_steal_pointer(&raster);
    if (raster->white == 0) {
        (void)refusal(error,
                      "its inks or palette indices are not of 1 to 16 unsigned bits; convert "
                      "it to RGB");
        return NULL;
    }
    Raster *rgb = is_cmyk ? mix_inks(raster, error) : apply_palette(file, raster, error);
    if (rgb) {
        rgb->warning = g_steal_pointer(&raster->warning);
        rgb->profile = is_cmyk ? NULL : g_steal_pointer(&raster->profile);
    }
    return rgb;
}

static Raster *read_page(TiffFile *file, size_t max_pixels, GError **error) {
    uint16_t photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(file->tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE:
        return read_colours(file, photometric, 1, max_pixels, error);
    case PHOTOMETRIC_RGB:
        return read_colours(file, photometric, 3, max_pixels, error);
    case PHOTOMETRIC_SEPARATED:
        return read_colours(file, photometric, INKS, max_pixels, error);
    default:
        break;
    }
    Raster *raster = tiff_read_as_rgb(file, max_pixels, error);
    if (raster && photometric == PHOTOMETRIC_YCBCR)
        raster->profile = profile_of(file);
    return raster;
}

Raster *tiff_read(MediaSource *source, uint32_t page, size_t max_pixels, GError **error) {
    g_autoptr(TiffFile) file = tiff_file_open(source, error);
    uint32_t pages = 0;
    if (!file || !tiff_file_select_page(file, page, &pages, error))
        return NULL;
    Raster *raster = read_page(file, max_pixels, error);
    if (raster) {
        raster->pages = pages;
        raster->is_damaged = file->has_guessed || file->reason;
    }
    if (raster && file->is_cut_short) {
        g_free(raster->warning);
        raster->warning = g_strdup_printf("it is damaged or cut short after page %u", pages);
    }
    return raster;
}
