// The overlays that are laid over the picture. Each function draws into `overlay`, or empties that
// if there is nothing to show.
#ifndef UI_OVERLAY_H
#define UI_OVERLAY_H

#include "render/overlay_texture.h"
#include "ui/view.h"

// Draws the sim's labels, an array of Label. Those that would overlap or stick out are left out.
void overlay_labels(OverlayTexture *overlay, Painter painter, const View *view,
                    const GArray *labels);

// Draws the prompt if it is open, and otherwise the latest notice and the reason for any halt.
void overlay_notice(OverlayTexture *overlay, Painter painter, const View *view);

// Draws the problem with the user's kernels, such as a build error or a fault.
void overlay_problem(OverlayTexture *overlay, Painter painter, const View *view);

// Draws the caption below the picture, with a bar that shows the progress through a tour.
void overlay_caption(OverlayTexture *overlay, Painter painter, const View *view);

// Draws a red dot and the time recorded so far, during a recording.
void overlay_recording(OverlayTexture *overlay, Painter painter, const View *view);

#endif
