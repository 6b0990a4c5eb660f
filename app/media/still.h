// Whole pictures in memory, read and written on the caller's thread. docs/video.md has the rules.
#ifndef MEDIA_STILL_H
#define MEDIA_STILL_H

#include <stdint.h>

#include "base/error.h"

typedef enum { STILL_GREY8, STILL_GREY16, STILL_RGB, STILL_RGBA } StillLayout;

typedef struct {
    uint32_t width, height;
    StillLayout layout;
    void *pixels;    // Row by row, with no padding. 16-bit values are in the machine's byte order.
    bool is_damaged; // The decoder had to guess a part of it.
} Still;

size_t still_pixel_bytes(StillLayout layout);

void still_free(Still *still);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Still, still_free)

typedef enum {
    STILL_AS_GREY,   // STILL_GREY16 if the file has more than 8 bits, and otherwise STILL_GREY8.
    STILL_AS_COUNTS, // STILL_GREY16 in the file's own units, such as 0 to 255 or 0 to 4,095.
    STILL_AS_RGBA,   // Alpha is kept, and the colours are not multiplied by it.
} StillReading;

// Upright. A video gives its first frame. A refusal leaves the file's name to the caller.
Still *still_read(const char *path, StillReading reading, size_t max_pixels, GError **error);
Still *still_read_bytes(GBytes *bytes, StillReading reading, size_t max_pixels, GError **error);

// In the format that the extension names, whole or not at all.
bool still_write(const char *path, const Still *still, GError **error);

// Writes STILL_RGBA in the plainest layout that holds all of it. What the format cannot hold is
// given up, with a complaint: transparency for a white ground, and colour for luma.
bool still_write_to_fit(const char *path, const Still *still, GError **error);

// Refuses what still_write would, such as a format that cannot hold the layout. Changes nothing.
bool still_check_output(const char *path, StillLayout layout, GError **error);

#endif
