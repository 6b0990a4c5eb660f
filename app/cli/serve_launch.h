// Serves single launches on the client's arrays. Each request brings a "file" name, its "source"
// and a "kernel", and is one of these:
//
// - "describe" returns the kernel's "parameters".
// - "launch" runs it, as serve_arrays.h describes, on a "device" or the best one. It may "check"
// the
//   launch, and "profile" it: always, never, or if that is null, only on simt. Each array that is
//   "writable" then goes back to its place in the shared file.
#ifndef CLI_SERVE_LAUNCH_H
#define CLI_SERVE_LAUNCH_H

#include "cli/serve_channel.h"
#include "user/supervisor.h"

// Answers requests until the client has no more.
void serve_launches(Channel *channel, Supervisor *supervisor);

#endif
