#include "core/sim_list.h"

#include "base/text.h"

const KsSim *sim_list_find(const SimList *sims, const char *name, GError **error) {
    g_autofree const char **names = g_new(const char *, sims->count);
    for (size_t i = 0; i < sims->count; i++)
        names[i] = sims->at[i].sim->name;
    const int found = names_find(NAMES(names, sims->count), name, "sim", error);
    return found < 0 ? NULL : sims->at[found].sim;
}

const BuiltInSim *sim_list_entry(const SimList *sims, const KsSim *sim) {
    for (size_t i = 0; i < sims->count; i++)
        if (sims->at[i].sim == sim)
            return &sims->at[i];
    return NULL;
}

const char *sim_list_opening(const SimList *sims, const KsSim *sim, double gflops) {
    const BuiltInSim *entry = sim_list_entry(sims, sim);
    for (size_t i = 0; entry && i < MAX_OPENINGS; i++)
        if (gflops >= entry->openings[i].min_gflops)
            return entry->openings[i].settings;
    return NULL;
}
