// The command line's options.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "session/tour.h"

// As typed. Each subcommand reads the ones it has use for.
typedef struct {
    GStrv words; // What is not an option. Never NULL.
    char *device, *preset, *seed, *steps, *window;
    GStrv sets, ats, loads, dumps, expects, defines;
    GStrv csvs, outputs, saves, screenshots, records, plots;
    char *fps, *advance, *rewind;
    char *kernels, *compare, *tolerance, *time_limit;
    GStrv overs, ys;
    char *warmup, *repeats;
    char *preflight; // Only the program gives this, to a copy of itself.
    gboolean headless, json, paused, fullscreen, no_share, check, fast_math, log, version;
    gboolean no_panel, allow_code;

    Tour *tour; // What the target names, once a run has read it. Or NULL.
} Options;

// Goes through an option that may be repeated, or left out.
// NOLINTBEGIN(bugprone-macro-parentheses): `value` is declared.
#define EACH_VALUE(values, value) for (char **value = (values); value && *value; value++)
// NOLINTEND(bugprone-macro-parentheses)

// Prints the help and exits, if that is asked for.
bool options_parse(Options *options, char **argv, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

// Refuses any option that was given and is not in `allowed`, as in "device set", and extra words.
bool options_allow(const Options *options, const char *allowed, size_t max_words, GError **error);

// Applies --preset, then the settings that go with an INPUT, and then --set and --seed.
bool options_apply(const Options *options, Scene *scene, GError **error);

#endif
