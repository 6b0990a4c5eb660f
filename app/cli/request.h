// A run as the options describe it, checked from end to end before any of it starts.
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "cli/options.h"
#include "render/gl.h"
#include "session/runner.h"

typedef struct {
    Scene *scene;
    Snapshot *saved;         // The checkpoint to resume, or NULL.
    bool has_growing_output; // An --output gets a row after each step.
    uint64_t steps;
    GArray *schedule; // Of Scheduled.
    GPtrArray *expectations;
    double tolerance; // NaN for the sim's own.
    Size window;
    bool needs_opengl;
    int recording_rate; // 0 for the usual one.
    double rewind_bytes;
    bool is_at_first_stop; // The scene is that of the tour's.
} Request;

// `own` is the sketch or plug-in that the target is, or NULL. For a blank sketch, what depends on
// the sim is left out.
bool request_read(Request *request, const Options *options, const KsSim *own, GError **error);

// The state that it starts from, carried over to a sketch. Its buffers may be left out.
Snapshot *request_opening(const Request *request, const KsSim *sketch, GError **error);

void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

#endif
