// Passes a client's requests to a run, and answers them. Every reply has the run's "state".
//
// - "status" only ends the steps of the request before it.
// - "command" carries out the command in "text".
// - "step" takes "steps". With "profile", the reply has their counts as "kernels".
// - "read" tells a "buffer"'s type and shape, and copies up to "size" bytes of it, from "offset"
//   on, to the start of the shared file.
// - "trace" returns where the trace view stands, as --json does.
// - "update" replaces the contents of an ArraySim's arrays by the shared file's, and restarts it.
#ifndef CLI_SERVE_SESSION_H
#define CLI_SERVE_SESSION_H

#include "cli/serve_channel.h"
#include "session/runner.h"

typedef struct {
    Channel *channel;
    const Debugger *debugger;
    GBytes *arrays; // The memory that the run's ArraySim uploads from, or NULL for any other sim.
} Client;

typedef struct RequestReader RequestReader;

// Starts a thread that sends the requests to the runner, and `quit` after the last. `client` must
// outlive the runner.
RequestReader *request_reader_start(const Client *client, Runner *runner);

// Ends that thread, and frees the reader.
void request_reader_stop(RequestReader *reader);

#endif
