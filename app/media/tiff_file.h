// Opens a TIFF for libtiff on a media source, and keeps libtiff's messages off standard error.
#ifndef MEDIA_TIFF_FILE_H
#define MEDIA_TIFF_FILE_H

#include <tiffio.h>

#include "media/media_source.h"

typedef struct {
    TIFF *tiff;
    const MediaSource *source;
    uint64_t position;
    char *reason;             // libtiff's latest error, or NULL.
    bool is_cut_short;        // The list of pages ends in damage.
    bool has_guessed;         // A codec has met damage, and has gone on.
    bool lacks_extra_samples; // The directory has channels that its tags do not account for.
} TiffFile;

// Opens the file at its first directory. A pipe must have been buffered.
TiffFile *tiff_file_open(const MediaSource *source, GError **error);
void tiff_file_free(TiffFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiffFile, tiff_file_free)

// Sets the refusal for a call of libtiff that has failed, and returns false.
bool tiff_file_refuse(const TiffFile *file, GError **error);

// Goes to a page, counted from 1, and sets `pages` to their number. Thumbnails, masks and the
// smaller levels of a pyramid are not pages.
bool tiff_file_select_page(TiffFile *file, uint32_t page, uint32_t *pages, GError **error);

// Returns a tag of 16 bits, or its default, or else 0.
uint16_t tiff_file_short(const TiffFile *file, uint32_t tag);

#endif
