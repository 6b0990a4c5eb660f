// Prepares a launch of any device for a dry run on simt: builds its kernels for simt too, and
// copies its arguments, buffers and __device__ variables there.
#ifndef DEBUG_SIMT_REPLAY_H
#define DEBUG_SIMT_REPLAY_H

#include "debug/operands.h"
#include "simt/dry_run.h"

// Holds the modules that have been built, all for one purpose.
typedef struct SimtModules SimtModules;

SimtModules *simt_modules_new(PtxPurpose purpose);
void simt_modules_free(SimtModules *modules);

// While this is set, __device__ variables keep what the last dry run left in them.
void simt_modules_keep_variables(SimtModules *modules, bool keeps);

typedef struct {
    DryRun *run;
    LaunchPlan plan;
    uint64_t addresses[MAX_ARGUMENTS]; // Of the operands' copies, in the operands' order.

    // What `plan` points to.
    void *arguments[MAX_ARGUMENTS];
    size_t sizes[MAX_ARGUMENTS];
} SimtReplay;

// Fills in a replay, which must start as zeros and not move. The error says why simt cannot run the
// kernel. Call simt_replay_clear() whether or not this succeeds.
bool simt_replay_prepare(SimtReplay *replay, SimtModules *modules, const Operands *operands,
                         GError **error);

// As simt_replay_prepare(), with the kernel of that name in another module, and on one core. A
// group larger than `max_group_size` is shrunk.
bool simt_replay_bind(SimtReplay *replay, const SimtModule *module, const Signature *signature,
                      const Operands *operands, uint32_t max_group_size, GError **error);

void simt_replay_clear(SimtReplay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SimtReplay, simt_replay_clear)

// Whether a fault is only that the kernel has followed a pointer which it found in a buffer. Such
// an address is the real device's, and means nothing in the copies.
bool simt_replay_followed_pointer(const SimtReplay *replay, const KernelFault *fault);

// Whether the launch is one that can be replayed: not the host's own, and not one that draws.
bool job_can_be_replayed(const Job *job);

#endif
