// Updates a scene file line by line, so that the comments and layout of its author are kept.
#ifndef SESSION_SCENE_MERGE_H
#define SESSION_SCENE_MERGE_H

#include "session/tour.h"

// Returns `old_text` with the sim, seed, files, parameters and view of `saved`, for the caller to
// free. A setting that `saved` lacks is commented out. All other lines stay: comments, commands,
// captions, the preset, and settings that the scene's own commands change. `old` is the parsed
// `old_text`, and both `old` and `saved` must be scenes.
char *scene_merge(const char *old_text, const Tour *old, const Tour *saved);

// Returns the item with that name from an array of IniItem, or NULL.
const IniItem *items_find(const GPtrArray *items, const char *name);

#endif
