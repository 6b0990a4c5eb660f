// Divides a step's work exactly among the threads, in launches that each finish quickly.
#include "lab/lab.h"

enum { ROUND_EFFORT = 1 << 14, MAX_ROUNDS = 1 << 16, MAX_THREADS = 1 << 30 };
static const uint64_t max_round_size = (uint64_t)1 << 32;

static uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

bool lab_generator_needs_seeds(const void *params) {
    return ((const Lab *)params)->generator != PHILOX;
}

uint32_t lab_thread_count(const Lab *lab, Work work) {
    return (uint32_t)min_u64((uint64_t)lab->groups * lab->group_size,
                             work.max_threads ? work.max_threads : MAX_THREADS);
}

static uint64_t round_size(const Lab *lab, Work work) {
    const uint64_t per_thread = ks_divide_up(ROUND_EFFORT, work.effort);
    return min_u64(per_thread * lab_thread_count(lab, work), max_round_size);
}

void lab_check_work(KsRun *run, Work work, const char *name) {
    const Lab *lab = ks_params(run);
    if ((uint64_t)lab->groups * lab->group_size > MAX_THREADS)
        ks_refuse(run, "groups times group_size may be at most %d", MAX_THREADS);
    if (work.units > MAX_ROUNDS * round_size(lab, work))
        ks_refuse(run,
                  "with so few threads a step would take minutes; lower %s, or raise groups or "
                  "group_size",
                  name);
}

Round lab_begin_rounds(KsRun *run) {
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
    round->end = min_u64(round->first + size, work.units);
    const uint64_t batch_size = work.batch_size ? work.batch_size : 1;
    const uint64_t batches = (round->end - round->first + batch_size - 1) / batch_size;
    const uint32_t threads = lab_thread_count(lab, work);
    round->threads_before = ((ks_step(run) + work.follows_start) * rounds + round->first / size) *
                            min_u64(threads, work.units);
    round->threads = work.max_threads ? threads : (uint32_t)min_u64(threads, batches);
    round->per_thread = (uint32_t)(batches / threads);
    round->leftover = (uint32_t)(batches % threads);
    return batches > 0;
}

// The grid leaves out groups that would have no work at all.
KsGrid lab_grid(KsRun *run, Work work, Round round) {
    const Lab *lab = ks_params(run);
    const uint64_t units = (round.end - round.first - 1) / round.threads + 1;
    return (KsGrid){{round.threads},
                    {(uint32_t)lab->group_size},
                    (uint32_t)(units * work.effort),
                    .groups_stay_whole = true};
}
