// What recording an OpenCL program and a CUDA program have in common on the command line.
#ifndef CLI_CAPTURE_OPTIONS_H
#define CLI_CAPTURE_OPTIONS_H

#include "cli/options.h"
#include "user/capture_server.h"

#define CAPTURE_OPTIONS "only launches limit"

// Fills in which launches to record, and the limit on their size.
bool capture_options_read(const Options *options, CapturePlan *plan, GError **error);

// Says what has been recorded, and returns the exit status, which is the program's unless the
// recording has failed. A recording with no launches is removed.
Status capture_report(const CaptureServer *server, int program_status);

#endif
