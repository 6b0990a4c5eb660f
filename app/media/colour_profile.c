#include "media/colour_profile.h"

#include <lcms2.h>

static cmsHPROFILE open_profile(GBytes *profile) {
    size_t size = 0;
    const void *bytes = profile ? g_bytes_get_data(profile, &size) : NULL;
    return size > 0 && size <= MAX_PROFILE_BYTES ? cmsOpenProfileFromMem(bytes, (uint32_t)size)
                                                 : NULL;
}

ProfileSpace profile_space(GBytes *profile) {
    cmsHPROFILE opened = open_profile(profile);
    if (!opened)
        return PROFILE_NONE;
    const cmsColorSpaceSignature space = cmsGetColorSpace(opened);
    cmsCloseProfile(opened);
    return space == cmsSigGrayData   ? PROFILE_GREY
           : space == cmsSigRgbData  ? PROFILE_RGB
           : space == cmsSigCmykData ? PROFILE_CMYK
                                     : PROFILE_NONE;
}

ColourTransform *transform_to_srgb(GBytes *profile) {
    static const uint32_t formats[] = {[PROFILE_GREY] = TYPE_GRAY_16 | EXTRA_SH(3),
                                       [PROFILE_RGB] = TYPE_RGBA_16,
                                       [PROFILE_CMYK] = TYPE_CMYK_16};
    const ProfileSpace space = profile_space(profile);
    if (space == PROFILE_NONE)
        return NULL;
    cmsHPROFILE from = open_profile(profile), to = cmsCreate_sRGBProfile();
    // Optimising would sample the curves into a coarse table. Profiles for CMYK are tables anyway.
    cmsHTRANSFORM transform =
        cmsCreateTransform(from, formats[space], to, TYPE_RGBA_16, INTENT_PERCEPTUAL,
                           space == PROFILE_CMYK ? 0 : cmsFLAGS_NOOPTIMIZE);
    cmsCloseProfile(from);
    cmsCloseProfile(to);
    return transform;
}

void transform_free(ColourTransform *transform) {
    cmsDeleteTransform(transform);
}

void transform_apply(ColourTransform *transform, uint16_t *pixels, uint32_t count) {
    cmsDoTransform(transform, pixels, pixels, count);
}
