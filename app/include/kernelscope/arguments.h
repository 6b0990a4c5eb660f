// Values that the host makes and a sim hands on to its kernels. Both sides compile this file.
#ifndef KERNELSCOPE_ARGUMENTS_H
#define KERNELSCOPE_ARGUMENTS_H

#ifndef KS_KERNEL_BUILD
#include <stdint.h>
#endif

enum { KS_PHILOX_ROUNDS = 10 };

// Names one supply of random numbers. See ks_random_key() and kernels/random.h.
typedef struct {
    uint32_t round_key[KS_PHILOX_ROUNDS][2]; // From the seed. The host spares each thread the sums.
    uint32_t step;
    uint32_t stream; // Its low byte is zero, and is the kernel's to count draws in.
} KsRandom;

// The visible part of an image layer, which a kernel fills with a byte for each texel. Texel (x, y)
// is canvas[first + y * width + x]. It stands for the square of `stride` cells a side whose top
// left cell is (left + x * stride, top + y * stride), cut off where the image ends.
typedef struct {
    uint32_t width, height;
    uint32_t left, top;
    uint32_t stride;
    uint32_t first;
} KsTexels;

// A byte each of red, green, blue and opacity, from the lowest. A layer in colour has one for each
// texel, and its `first` counts in these.
typedef uint32_t KsColour;

#define KS_RGBA(red, green, blue, opacity) \
    ((KsColour)(red) | (KsColour)(green) << 8 | (KsColour)(blue) << 16 | (KsColour)(opacity) << 24)

// A line with round ends, which is a dot if they coincide. Or a filled rectangle, by its corners.
typedef struct {
    float from_x, from_y, to_x, to_y;
    float thickness; // On screen, in thousandths of the picture's height. 0 for a rectangle.
    KsColour colour;
} KsMark;

// A rectangle of pixels, by its top left corner and its size. One without a width is no box.
typedef struct {
    int32_t x, y, width, height;
} KsBox;

// A glowing point, or a corner of a line. A point's colour is all of its light, and a few units of
// that light up a picture. A line's is its brightness, where 1 is strong.
typedef struct {
    float x, y, z;
    float size; // Its radius on screen, in thousandths of the picture's height.
    float red, green, blue;
} KsVertex;

// A run of work items, as the `cpu` backend hands it to the wrapper around a kernel.
typedef struct {
    uint32_t first[3], end[3];
    uint32_t group[3];
    uint32_t groups[3];
} KsItems;

#endif
