// The types of the values that the host makes and a sim passes on to its kernels. This file is
// compiled both as host code and as kernel code, so the two agree on each struct's layout.
#ifndef KERNELSCOPE_ARGUMENTS_H
#define KERNELSCOPE_ARGUMENTS_H

#ifndef KS_KERNEL_BUILD
#include <stdint.h>
#endif

enum { KS_PHILOX_ROUNDS = 10 };

// The key to one stream of random numbers, for the Philox generator of kernels/random.h. A sim gets
// one from ks_random_key().
typedef struct {
    // The key of each round. The host derives these from the seed, so that no thread has to.
    uint32_t round_key[KS_PHILOX_ROUNDS][2];
    uint32_t step;   // The low 32 bits of the step's number.
    uint32_t stream; // Its low byte is zero, so that the kernel can count its draws there.
} KsRandom;

// The visible part of an image layer, which a kernel fills with one byte for each texel (a pixel of
// the layer's texture). Texel (x, y) is canvas[first + y * width + x]. It covers a square of
// `stride` by `stride` cells of the image, whose top left cell is (left + x * stride, top + y *
// stride). The square is cut off where the image ends.
typedef struct {
    uint32_t width, height;
    uint32_t left, top;
    uint32_t stride;
    uint32_t first;
} KsTexels;

// A colour: one byte each of red, green, blue and opacity, from the lowest byte up. A layer in
// colour has one KsColour for each texel, and its `first` counts KsColours instead of bytes.
typedef uint32_t KsColour;

#define KS_RGBA(red, green, blue, opacity) \
    ((KsColour)(red) | (KsColour)(green) << 8 | (KsColour)(blue) << 16 | (KsColour)(opacity) << 24)

// A 2D shape. With a thickness it is a line with round ends, or a dot if the ends coincide. With a
// thickness of 0 it is a filled rectangle, and the two points are opposite corners.
typedef struct {
    float from_x, from_y, to_x, to_y;
    float thickness; // On screen, in thousandths of the picture's height. 0 for a rectangle.
    KsColour colour;
} KsMark;

// A rectangle of pixels, given by its top left corner and its size. A width of 0 means "no box".
typedef struct {
    int32_t x, y, width, height;
} KsBox;

// A glowing point in a 3D view, or a vertex of a line there. A point's colour is the total light
// that it emits, and a total of a few units lights up a picture. A line's colour is its brightness,
// where 1 is bright.
typedef struct {
    float x, y, z;
    float size; // Its radius on screen, in thousandths of the picture's height.
    float red, green, blue;
} KsVertex;

// A box of work items (threads), which the `cpu` backend hands to the wrapper around a kernel.
typedef struct {
    uint32_t first[3], end[3]; // Along each axis, the first item and the one after the last.
    uint32_t group[3];         // The size of a work group (a block).
    uint32_t groups[3];        // The number of work groups in the whole launch.
} KsItems;

#endif
