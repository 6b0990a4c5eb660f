// Shares out a step's work among the threads, exactly, and in launches that are soon over.
#include "lab/lab.h"

enum { ROUND_EFFORT = 1 << 14, MOST_ROUNDS = 1 << 16, MOST_THREADS = 1 << 30 };
static const uint64_t largest_round = (uint64_t)1 << 32;

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

bool lab_has_seeds(const void *params) {
    return ((const Lab *)params)->generator != PHILOX;
}

uint32_t lab_threads(const Lab *lab, Work work) {
    return (uint32_t)least((uint64_t)lab->groups * lab->group_size,
                           work.most_threads ? work.most_threads : MOST_THREADS);
}

static uint64_t round_size(const Lab *lab, Work work) {
    const uint64_t each = ks_divide_up(ROUND_EFFORT, work.effort);
    return least(each * lab_threads(lab, work), largest_round);
}

void lab_check(KsRun *run, Work work, const char *name) {
    const Lab *lab = ks_params(run);
    if ((uint64_t)lab->groups * lab->group_size > MOST_THREADS)
        ks_refuse(run, "groups times group_size may be at most %d", MOST_THREADS);
    if (work.units > MOST_ROUNDS * round_size(lab, work))
        ks_refuse(run,
                  "with so few threads a step would take minutes; lower %s, or raise groups or "
                  "group_size",
                  name);
}

Round lab_rounds(KsRun *run) {
    const Lab *lab = ks_params(run);
    return (Round){.generator = (uint32_t)lab->generator,
                   .seeding = (uint32_t)lab->seeding,
                   .key = ks_random_key(run)};
}

bool lab_next_round(KsRun *run, Work work, Round *round) {
    const Lab *lab = ks_params(run);
    const uint64_t size = round_size(lab, work);
    const uint64_t rounds = (work.units + size - 1) / size;
    round->first = round->end;
    round->end = least(round->first + size, work.units);
    const uint64_t bundle = work.bundle ? work.bundle : 1;
    const uint64_t bundles = (round->end - round->first + bundle - 1) / bundle;
    const uint32_t threads = lab_threads(lab, work);
    round->threads_before = ((ks_step(run) + work.follows_start) * rounds + round->first / size) *
                            least(threads, work.units);
    round->threads = work.most_threads ? threads : (uint32_t)least(threads, bundles);
    round->each = (uint32_t)(bundles / threads);
    round->extra = (uint32_t)(bundles % threads);
    return bundles > 0;
}

// Groups that would have no work at all are left out.
KsGrid lab_grid(KsRun *run, Work work, Round round) {
    const Lab *lab = ks_params(run);
    const uint64_t units = (round.end - round.first - 1) / round.threads + 1;
    return (KsGrid){{round.threads},
                    {(uint32_t)lab->group_size},
                    (uint32_t)(units * work.effort),
                    .groups_stay_whole = true};
}
