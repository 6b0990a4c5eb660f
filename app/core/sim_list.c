#include "core/sim_list.h"

#include "base/text.h"

const KsSim *sim_list_find(const SimList *sims, const char *name, GError **error) {
    const size_t count = sims->count + sims->lesson_count;
    g_autofree const char **names = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = i < sims->count ? sims->at[i].sim->name : sims->lesson_names[i - sims->count];
    const int found = names_find(NAMES(names, count), name, "sim", error);
    if (found < 0)
        return NULL;
    return (size_t)found < sims->count ? sims->at[found].sim : sims->lesson(found - sims->count);
}

int sim_list_lesson_index(const SimList *sims, const KsSim *sim) {
    const int index =
        sim ? names_find(NAMES(sims->lesson_names, sims->lesson_count), sim->name, "", NULL) : -1;
    return index >= 0 && sims->lesson(index) == sim ? index : -1;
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
