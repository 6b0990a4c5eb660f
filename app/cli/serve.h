// The hidden option --serve KIND,SOCKET,FILE, with which the Python package starts the program.
// SOCKET and FILE are the descriptors of serve_channel.h, and KIND is what the process is for:
//
// - `target` runs the target of the command line, and `arrays` an ArraySim that the first request
//   describes. serve_session.h has the requests that follow.
// - `launches` runs single launches: see serve_launch.h.
// - `program` runs a whole CUDA program, and only reports how that ended.
#ifndef CLI_SERVE_H
#define CLI_SERVE_H

#include "cli/serve_session.h"
#include "cli/startup.h"
#include "user/array_sim.h"

// Serves the client, and tells it how that has ended. `run` is for the kinds that run a sim.
Status cli_serve(const Options *options, TargetRun *run);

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
