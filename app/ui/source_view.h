// Draws the source panel: the running kernel, with the lines that differ from the rung before, and
// a table of both rungs' times and counts.
#ifndef UI_SOURCE_VIEW_H
#define UI_SOURCE_VIEW_H

#include "ui/listing.h"
#include "ui/view.h"

// `listings` are kept from call to call, for this rung and the one before.
void source_view_draw(const Painter *painter, KsRect box, const View *view, Listing listings[2]);

#endif
