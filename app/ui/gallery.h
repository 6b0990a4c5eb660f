// The gallery: a grid with a tile for each built-in sim, lesson and tour.
#ifndef UI_GALLERY_H
#define UI_GALLERY_H

#include "render/overlay_texture.h"
#include "ui/view.h"

// Draws the gallery into `overlay`, or empties that if the gallery is closed. `*thumbnails` caches
// the pictures. It starts as NULL, and the caller frees it.
void gallery_draw(OverlayTexture *overlay, Painter painter, const View *view,
                  GHashTable **thumbnails);

// Returns the current sim's tile, or the first tile if that sim is not built in.
size_t gallery_tile_of_sim(const View *view);

// Finds the tile at a point of the window. Returns false, and leaves `*tile`, if there is none.
bool gallery_tile_at(const View *view, Point at, size_t *tile);

// Returns the tile `right` columns and `down` rows from the selected one, wrapping at the edges.
size_t gallery_tile_beside(const View *view, int right, int down);

// Returns the command that opens the selected tile, for the caller to free.
Command *gallery_command(const View *view);

#endif
