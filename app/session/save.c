#include "session/save.h"

#include "core/checkpoint.h"
#include "io/file.h"

bool save_check_path(const char *path, GError **error) {
    if (has_extension(path, ".ini"))
        return scene_file_check_path(path, error);
    return has_extension(path, ".npz")
               ? check_plain_file(path, error) && check_writable(path, error)
               : refusal(error, "the name '%s' must end with .npz, or for a scene with .ini", path);
}

bool save_to(Engine *engine, const ViewState *view_state, const char *path, GError **error) {
    if (has_extension(path, ".ini"))
        return scene_file_save(engine, view_state, path, NULL, error);
    return (has_extension(path, ".npz") || save_check_path(path, error)) &&
           checkpoint_save(engine, path, error);
}
