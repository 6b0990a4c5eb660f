// Asks a running sim for what the window shows: its picture, and the report for the panel.
#ifndef CORE_DRAWING_H
#define CORE_DRAWING_H

#include "core/engine.h"

// Calls the sim's `draw`, and so fills in the frame's picture for the frame's viewport.
bool engine_draw(Engine *engine, Frame *frame, GError **error);

// As engine_draw(), but calls `draw` in place of the sim's own. The inspector draws this way.
bool engine_draw_with(Engine *engine, Frame *frame, void (*draw)(KsRun *, void *), void *data,
                      GError **error);

// Returns a new report, with the plots that the sim's `plot` adds. The caller unrefs it.
Report *engine_report(Engine *engine);

#endif
