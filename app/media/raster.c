#include "media/raster.h"

#include "base/text.h"

Raster *raster_new(NumberKind kind, unsigned bits) {
    Raster *raster = g_new(Raster, 1);
    *raster = (Raster){.colours = 1, .pages = 1, .opaque = 1};
    if (kind == NUMBER_SIGNED || kind == NUMBER_UNSIGNED)
        raster->opaque = exp2(bits - (kind == NUMBER_SIGNED)) - 1;
    if (kind == NUMBER_BOOL || (kind == NUMBER_UNSIGNED && bits <= 16)) {
        raster->type = bits <= 8 ? KS_U8 : KS_U16;
        raster->white = raster->opaque;
    } else { // A float holds integers of up to 24 bits exactly.
        raster->type = bits <= (kind == NUMBER_REAL ? 32 : 24) ? KS_F32 : KS_F64;
    }
    return raster;
}

void raster_free(Raster *raster) {
    g_free(raster->samples);
    g_bytes_unref(raster->profile);
    g_free(raster->warning);
    g_free(raster);
}

bool refuse_pixel_count(double pixels, double limit, GError **error) {
    return refusal(error, "it has %s pixels, over the limit of %s; scale it down",
                   format_rounded(pixels).text, format_rounded(limit).text);
}

bool raster_allocate(Raster *raster, size_t width, size_t height, size_t max_pixels,
                     GError **error) {
    const double pixels = (double)width * (double)height;
    if (pixels == 0)
        return refusal(error, "its picture has no pixels");
    if (pixels > (double)max_pixels)
        return refuse_pixel_count(pixels, (double)max_pixels, error);
    const size_t pixel_bytes = raster_channels(raster) * type_size(raster->type);
    if (!check_array_memory(pixels * (double)pixel_bytes, error))
        return false;
    raster->width = (uint32_t)width;
    raster->height = (uint32_t)height;
    raster->samples = g_try_malloc0_n(width * height, pixel_bytes);
    return raster->samples || failure(error, "there is not enough memory for it");
}

bool check_page(uint32_t page, uint32_t pages, GError **error) {
    return page <= pages || refusal(error, "it has %u page%s, so there is no page %u", pages,
                                    pages == 1 ? "" : "s", page);
}
