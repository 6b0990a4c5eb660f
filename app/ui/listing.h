// A listing is a file of kernel source, coloured by its syntax and wrapped into rows for display.
#ifndef UI_LISTING_H
#define UI_LISTING_H

#include "ui/painter.h"

// A line, or a part of a line that is too long.
typedef struct {
    unsigned line; // From 1.
    unsigned start, length, indent;
    bool is_continued; // It is not the line's first row.
} ListingRow;

// All zeros is an empty listing. Other modules may read `rows`.
typedef struct {
    GHashTable *files; // Keeps the text alive, so that its address identifies it.
    const char *text;
    GStrv lines;
    GStrv classes; // For each byte of each line, a letter that says what kind of token it is in.
    unsigned line_count;
    unsigned columns;
    GArray *rows; // Of ListingRow.
} Listing;

// Shows one of a Source's `files`, which may be missing. It does nothing if that is shown already.
void listing_load(Listing *listing, GHashTable *files, const char *file);
void listing_wrap(Listing *listing, unsigned columns);
void listing_clear(Listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

// Returns the index of a line's first row, or the number of rows if there is no such line.
unsigned listing_row_of(const Listing *listing, unsigned line);

typedef struct {
    unsigned first, last;
} LineRange;

// Returns the lines of the function whose head is at `line`.
LineRange listing_function(const Listing *listing, unsigned line);

// Returns a flag for each line of `range` that the other listing's range lacks. Spaces and comments
// do not count. The caller frees the array.
bool *listing_differences(const Listing *listing, LineRange range, const Listing *other,
                          LineRange other_range);

// Draws a row, centred on `y`. `fade` takes it from its full colours, at 0, to the panel's, at 1.
void listing_draw_row(const Painter *painter, const Listing *listing, unsigned row, KsPoint at,
                      double size, double fade);

#endif
