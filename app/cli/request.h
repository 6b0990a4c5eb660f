// A request is a run as the options describe it, parsed and checked before any of it starts.
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "cli/options.h"
#include "core/snapshot.h"
#include "render/gl.h"

typedef struct {
    Scene *scene;
    Snapshot *saved;         // The checkpoint to resume, or NULL.
    bool has_growing_output; // An --output gets a row after each step.
    uint64_t steps;          // How many to take, or NO_STEP_LIMIT.
    GArray *schedule;        // Of Scheduled.
    GPtrArray *expectations; // Of Expectation.
    double tolerance;        // NaN for the sim's own.
    Size window;
    bool needs_opengl;
    int recording_rate; // Frames a second, or 0 for the default.
    double rewind_bytes;
    bool is_at_first_stop; // `scene` is that of the tour's first stop.
} Request;

// Fills in the request from the options. `user_sim` is the sketch or plug-in that the command line
// names, or NULL. For a sketch that has not built yet, whatever depends on the sim is left out.
// Call request_clear() whether or not this succeeds.
bool request_read(Request *request, const Options *options, const KsSim *user_sim, GError **error);

// Returns the state that the request starts from, carried over to `sketch`, for the caller to free.
// It holds only the buffers that a checkpoint or --load gave. NULL after a refusal.
Snapshot *request_initial_state(const Request *request, const KsSim *sketch, GError **error);

void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

#endif
