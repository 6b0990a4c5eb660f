// The hidden option --serve KIND,SOCKET,FILE, with which the Python package starts the program.
// SOCKET and FILE are the descriptors of serve_channel.h, and KIND is what the process is for:
//
// - `target` runs the target of the command line, and `arrays` an ArraySim that the first request
//   describes. serve_session.h has the requests that follow.
// - `launches` runs single launches: see serve_launch.h.
// - `program` runs a whole CUDA program, and only reports how that ended.
#ifndef CLI_SERVE_H
#define CLI_SERVE_H

#include "cli/options.h"

// Serves the client, and tells it how that has ended.
Status cli_serve(const Options *options);

#endif
