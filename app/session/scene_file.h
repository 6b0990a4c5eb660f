// Writing the present scene: as a file of its own, or as one more stop of a tour.
#ifndef SESSION_SCENE_FILE_H
#define SESSION_SCENE_FILE_H

#include "core/command.h"
#include "core/engine.h"
#include "core/window_state.h"
#include "user/user_code.h"

// How the engine's sim is being shown.
typedef struct {
    const CommandTable *commands; // A file is parsed before it replaces another.
    WindowState window_state;
    bool shows_timing;
    const char *inspected;     // A buffer's name, or NULL.
    const UserCode *user_code; // Or NULL.
    bool has_user_kernels;     // The guest's folder of kernels is this sim's.
    const char *scene_path;    // The scene file that the state comes from, or NULL.
} ViewState;

// Refuses a path that could not be written, or that a tour has.
bool scene_file_check_path(const char *path, GError **error);

// `checkpoint` is one that has just been saved, or NULL. A scene that no file could start again,
// such as one whose input came through a pipe, gets a checkpoint in any case. The scene that the
// state comes from is brought up to date, and keeps its comments and commands.
bool scene_file_save(Engine *engine, const ViewState *view_state, const char *path,
                     const char *checkpoint, GError **error);

// Leaves what the file had as it is. The file is made if there is none. With `keeps_state`, the
// stop goes on from a checkpoint.
bool scene_file_add_stop(Engine *engine, const ViewState *view_state, const char *path,
                         const char *caption, bool keeps_state, GError **error);

#endif
