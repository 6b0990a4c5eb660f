#include "media/still.h"

#include "media/colour_profile.h"

size_t still_pixel_bytes(StillLayout layout) {
    static const size_t bytes[] = {[STILL_GREY8] = 1, [STILL_GREY16] = 2, [STILL_RGB] = 3,
                                   [STILL_RGBA] = 4,  [STILL_RGB16] = 6,  [STILL_RGBA16] = 8};
    return bytes[layout];
}

bool still_is_deep(StillLayout layout) {
    return layout == STILL_GREY16 || layout == STILL_RGB16 || layout == STILL_RGBA16;
}

StillLayout still_layout_for(StillReadMode mode, bool is_deep) {
    if (mode == STILL_AS_RGBA || mode == STILL_AS_DEEP_RGBA)
        return is_deep && mode == STILL_AS_DEEP_RGBA ? STILL_RGBA16 : STILL_RGBA;
    return is_deep ? STILL_GREY16 : STILL_GREY8;
}

Still *still_new(uint32_t width, uint32_t height, StillLayout layout, GError **error) {
    const Still still = {
        width,           height,
        layout,          g_try_malloc_n((size_t)width * height, still_pixel_bytes(layout)),
        .units = {0, 1}, .pages = 1};
    return still.pixels || failure(error, "there is not enough memory for it")
               ? g_memdup2(&still, sizeof still)
               : NULL;
}

void still_free(Still *still) {
    g_free(still->pixels);
    g_bytes_unref(still->profile);
    g_bytes_unref(still->contents);
    g_free(still->warning);
    g_free(still);
}

void still_warn(Still *still, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *added = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *before = still->warning;
    still->warning = before ? g_strconcat(before, "; ", added, NULL) : g_steal_pointer(&added);
}

void still_keep_profile(Still *still, GBytes *profile) {
    const ProfileSpace space = profile_space(profile);
    if (space == PROFILE_GREY || space == PROFILE_RGB)
        still->profile = g_bytes_ref(profile);
}
