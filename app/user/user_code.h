// The user's own code in a run: a sketch, a plug-in, or edited kernels for any other sim.
#ifndef USER_USER_CODE_H
#define USER_USER_CODE_H

#include "core/sim_list.h"
#include "device/registry.h"
#include "user/sketch.h"

// Sims that it has made stay until it is freed, as scenes and reports point into them.
typedef struct {
    const SimList *sims; // The built-in ones.
    char *target;        // As typed. Or NULL.
    char *folder;        // Of the sketch, or of --kernels. Or NULL.
    char *sketch;        // Its name in there, or NULL.
    GStrv defines;
    const KsSim *plugin; // Or NULL.
    GPtrArray *sketches;
} UserCode;

// `target` and `kernels` may be NULL, and the target anything that the command line takes. This
// loads a plug-in, and does not read kernels yet.
UserCode *user_code_new(const SimList *sims, const char *target, const char *kernels, GStrv defines,
                        GError **error);
void user_code_free(UserCode *user_code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UserCode, user_code_free)

// The kernel files as they now stand. The guest must have a folder.
SourceSet *user_code_read(const UserCode *user_code, GError **error);

// The sketch that a source set holds, or with no source set, a blank one.
const KsSim *user_code_sketch(UserCode *user_code, const SourceSet *source_set, GError **error);

// For subcommands: the sim that the target names, with the source set that it needs in the
// registry.
const KsSim *user_code_find_sim(UserCode *user_code, DeviceRegistry *registry, GError **error);

// Tells the devices what to build. The guest outlasts the registry.
void user_code_set_up(const UserCode *user_code, DeviceRegistry *registry, bool fast_math);

// The embedded files of a sim's own folder of kernels, and all that they include.
GStrv sim_kernel_files(const KsSim *sim);

// Builds every edited file of the sim's, whether or not it is in use.
bool user_code_build_edits(const SourceSet *source_set, const KsSim *sim, Device *device,
                           GError **error);

#endif
