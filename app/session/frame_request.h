// The window's request for a picture, as the engine's thread sees it. This module decides when to
// answer the request, and whether the picture must be drawn again.
#ifndef SESSION_FRAME_REQUEST_H
#define SESSION_FRAME_REQUEST_H

#include "core/controls.h"
#include "debug/debugger.h"

typedef struct {
    Frame *frame;                     // The frame that waits to be filled, or NULL.
    double time;                      // When that frame arrived.
    bool has_stepped;                 // A step has ended that no finished picture shows yet.
    Viewport drawn;                   // The viewport of the last picture.
    const Device *drawn_for_download; // The Frame.download_from of the last picture.
} FrameRequest;

// Whether the engine is between steps, at a multiple of the sim's `steps_per_picture`.
bool is_at_picture(const Engine *engine);

// Whether a frame is waiting and should go back now. While the sim `is_stepping`, the frame waits a
// moment for a step to end.
bool frame_request_is_due(const FrameRequest *request, const Engine *engine, bool is_stepping);

// Draws the sim's picture or the inspector's into the waiting frame. If the last picture is still
// up to date, or the device has failed, it draws nothing, and clears the frame's `has_picture`.
bool frame_request_draw(FrameRequest *request, Controls *controls, Debugger *debugger,
                        bool is_stepping, GError **error);

#endif
