// Reads and writes stills, which are whole pictures in memory, on the caller's thread.
// docs/video.md has the rules.
#ifndef MEDIA_STILL_H
#define MEDIA_STILL_H

#include <stdint.h>

#include "base/error.h"

typedef enum { STILL_GREY8, STILL_GREY16, STILL_RGB, STILL_RGBA } StillLayout;

typedef struct {
    uint32_t width, height;
    StillLayout layout;
    void *pixels;    // Row by row, with no padding. 16-bit values are in the machine's byte order.
    bool is_damaged; // The decoder had to guess a part of the picture.
} Still;

size_t still_pixel_bytes(StillLayout layout);

void still_free(Still *still);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Still, still_free)

// The form in which still_read() returns a picture.
typedef enum {
    STILL_AS_GREY,   // STILL_GREY16 if the file has more than 8 bits, and otherwise STILL_GREY8.
    STILL_AS_COUNTS, // STILL_GREY16 in the file's own units, such as 0 to 255 or 0 to 4,095.
    STILL_AS_RGBA,   // Alpha is kept, and the colours are not multiplied by it.
} StillReadMode;

// Reads a picture, or the first frame of a video, into a new still, and turns it upright. Refuses
// more than `max_pixels`. A refusal leaves it to the caller to name the file.
Still *still_read(const char *path, StillReadMode mode, size_t max_pixels, GError **error);

// Reads a picture as still_read() does, from a file's contents in memory.
Still *still_read_bytes(GBytes *bytes, StillReadMode mode, size_t max_pixels, GError **error);

// Writes a still atomically, in the format that the path's extension names.
bool still_write(const char *path, const Still *still, GError **error);

// Writes a STILL_RGBA picture in the smallest layout that loses nothing. If the format cannot hold
// that layout, it prints a warning, blends transparency onto white, and if need be turns colour
// into grey.
bool still_write_to_fit(const char *path, const Still *still, GError **error);

#endif
