#include "cli/options.h"

#include <string.h>

#include "core/scene_input.h"
#include "core/settings.h"
#include "io/file.h"

// Values are taken as file names, which is GLib's way of leaving their bytes alone.
#define TEXT(name, letter, field, value, help) \
    { name, letter, 0, G_OPTION_ARG_FILENAME, &options->field, help, value }
#define TEXTS(name, letter, field, value, help) \
    { name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->field, help, value }
#define FLAG(name, field, help) \
    { name, 0, 0, G_OPTION_ARG_NONE, &options->field, help, NULL }

static GOptionEntry *entries_for(Options *options) {
    const GOptionEntry entries[] = {
        TEXT("device", 'd', device, "ID", "cuda, opencl, cpu, simt, or with a number: opencl:1"),
        TEXTS("set", 's', sets, "NAME=VALUE", "Set a parameter; repeats, and wins over the preset"),
        TEXT("preset", 'p', preset, "NAME", "Start from a preset"),
        TEXT("seed", 0, seed, "N", "Seed of the random numbers; 1 by default"),
        TEXT("steps", 'n', steps, "N", "Run N more steps at full speed, then exit"),
        FLAG("headless", headless, "No window; run until N steps, the end or Ctrl-C"),
        TEXTS("at", 0, ats, "STEP:COMMAND", "Run a command once STEP steps are done; repeats"),
        TEXTS("csv", 0, csvs, "FILE", "Write the observables after each step; - is stdout"),
        TEXTS("output", 'o', outputs, "FILE", "Write the sim's result at exit"),
        TEXTS("save", 0, saves, "FILE.npz", "Write a checkpoint at exit; FILE.ini, a scene"),
        FLAG("json", json, "Print one JSON object at exit"),
        TEXTS("screenshot", 0, screenshots, "FILE.png",
              "Save the picture at exit, also when headless"),
        TEXTS("record", 0, records, "FILE", "Record an .mp4 or a .gif, also when headless"),
        TEXT("fps", 0, fps, "N", "Frames a second of recordings; 30, or 25 for a GIF"),
        TEXTS("plot", 0, plots, "FILE", "Draw the plots at exit, as .png, .svg or .pdf"),
        TEXT("window", 0, window, "WxH", "Size of the window and its pictures; 1280x720"),
        FLAG("paused", paused, "Open paused"),
        FLAG("fullscreen", fullscreen, "Open on the full screen"),
        FLAG("no-panel", no_panel, "Open with the panel hidden"),
        TEXT("advance", 0, advance, "SECONDS", "Let a tour move on by itself; or off"),
        TEXT("rewind", 0, rewind, "MIB", "Memory for the states that Z goes back to; 256"),
        FLAG("allow-code", allow_code, "Let a scene load a sketch, plug-in or edited kernels"),
        TEXTS("load", 0, loads, "BUFFER=FILE", "Fill a buffer from .npy, CSV or a picture"),
        TEXTS("dump", 0, dumps, "BUFFER=FILE.npy", "Write a buffer at exit"),
        TEXTS("expect", 0, expects, "BUFFER=FILE.npy",
              "Compare a buffer with a known answer at exit"),
        TEXT("tolerance", 0, tolerance, "X", "How far floats may differ, as a share of their size"),
        TEXT("compare", 0, compare, "ID[/KERNEL]",
             "Take each step on a second device or kernel too"),
        FLAG("check", check, "Check every launch for bad indices, races and more"),
        TEXTS("define", 'D', defines, "NAME=VALUE", "Define a macro in kernel builds"),
        TEXTS("include", 'I', include_folders, "DIR", "Look for a CUDA program's headers in DIR"),
        TEXTS("with", 0, more_files, "FILE.cpp", "Build a CUDA program with this host code too"),
        TEXTS("only", 0, only_kernels, "KERNEL", "Record only this kernel's launches; repeats"),
        TEXT("launches", 0, launches, "FIRST-LAST", "Which of those to record; 1-1000"),
        TEXT("limit", 0, limit, "MIB", "The size of a recording's arrays; 1024"),
        FLAG("fast-math", fast_math, "Build kernels with fast, less exact mathematics"),
        TEXT("kernels", 0, kernels, "DIR", "Take kernel sources from DIR, and follow edits"),
        TEXT("time-limit", 0, time_limit, "SECONDS",
             "For one launch of your own kernels; 0 is none"),
        TEXTS("over", 0, overs, "NAME=VALUES",
              "Sweep: 1.5:3.5:0.1, 1:1024:x2 or A,B,C; once or twice"),
        TEXT("warmup", 0, warmup, "N", "Sweep: steps at each point that count in no average"),
        TEXT("repeats", 0, repeats, "N", "Sweep: runs at each point, each on the next seed"),
        TEXTS("y", 0, ys, "NAME", "Sweep: what to plot; repeats"),
        FLAG("log", log, "Sweep: plot on log axes"),
        {"preflight", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options->preflight},
        {"serve", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options->serve},
        FLAG("no-share", no_share, "Copy the picture through main memory"),
        FLAG("version", version, "Print the version"),
        TEXTS(G_OPTION_REMAINING, 0, words, NULL, NULL),
        {NULL},
    };
    return g_memdup2(entries, sizeof entries);
}

