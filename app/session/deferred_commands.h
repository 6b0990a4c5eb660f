// Commands that wait for the end of a step: mouse strokes and saves. Both need a consistent state,
// and finishing a slow step at once would hold up every other command. Strokes also come many at a
// time, so they are applied in batches.
#ifndef SESSION_DEFERRED_COMMANDS_H
#define SESSION_DEFERRED_COMMANDS_H

#include "core/controls.h"
#include "session/scene_file.h"

typedef struct {
    KsStroke stroke;  // The latest piece of the drag. Its `ends` is set while the button is up.
    GArray *strokes;  // The KsStrokes that wait.
    GPtrArray *saves; // The paths that wait to be saved to.
} Deferred;

Deferred deferred_new(void);
void deferred_clear(Deferred *deferred);

// These three queue the start, a move and the end of a drag, in the sim's own units. A move or a
// release is ignored unless a drag has begun.
void deferred_press(Deferred *deferred, KsPoint at, double radius, bool shifted);
void deferred_drag(Deferred *deferred, KsPoint to);
void deferred_release(Deferred *deferred);

// Ends the drag and discards its strokes. Call it when the state that they were meant for is about
// to be replaced.
void deferred_drop_strokes(Deferred *deferred);

// Queues a save to `path`. An empty path saves both a scene and a checkpoint, under unused names.
void deferred_save(Deferred *deferred, const char *path);

// Applies the waiting strokes, and then does the waiting saves. In the middle of a step it does
// nothing, and returns true. After a failure, whatever still waits is discarded.
bool deferred_flush(Deferred *deferred, const Controls *controls, const ViewState *view_state,
                    GError **error);

#endif
