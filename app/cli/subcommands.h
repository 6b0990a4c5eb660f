// What the first word of the command line leads to. Each returns the exit status, and has printed
// any error.
#ifndef CLI_SUBCOMMANDS_H
#define CLI_SUBCOMMANDS_H

#include "cli/options.h"

Status cli_run(const Options *options); // Any word that is no subcommand names something to run.
Status cli_list(const Options *options);
Status cli_devices(const Options *options);
Status cli_bench(const Options *options);
Status cli_sweep(const Options *options);
Status cli_edit(const Options *options);

#endif
