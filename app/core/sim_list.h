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

// How a sim opens in a window on a device of at least `min_gflops`, if the user has set nothing.
// The parameters' own defaults stay small, as scripts and saved scenes rely on them.
typedef struct {
    double min_gflops; // See device_nominal_gflops().
    const char *settings;
} Opening;

enum { MAX_OPENINGS = 3 };

typedef struct {
    const KsSim *sim;
    SelfTestCase self_test;
    Opening openings[MAX_OPENINGS]; // From the fastest device down.
} BuiltInSim;

typedef struct {
    const BuiltInSim *at; // The first one opens when the user names none.
    size_t count;

    // The lessons are sketches, which are parsed when one is first asked for.
    const char *const *lesson_names;
    size_t lesson_count;
    const KsSim *(*lesson)(size_t index);
} SimList;

// Returns the sim or the lesson with that name, or NULL and a refusal that lists the valid names.
const KsSim *sim_list_find(const SimList *sims, const char *name, GError **error);

// Returns a sim's entry in the list, or NULL for a lesson, a sketch or a plug-in.
const BuiltInSim *sim_list_entry(const SimList *sims, const KsSim *sim);

// Returns the settings of a sim's opening for a device of that speed, or NULL if it has none.
const char *sim_list_opening(const SimList *sims, const KsSim *sim, double gflops);

// Returns the index of a lesson, or -1 for any other sim and for NULL.
int sim_list_lesson_index(const SimList *sims, const KsSim *sim);

static inline bool sim_is_built_in(const SimList *sims, const KsSim *sim) {
    return sim_list_entry(sims, sim) || sim_list_lesson_index(sims, sim) >= 0;
}

#endif