// Returns a copy of `argv` with each -DNAME=VALUE spelt as --define=NAME=VALUE, and likewise -IDIR.
// Compilers take those as one word, so people will write them so, but GLib does not.
static GStrv expand_defines(char **argv) {
    GStrv words = g_strdupv(argv);
    for (char **word = words; *word && !g_str_equal(*word, "--"); word++) {
        const bool is_define = g_str_has_prefix(*word, "-D");
        if (!(is_define || g_str_has_prefix(*word, "-I")) || (*word)[2] == '\0')
            continue;
        g_autofree char *joined = *word;
        *word = g_strconcat(is_define ? "--define=" : "--include=", joined + 2, NULL);
    }
    return words;
}

// GLib's own printing would turn the help's ellipsis into a question mark in the C locale.
static void print_verbatim(const char *text) {
    fputs(text, stdout);
}

bool options_parse(Options *options, char **argv, GError **error) {
    g_set_print_handler(print_verbatim);
    g_set_prgname("kernelscope");
    g_autoptr(GOptionContext) context = g_option_context_new(
        "[SIM [INPUT] | TOUR | SCENE.ini | CHECKPOINT.npz | SKETCH.cl | PLUGIN.so | RECORDING]");
    g_option_context_set_summary(
        context,
        "Shows GPU kernels at work, live, on CUDA, OpenCL or the CPU. Press H in the window.\n\n"
        "  kernelscope PROGRAM.cu [-- ARG…]   run a whole CUDA program, with or without a GPU\n"
        "  kernelscope capture DIR -- COMMAND…   record an OpenCL or CUDA program's launches\n"
        "  kernelscope list [SIM]      the sims, or one sim's parameters and presets\n"
        "  kernelscope list lessons    the lessons of a GPU course, each of which opens by its "
        "name\n"
        "  kernelscope list puzzles    the puzzles, in order\n"
        "  kernelscope list tours      the built-in tours\n"
        "  kernelscope list commands   every command, with its keys\n"
        "  kernelscope devices         every device, and what is missing\n"
        "  kernelscope bench [SIM]     timed runs of each device and kernel; an INPUT may follow\n"
        "  kernelscope sweep SIM --over NAME=1:2:0.1   measure a curve, as a table and a figure\n"
        "  kernelscope profile SIM     count a step's memory traffic and idle lanes, line by line\n"
        "  kernelscope edit SIM DIR    write that sim's kernels to DIR, for --kernels\n"
        "  kernelscope edit LESSON DIR  write that lesson's sketch to DIR\n"
        "  kernelscope edit puzzles DIR   write the puzzles, each of which opens as a file\n"
        "  kernelscope grade ASSIGNMENT SUBMISSION…   mark kernels, by a puzzle or your own file\n"
        "  kernelscope edit sketches DIR   write the example sketches and exercises\n"
        "  kernelscope edit tours DIR  write the built-in tours");
    g_option_context_set_description(
        context,
        "Examples:\n"
        "  kernelscope ising --preset all-temperatures\n"
        "  kernelscope nbody bodies.csv --set softening=0\n"
        "  kernelscope tracker clip.mp4 --set box=160,60,80,140\n"
        "  kernelscope showcase --fullscreen\n"
        "  kernelscope nbody --headless -n 600 --no-panel --record galaxies.mp4\n"
        "  kernelscope heat.cl --check\n"
        "  kernelscope sweep pi --over groups=1:1024:x2 --plot amdahl.svg\n"
        "  kernelscope --headless -n 1000 --set temperature=2 --at '500:device cpu' --csv -\n\n"
        "Exit status: 0 done, 1 the run failed, 2 wrong usage or bad input,\n"
        "3 a comparison or a check found a fault.\n");
    g_autofree GOptionEntry *entries = entries_for(options);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) arguments = expand_defines(argv);
    g_autoptr(GError) why = NULL;
    if (!g_option_context_parse_strv(context, &arguments, &why))
        return refusal(error, "%s; see 'kernelscope --help'", why->message);
    if (!options->words)
        options->words = g_new0(char *, 1);
    return true;
}

void options_clear(Options *options) {
    g_autofree GOptionEntry *entries = entries_for(options);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (entry->arg == G_OPTION_ARG_FILENAME)
            g_free(*(char **)entry->arg_data);
        else if (entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_strfreev(*(GStrv *)entry->arg_data);
    }
}

char *options_find_other(const Options *options, const char *allowed) {
    g_auto(GStrv) names = split_words(allowed);
    Options copy = *options;
    g_autofree GOptionEntry *entries = entries_for(&copy);
    for (const GOptionEntry *entry = entries; *entry->long_name; entry++) {
        const bool given = entry->arg == G_OPTION_ARG_NONE ? *(gboolean *)entry->arg_data
                                                           : *(void **)entry->arg_data != NULL;
        if (given && !g_strv_contains((const char *const *)names, entry->long_name))
            return g_strdup(entry->long_name);
    }
    return NULL;
}

bool options_allow(const Options *options, const char *allowed, size_t max_words, GError **error) {
    if (g_strv_length(options->words) > max_words)
        return refusal(error, "unexpected '%s'; see 'kernelscope --help'",
                       options->words[max_words]);
    g_autofree char *other = options_find_other(options, allowed);
    return !other || refusal(error, "'%s' does not take --%s", options->words[0], other);
}

bool options_apply(const Options *options, Scene *scene, GError **error) {
    if (options->preset && !scene_use_preset(scene, options->preset, error))
        return false;
    const bool is_given_input = scene->sim->input_settings && scene->input && options->words[1] &&
                                !has_extension(options->words[1], ".npz");
    if (is_given_input && !scene_apply_input_settings(scene, error))
        return false;
    for (char **set = options->sets; set && *set; set++)
        if (!scene_assign(scene, *set, error))
            return false;
    return !options->seed || parse_count(options->seed, "--seed", UINT64_MAX, &scene->seed, error);
}
