// Commands that wait for the end of a step: mouse strokes and saves. Both need a whole state, and
// finishing a slow step at once would hold up every other command. Strokes also come in floods, so
// they are applied in batches.
#ifndef SESSION_DEFERRED_H
#define SESSION_DEFERRED_H

#include "core/controls.h"
#include "session/scene_file.h"

typedef struct {
    KsStroke stroke;  // The latest piece of the present drag. It `ends` while the button is up.
    GArray *strokes;  // Of KsStroke.
    GPtrArray *saves; // Their paths.
} Deferred;

Deferred deferred_new(void);
void deferred_clear(Deferred *deferred);

// The three parts of a drag, in the sim's own units. The last two do nothing unless it has begun.
void deferred_press(Deferred *deferred, KsPoint at, double radius, bool shifted);
void deferred_drag(Deferred *deferred, KsPoint to);
void deferred_release(Deferred *deferred);

// Ends the drag and forgets its strokes, as the state that they were meant for is going.
void deferred_drop_strokes(Deferred *deferred);

// An empty path saves both a scene and a checkpoint, under names that are free.
void deferred_save(Deferred *deferred, const char *path);

// Carries out all that waits, unless a step is under way.
bool deferred_flush(Deferred *deferred, const Controls *controls, const ViewState *view_state,
                    GError **error);

#endif
