// The gallery: a tile for every sim and every built-in tour.
#ifndef UI_GALLERY_H
#define UI_GALLERY_H

#include "render/overlay_texture.h"
#include "ui/view.h"

// Paints the sheet afresh, and leaves it empty if the gallery is shut. It keeps its pictures in
// `thumbnails`, which is NULL at first, and for the caller to free.
void gallery_draw(OverlayTexture *overlay, Painter painter, const View *view,
                  GHashTable **thumbnails);

// The tile of the sim on show, or the first tile if that sim is not built in.
size_t gallery_tile_of_sim(const View *view);

// False if there is no tile at that point of the window.
bool gallery_tile_at(const View *view, Point at, size_t *tile);

// The tile so many to the right and down, round the edges.
size_t gallery_tile_beside(const View *view, int right, int down);

// Returns the command that opens the chosen tile.
Command *gallery_command(const View *view);

#endif
