// What the window explains: the keys, and a card on the sim. Each call paints its sheet afresh, and
// leaves it empty if there is nothing to show.
#ifndef UI_HELP_H
#define UI_HELP_H

#include "render/overlay_texture.h"
#include "ui/view.h"

void help_draw_keys(OverlayTexture *overlay, Painter painter, const View *view);
void help_draw_card(OverlayTexture *overlay, Painter painter, const View *view);

#endif
