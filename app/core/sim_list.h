// The sims that are built into the program. The host never names a sim, so it is handed this list.
#ifndef CORE_SIM_LIST_H
#define CORE_SIM_LIST_H

#include "base/error.h"
#include "kernelscope/sim.h"

// The small case on which a sim's tuned rungs are tested against `cpu`: see self_test.h. It should
// reach every path of the kernels, which usually means some whole tiles and a partial one.
typedef struct {
    const char *settings;  // "NAME=VALUE NAME=VALUE"
    const char *inherited; // "NAME NAME": parameters that select kernels, and keep the run's value.
    unsigned steps;
} SelfTestCase;

typedef struct {
    const KsSim *sim;
    SelfTestCase self_test;
} BuiltInSim;

typedef struct {
    const BuiltInSim *at; // The first one opens when the user names none.
    size_t count;
} SimList;

// Returns the sim with that name, or NULL and a refusal that lists the valid names.
const KsSim *sim_list_find(const SimList *sims, const char *name, GError **error);

// Returns a sim's entry in the list, or NULL if the sim is a sketch or a plug-in.
const BuiltInSim *sim_list_entry(const SimList *sims, const KsSim *sim);

static inline bool sim_is_built_in(const SimList *sims, const KsSim *sim) {
    return sim_list_entry(sims, sim) != NULL;
}

#endif
