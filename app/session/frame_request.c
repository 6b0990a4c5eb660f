#include "session/frame_request.h"

#include <math.h>

#include "base/system.h"

// How long a frame may wait for a step to end, before it goes back with a report but no picture.
static const double max_wait_seconds = 0.05;

bool is_at_picture(const Engine *engine) {
    return !engine_is_mid_step(engine) &&
           engine_steps(engine) % engine_steps_per_picture(engine) == 0;
}

// A recording's next picture is ready only once all the steps of that frame are done.
bool frame_request_is_due(const FrameRequest *request, const Engine *engine, bool is_stepping) {
    const Frame *frame = request->frame;
    return frame && (!is_stepping || (is_at_picture(engine) && !frame->is_for_recording) ||
                     frame->is_immediate || now() - request->time >= max_wait_seconds);
}

bool frame_request_draw(FrameRequest *request, Controls *controls, Debugger *debugger,
                        bool is_stepping, GError **error) {
    Frame *frame = request->frame;
    const bool is_showable = !is_stepping || is_at_picture(controls->engine);
    const bool is_stale = frame->is_immediate || controls->needs_redraw ||
                          (request->has_stepped && is_showable) ||
                          (engine_is_animated(controls->engine) && !isnan(frame->step_fraction)) ||
                          !viewports_equal(frame->viewport, request->drawn) ||
                          frame->download_from != request->drawn_for_download;
    frame->has_picture = false;
    frame->follows_command = controls->needs_redraw;
    if (!is_stale || engine_has_failed(controls->engine))
        return true;
    request->drawn = frame->viewport;
    request->drawn_for_download = frame->download_from;
    request->has_stepped &= !is_showable;
    controls->needs_redraw = false;
    return debugger_draw(debugger, controls->engine, frame, error);
}
