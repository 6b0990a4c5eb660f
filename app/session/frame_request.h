// The window's request for a picture: when to answer it, and whether the picture must be drawn
// again.
#ifndef SESSION_FRAME_REQUEST_H
#define SESSION_FRAME_REQUEST_H

#include "core/controls.h"
#include "debug/debugger.h"

typedef struct {
    Frame *frame;                     // The one that waits to be filled, or NULL.
    double time;                      // When it came.
    bool has_stepped;                 // Since the last picture of a whole step.
    Viewport drawn;                   // That of the last picture,
    const Device *drawn_for_download; // and its Frame.download_from.
} FrameRequest;

// Whether the engine is between steps, at one that the sim wants shown.
bool is_at_picture(const Engine *engine);

// Whether the frame should go back now. While the sim `is_stepping`, it waits a moment for a step
// to end.
bool frame_request_is_due(const FrameRequest *request, const Engine *engine, bool is_stepping);

// Draws the sim's picture or the inspector's into the frame, unless the last one still stands.
bool frame_request_draw(FrameRequest *request, Controls *controls, Debugger *debugger,
                        bool is_stepping, GError **error);

#endif
