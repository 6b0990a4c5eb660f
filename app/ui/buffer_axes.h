// The overlays for a view of a buffer. Each function draws into `overlay`, or empties that if there
// is nothing to show.
#ifndef UI_BUFFER_AXES_H
#define UI_BUFFER_AXES_H

#include "render/overlay_texture.h"
#include "render/picture.h"
#include "ui/view.h"

// Draws the cells' borders and numbers, or the bars.
void buffer_cells_draw(OverlayTexture *overlay, Painter painter, const View *view,
                       const Picture *picture);

// The margins have the title, the indices of the rows and of the columns, and the colour key. Each
// is an overlay of its own, so that little is redrawn when the range of values moves.
typedef enum { MARGIN_TOP, MARGIN_BOTTOM, MARGIN_LEFT, MARGIN_RIGHT, MARGINS } Margin;
void buffer_margin_draw(OverlayTexture *overlay, Painter painter, const View *view,
                        const Picture *picture, Margin margin);

#endif
