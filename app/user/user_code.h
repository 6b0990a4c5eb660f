// The user's own code in a run: a sketch, a recording, a plug-in, or edited kernels for any other
// sim.
//
// A recording or a puzzle is read, reloaded and tested as a sketch is, so "sketch" here stands for
// any.
#ifndef USER_USER_CODE_H
#define USER_USER_CODE_H

#include "core/sim_list.h"
#include "device/registry.h"
#include "user/sketch.h"

// Every sim that a UserCode has made lives until it is freed, as scenes and reports point to it.
typedef struct UserCode {
    const SimList *sims; // The built-in sims.
    char *target;        // The sim, sketch or other file that the command line names, or NULL.
    char *folder;        // The sketch's folder, or the one that --kernels names, or NULL.
    char *sketch;        // The sketch's file name within `folder`, or NULL.
    GStrv defines;       // The values of -D, or NULL.
    const KsSim *plugin; // Or NULL.
    GPtrArray *sketches; // Every version of the Sketch that has been read.
    GPtrArray *puzzles;  // Likewise, where the file is a Puzzle.

    char *recording;              // The recording's folder, or NULL.
    bool is_temporary;            // The recording is removed when the run ends.
    GPtrArray *recording_sims;    // Every version of it that has been read.
    GHashTable *recorded_sources; // As in Setup.

    GPtrArray *secondaries;     // Of UserCode: a tour's further sketches. NULL in one of those.
    GHashTable *sketch_sources; // As in Setup. The secondaries share it.
    const KsSim *current;       // In a secondary, the last version that was loaded.
    SourceSet *loaded;          // And its files.
} UserCode;

// Whether the path names a sketch or a recording.
bool is_reloadable_path(const char *path);

// `target` is anything that the command line takes, and `kernels` is the folder of --kernels. Both
// may be NULL. This loads a plug-in, but does not read any kernels yet.
UserCode *user_code_new(const SimList *sims, const char *target, const char *kernels, GStrv defines,
                        GError **error);
void user_code_free(UserCode *user_code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UserCode, user_code_free)

// Reads one more sketch, unless it has that one already.
bool user_code_add_secondary(UserCode *user_code, const char *path, GError **error);

// Returns the secondary sketch with that path, which may be NULL. Or NULL.
UserCode *user_code_secondary(const UserCode *user_code, const char *path);

// Reads the kernel files as they are now, for the caller to unref. `user_code` must have a folder.
SourceSet *user_code_read(const UserCode *user_code, GError **error);

// Parses the sketch in a source set, and returns its sim, or NULL and a refusal. If `source_set` is
// NULL, it returns a blank sketch.
const KsSim *user_code_sketch(UserCode *user_code, const SourceSet *source_set, GError **error);

// For subcommands. Returns the sim that the target names, and gives the source set that it needs to
// the registry, unless that is NULL.
const KsSim *user_code_find_sim(UserCode *user_code, DeviceRegistry *registry, GError **error);

// Tells the registry's devices how to build kernels. `user_code` must outlive the registry.
void user_code_set_up(const UserCode *user_code, DeviceRegistry *registry, bool fast_math);

// Returns the sorted paths of the embedded files in a sim's folder of kernels, and of all that they
// include. The caller frees the list.
GStrv sim_kernel_files(const KsSim *sim);

// Builds each of the sim's kernel files that the user has edited and the device can run, whether or
// not it is in use. Returns false at the first build error.
bool user_code_build_edits(const SourceSet *source_set, const KsSim *sim, Device *device,
                           GError **error);

#endif
