// Brings a scene file that a person has written up to date, line by line.
#ifndef SESSION_SCENE_MERGE_H
#define SESSION_SCENE_MERGE_H

#include "session/tour.h"

// Returns `old_text` with the sim, seed, files, parameters and view of `saved`. A line that has no
// counterpart there becomes a comment. All other lines stay: comments, commands, captions, the
// preset, and what the scene's own commands change. `old` is the parsed `old_text`, and both it and
// `saved` are scenes.
char *scene_merge(const char *old_text, const Tour *old, const Tour *saved);

// The item of that name in an array of IniItem, or NULL.
const IniItem *items_find(const GPtrArray *items, const char *name);

#endif
