// Start-up for a run that has a client: of the command line's target, or of an ArraySim.
#ifndef CLI_SERVE_STARTUP_H
#define CLI_SERVE_STARTUP_H

#include "cli/serve_session.h"
#include "cli/startup.h"
#include "user/array_sim.h"

// All that a run with a client needs.
typedef struct {
    Startup startup;
    Client client;
    KernelFile *file; // Or NULL.
    ArraySim *arrays; // Or NULL.
} ServedRun;

// As startup_open(), for either kind of sim. `served` must start as zeros. Call served_run_clear()
// whether or not this succeeds.
bool served_run_open(ServedRun *served, const Options *options, Supervisor *supervisor,
                     GError **error);
void served_run_clear(ServedRun *served);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServedRun, served_run_clear)

#endif
