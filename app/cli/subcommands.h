// The subcommands, which the first word of the command line chooses. Each prints its own errors,
// and returns the exit status.
#ifndef CLI_SUBCOMMANDS_H
#define CLI_SUBCOMMANDS_H

#include "cli/options.h"

// Runs the sim, tour, scene, checkpoint, sketch or plug-in that any other first word names.
Status cli_run(const Options *options);
Status cli_list(const Options *options);
Status cli_devices(const Options *options);
Status cli_bench(const Options *options);
Status cli_sweep(const Options *options);
Status cli_profile(const Options *options);
Status cli_grade(const Options *options);
Status cli_edit(const Options *options);

// Runs the whole CUDA program that the options name, after the word `profile` if it `profiles`. The
// status is the program's own, which may be any number.
Status cli_program(const Options *options, bool profiles);

Status cli_capture(const Options *options);

// Records a CUDA program in `folder`. `command` is its file and its arguments.
Status cli_capture_program(const Options *options, const char *folder, GStrv command);

#endif
