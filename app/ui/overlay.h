// What is laid over the picture: the sim's labels, notices and the prompt, problems and captions.
// Each call paints its sheet afresh, and leaves it empty if there is nothing to show.
#ifndef UI_OVERLAY_H
#define UI_OVERLAY_H

#include "render/overlay_texture.h"
#include "ui/view.h"

void overlay_labels(OverlayTexture *overlay, Painter painter, const View *view,
                    const GArray *labels);
void overlay_notice(OverlayTexture *overlay, Painter painter, const View *view);
void overlay_problem(OverlayTexture *overlay, Painter painter, const View *view);
void overlay_caption(OverlayTexture *overlay, Painter painter, const View *view);
void overlay_recording(OverlayTexture *overlay, Painter painter,
                       const View *view); // A sign that it is going on.

#endif
