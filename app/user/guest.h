// The user's own code in a run: a sketch, a plug-in, or edited kernels for any other sim.
#ifndef USER_GUEST_H
#define USER_GUEST_H

#include "core/sim_list.h"
#include "device/catalog.h"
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
} Guest;

// `target` and `kernels` may be NULL, and the target anything that the command line takes. This
// loads a plug-in, and does not read kernels yet.
Guest *guest_new(const SimList *sims, const char *target, const char *kernels, GStrv defines,
                 GError **error);
void guest_free(Guest *guest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guest, guest_free)

// The kernel files as they now stand. The guest must have a folder.
Edition *guest_read(const Guest *guest, GError **error);

// The sketch that an edition holds, or with no edition, a blank one.
const KsSim *guest_sketch(Guest *guest, const Edition *edition, GError **error);

// For subcommands: the sim that the target names, with the edition that it needs in the catalog.
const KsSim *guest_find_sim(Guest *guest, Catalog *catalog, GError **error);

// Tells the devices what to build. The guest outlasts the catalog.
void guest_set_up(const Guest *guest, Catalog *catalog, bool fast_math);

// The embedded files of a sim's own folder of kernels, and all that they include.
GStrv sim_kernel_files(const KsSim *sim);

// Builds every edited file of the sim's, whether or not it is in use.
bool guest_build_edits(const Edition *edition, const KsSim *sim, Device *device, GError **error);

#endif
