// The colour map for speed, mass and density.
#ifndef NBODY_COLOUR_MAP_H
#define NBODY_COLOUR_MAP_H

typedef struct {
    float red, green, blue;
} Rgb;

// Maps 0 to 1 onto blue, rose and gold. Lightness rises all the way, for colour-blind viewers.
static inline Rgb colour_map(float value) {
    const float low = clamp(2 * value, 0.0F, 1.0F);
    const float high = clamp(2 * value - 1, 0.0F, 1.0F);
    const Rgb rgb = {0.15F + 0.85F * low + 0.4F * high, 0.35F + 0.7F * high,
                     1.3F - 0.65F * low - 0.3F * high};
    return rgb;
}

#endif
