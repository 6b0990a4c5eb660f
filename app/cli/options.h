// The command line's options, and their parser.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "session/tour.h"

// The options as they were typed. One that was not given is NULL or false, and each GStrv holds the
// values of an option that may be repeated. Each subcommand reads the ones that it needs.
typedef struct {
    GStrv words; // The arguments that are not options. Never NULL.
    char *device, *preset, *seed, *steps, *window;
    GStrv sets, ats, loads, dumps, expects, defines, include_folders;
    GStrv csvs, outputs, saves, screenshots, records, plots;
    char *fps, *advance, *rewind;
    char *kernels, *compare, *tolerance, *time_limit;
    GStrv only_kernels, more_files;
    char *launches, *limit;
    GStrv overs, ys;
    char *warmup, *repeats;
    char *preflight; // The hidden --preflight, with which the program starts its preflight worker.
    char *serve;     // The hidden --serve, with which the Python package starts the program.
    gboolean headless, json, paused, fullscreen, no_share, check, fast_math, log, version;
    gboolean no_panel, allow_code;

    // run_target() fills in these.
    Tour *tour;        // The tour or scene that the first word names, or NULL.
    double start_time; // As now() gives it.

    bool is_temporary; // The first word is a program's recording, which goes when the run ends.
} Options;

// Parses `argv` into `options`, which must start as zeros. For --help, it prints that and exits.
bool options_parse(Options *options, char **argv, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

// Refuses any option that was given and is not in `allowed`, a list of long names such as "device
// set". Also refuses more than `max_words` words.
bool options_allow(const Options *options, const char *allowed, size_t max_words, GError **error);

// Returns the first option that was given and is not in `allowed`, for the caller to free. Or NULL.
char *options_find_other(const Options *options, const char *allowed);

// Applies --preset to `scene`, then the settings that go with an INPUT, and then --set and --seed.
bool options_apply(const Options *options, Scene *scene, GError **error);

#endif
