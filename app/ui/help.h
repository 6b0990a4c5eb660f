// The two overlays that explain the program. Each function draws into `overlay`, or empties that if
// the view does not have it open.
#ifndef UI_HELP_H
#define UI_HELP_H

#include "render/overlay_texture.h"
#include "ui/view.h"

// Draws the list of keys and mouse actions, over the whole window.
void help_draw_keys(OverlayTexture *overlay, Painter painter, const View *view);

// Draws the card that says what the sim shows, and what to try.
void help_draw_about(OverlayTexture *overlay, Painter painter, const View *view);

#endif
