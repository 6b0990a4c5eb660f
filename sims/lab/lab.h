// What the Monte Carlo lab's sims (pi, splutter and segments) share on the host: parameters for the
// launch shape and the generator, and the division of a step's work into launches.
#ifndef LAB_LAB_H
#define LAB_LAB_H

#include "kernelscope/sim.h"
#include "lab/layout.h"

// Each lab sim's parameter struct begins with a Lab, so ks_params() points at a Lab too.
typedef struct {
    int groups, group_size;
    int generator, seeding;
} Lab;

bool lab_generator_needs_seeds(const void *params);

#define LAB_PARAMS                                                                               \
    KS_INT(Lab, groups, 1024, .min = 1, .max = 1 << 20, .cosmetic = true,                        \
           .help = "Work groups in a launch, which CUDA calls blocks."),                         \
        KS_INT(Lab, group_size, 64, .min = 1, .max = 1 << 16, .cosmetic = true,                  \
               .is_group_size = true, .help = "Threads in each group."),                         \
        KS_CHOICE(Lab, generator, PHILOX, .restarts = true,                                      \
                  .choices = KS_NAMES("philox", "cong", "shr3", "mwc", "kiss"),                  \
                  .help = "Philox, or one of Marsaglia's four, which are cheaper."),             \
        KS_CHOICE(Lab, seeding, SEEDING_CAREFUL, .restarts = true,                               \
                  .applies = lab_generator_needs_seeds, .choices = KS_NAMES("careful", "naive"), \
                  .help = "Naive seeds each thread with the seed plus its number.")

// Presets for the three classic launch shapes. `settings` is appended to each.
// clang-format off
#define LAB_PRESETS(settings)                                                        \
    {"blocks", "Many groups of one thread. A GPU uses one lane in 32.",              \
     "groups=256 group_size=1 " settings, 1},                                        \
    {"threads", "One group of many threads, which has only one core of the device.", \
     "groups=1 group_size=256 " settings, 1},                                        \
    {"hybrid", "Many groups of many threads, which fill the device.",                \
     "groups=256 group_size=256 " settings, 1}
// clang-format on

// The work of one step. No launch may take long, however few threads it has, so the work is split
// into rounds of one launch each.
typedef struct {
    uint64_t units;
    uint32_t effort;      // The cost of one unit, where a dart of pi costs 1.
    uint32_t max_threads; // The most threads that can take part, or 0 for no limit.
    uint32_t batch_size;  // The units that a thread takes at a time. 0 means 1.
    bool follows_start;   // The sim's `start` has used the seeds of step 0, so skip them.
} Work;

// Refuses work that would take a thread minutes. Call it from `layout`. `name` is the parameter
// that the message tells the user to lower.
void lab_check_work(KsRun *run, Work work, const char *name);

uint32_t lab_thread_count(const Lab *lab, Work work);

// A sim launches a step's rounds with this loop:
//
//     for (Round round = lab_begin_rounds(run); lab_next_round(run, work, &round);)
//         KS_LAUNCH(run, kernel, lab_grid(run, work, round), ...);
Round lab_begin_rounds(KsRun *run);
bool lab_next_round(KsRun *run, Work work, Round *round);
KsGrid lab_grid(KsRun *run, Work work, Round round);

#endif
