// The inspector's picture: one heat map, or three in a comparison, with the numbers on them.
#ifndef DEBUG_INSPECTOR_DRAW_H
#define DEBUG_INSPECTOR_DRAW_H

#include "debug/inspector.h"
#include "debug/reference_run.h"

// Fills in the frame's picture. `reference` is the other side of a comparison, or NULL.
bool inspector_draw(Inspector *inspector, Engine *engine, const ReferenceRun *reference,
                    Frame *frame, GError **error);

// Replaces the report's settings, observables and plots with the inspector's, as last drawn.
void inspector_report(const Inspector *inspector, Report *report);

#endif
