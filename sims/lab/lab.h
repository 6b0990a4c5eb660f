// What the sims of the Monte Carlo lab share: the shape of their launches, and their generators.
#ifndef LAB_LAB_H
#define LAB_LAB_H

#include "kernelscope/sim.h"
#include "lab/layout.h"

// Each sim's parameters begin with these, so ks_params() points at them too.
typedef struct {
    int groups, group_size;
    int generator, seeding;
} Lab;

bool lab_has_seeds(const void *params);

#define LAB_PARAMS                                                                           \
    KS_INT(Lab, groups, 1024, .min = 1, .max = 1 << 20, .cosmetic = true,                    \
           .help = "Work groups in a launch, which CUDA calls blocks."),                     \
        KS_INT(Lab, group_size, 64, .min = 1, .max = 1 << 16, .cosmetic = true,              \
               .is_group_size = true, .help = "Threads in each group."),                     \
        KS_CHOICE(Lab, generator, PHILOX, .restarts = true,                                  \
                  .choices = KS_NAMES("philox", "cong", "shr3", "mwc", "kiss"),              \
                  .help = "Philox, or one of Marsaglia's four, which are cheaper."),         \
        KS_CHOICE(Lab, seeding, SEEDING_CAREFUL, .restarts = true, .applies = lab_has_seeds, \
                  .choices = KS_NAMES("careful", "naive"),                                   \
                  .help = "Naive seeds each thread with the seed plus its number.")

// The three classic shapes, each with the same further settings.
// clang-format off
#define LAB_PRESETS(settings)                                                        \
    {"blocks", "Many groups of one thread. A GPU uses one lane in 32.",              \
     "groups=256 group_size=1 " settings, 1},                                        \
    {"threads", "One group of many threads, which has only one core of the device.", \
     "groups=1 group_size=256 " settings, 1},                                        \
    {"hybrid", "Many groups of many threads, which fill the device.",                \
     "groups=256 group_size=256 " settings, 1}
// clang-format on

// A step's work. No launch may take long, however few its threads, so it is done in rounds.
typedef struct {
    uint64_t units;
    uint32_t effort;       // Of a unit, if a dart takes 1.
    uint32_t most_threads; // That can take part. 0: any number.
    uint32_t bundle;       // A thread takes so many units at a time. 0: one.
    bool follows_start;    // The start has used up the seeds of step 0.
} Work;

// For `layout`. Refuses what would take a thread minutes. `name` is the parameter to lower.
void lab_check(KsRun *run, Work work, const char *name);

uint32_t lab_threads(const Lab *lab, Work work);

// for (Round round = lab_rounds(run); lab_next_round(run, work, &round);)
//     KS_LAUNCH(run, kernel, lab_grid(run, work, round), ...);
Round lab_rounds(KsRun *run);
bool lab_next_round(KsRun *run, Work work, Round *round);
KsGrid lab_grid(KsRun *run, Work work, Round round);

#endif
