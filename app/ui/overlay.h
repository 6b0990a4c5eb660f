// What is laid over the picture: the sim's labels, notices and the prompt, problems and captions.
// Each call paints its sheet afresh, and leaves it empty if there is nothing to show.
#ifndef UI_OVERLAY_H
#define UI_OVERLAY_H

#include "render/sheet.h"
#include "ui/view.h"

void overlay_labels(Sheet *sheet, Pen pen, const View *view, const GArray *labels);
void overlay_notice(Sheet *sheet, Pen pen, const View *view);
void overlay_problem(Sheet *sheet, Pen pen, const View *view);
void overlay_caption(Sheet *sheet, Pen pen, const View *view);
void overlay_recording(Sheet *sheet, Pen pen, const View *view); // A sign that it is going on.

#endif
