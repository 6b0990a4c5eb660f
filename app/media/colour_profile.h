// ICC profiles, which say what colours a picture's numbers stand for. Little CMS does the work.
#ifndef MEDIA_COLOUR_PROFILE_H
#define MEDIA_COLOUR_PROFILE_H

#include <stdint.h>

#include "base/error.h"

enum { MAX_PROFILE_BYTES = 1 << 24 };

typedef enum { PROFILE_NONE, PROFILE_GREY, PROFILE_RGB, PROFILE_CMYK } ProfileSpace;

// Returns the colour space that a profile is for. It is PROFILE_NONE if `profile` is NULL, damaged,
// too large, or for any other space.
ProfileSpace profile_space(GBytes *profile);

typedef struct ColourTransform ColourTransform;

// Returns the conversion from a profile's colours to sRGB, or NULL if the profile gives none.
ColourTransform *transform_to_srgb(GBytes *profile);
void transform_free(ColourTransform *transform);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ColourTransform, transform_free)

// Converts `count` pixels in place. Each has four words, and begins with its grey, its RGB or its
// CMYK. Afterwards it begins with sRGB, and the fourth word is as it was.
void transform_apply(ColourTransform *transform, uint16_t *pixels, uint32_t count);

#endif
