// Writes the current scene as INI text: as a scene file of its own, or as one more stop of a tour.
#ifndef SESSION_SCENE_FILE_H
#define SESSION_SCENE_FILE_H

#include "core/command.h"
#include "core/engine.h"
#include "core/window_state.h"
#include "user/user_code.h"

// What a saved scene records besides the engine's sim and settings.
typedef struct {
    const CommandTable *commands; // For parsing the new text before it replaces a file.
    WindowState window_state;
    bool shows_timing;
    const char *inspected;     // The buffer that the inspector shows, or NULL if it is closed.
    const UserCode *user_code; // Or NULL.
    bool has_user_kernels;     // The folder of kernels in `user_code` belongs to this sim.
    const char *scene_path;    // The scene file that the state comes from, or NULL.
} ViewState;

// Refuses a path that could not be written, or whose file holds a tour.
bool scene_file_check_path(const char *path, GError **error);

// Saves the scene to `path`. `checkpoint` names a checkpoint that has just been saved, or is NULL.
// A scene that no file could start again, such as one whose input came through a pipe, gets a
// checkpoint in any case. If `path` is the view state's `scene_path`, that file is updated in
// place, and keeps its comments and commands.
bool scene_file_save(Engine *engine, const ViewState *view_state, const char *path,
                     const char *checkpoint, GError **error);

// Appends the scene as a stop to the tour at `path`, and creates the file if there is none. With
// `keeps_state`, it also saves a checkpoint, from which the stop goes on.
bool scene_file_add_stop(Engine *engine, const ViewState *view_state, const char *path,
                         const char *caption, bool keeps_state, GError **error);

#endif
