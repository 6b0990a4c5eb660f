// Reads and writes stills, which are whole pictures in memory, on the caller's thread.
// docs/video.md has the rules.
#ifndef MEDIA_STILL_H
#define MEDIA_STILL_H

#include <stdint.h>

#include "base/error.h"

typedef enum {
    STILL_GREY8,
    STILL_GREY16,
    STILL_RGB,
    STILL_RGBA,
    STILL_RGB16,
    STILL_RGBA16,
    STILL_LAYOUTS
} StillLayout;

// A grey stands for the value offset + scale * grey, in the file's own units.
typedef struct {
    double offset, scale;
} StillUnits;

typedef struct {
    uint32_t width, height;
    StillLayout layout;
    void *pixels;    // Row by row, with no padding. 16-bit values are in the machine's byte order.
    bool is_damaged; // The decoder had to guess a part of the picture.
    GBytes *profile; // The ICC profile, for grey or RGB, or NULL.

    // Only a still that was read has these.
    StillUnits units; // Of STILL_AS_COUNTS.
    uint32_t pages;   // In the whole file.
    GBytes *contents; // What a pipe of several pages sent, to read the others from. Or NULL.
    char *warning;    // What of the file was left out or changed, or NULL.
} Still;

// The form in which still_read() returns a picture.
typedef enum {
    STILL_AS_GREY,      // STILL_GREY16 if the file has more than 8 bits, and otherwise STILL_GREY8.
    STILL_AS_COUNTS,    // STILL_GREY16, with the file's own values if they fit. See `units`.
    STILL_AS_RGBA,      // Alpha is kept, and the colours are not multiplied by it.
    STILL_AS_DEEP_RGBA, // The same, but STILL_RGBA16 if the file has more than 8 bits.
} StillReadMode;

// still.c: the picture in memory.

size_t still_pixel_bytes(StillLayout layout);
bool still_is_deep(StillLayout layout); // Whether its channels have 16 bits.

// Returns the layout that `mode` gives a file. A deep file has more than 8 bits.
StillLayout still_layout_for(StillReadMode mode, bool is_deep);

// Returns a still of one page, whose pixels are yet to be set.
Still *still_new(uint32_t width, uint32_t height, StillLayout layout, GError **error);
void still_free(Still *still);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Still, still_free)

// Adds a clause to the still's warning.
void still_warn(Still *still, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Takes a reference to `profile`, if it is a sound one for grey or RGB. It may be NULL.
void still_keep_profile(Still *still, GBytes *profile);

// still_read.c

// Reads a picture, or the first frame of a video, into a new still, and turns it upright. Refuses
// more than `max_pixels`. A refusal leaves it to the caller to name the file.
Still *still_read(const char *path, StillReadMode mode, size_t max_pixels, GError **error);

// Reads a picture as still_read() does, from a file's contents in memory.
Still *still_read_bytes(GBytes *bytes, StillReadMode mode, size_t max_pixels, GError **error);

// Reads a page, counted from 1, from `contents`, or from the file at `path` if `contents` is NULL.
Still *still_read_page(const char *path, GBytes *contents, uint32_t page, StillReadMode mode,
                       size_t max_pixels, GError **error);

// still_write.c

// Writes a still atomically, in the format that the path's extension names. PNG, TIFF and colour
// JPEG get its profile.
bool still_write(const char *path, const Still *still, GError **error);

// Writes a STILL_RGBA or STILL_RGBA16 picture in the smallest layout that loses nothing. If the
// format cannot hold that layout, it prints a warning, rounds to 8 bits, blends transparency onto
// white, or turns colour into grey. If it cannot hold the profile, the colours are converted to
// sRGB.
bool still_write_to_fit(const char *path, const Still *still, GError **error);

#endif
