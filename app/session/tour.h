// A parsed tour file. A tour is a list of stops, each of which sets up a scene and may give
// commands. A scene file is a tour of one stop. docs/tours.md describes the format.
#ifndef SESSION_TOUR_H
#define SESSION_TOUR_H

#include "core/command.h"
#include "io/ini.h"
#include "user/user_code.h"

enum { TOUR_FORMAT = 1, MAX_STOPS = 1000, MAX_STOP_COMMANDS = 1000, MAX_CAPTION_LENGTH = 500 };
enum { MAX_TOUR_SIZE = 1 << 20 }; // In bytes.

// A command that is due once its stop has run for both `steps` and `seconds`.
typedef struct {
    unsigned line;
    uint64_t steps;
    double seconds;
    Command *command;
} TimedCommand;

// One stop. Its IniItems point into Tour.items, and are NULL where the file leaves a key out.
typedef struct {
    unsigned line;
    const IniItem *sim, *preset, *seed, *input, *checkpoint;
    GPtrArray *params, *views; // Of IniItem: the keys of [params], and those of [view].
    GArray *commands;          // Of TimedCommand.
    GString *caption;
    char *code_path;           // The file of its sketch or plug-in, or NULL.
    const UserCode *secondary; // Once the tour is bound: its sketch, if that is a secondary one.
    double seconds; // How long until the tour moves on by itself, or 0 if the stop sets no time.
} Stop;

typedef struct {
    char *name;               // The file's path or the built-in tour's name, as typed.
    char *folder;             // The folder that the tour's relative paths start from.
    bool is_built_in;         // It is embedded in the program, so `name` is not a path.
    bool is_scene;            // The file has no [stop] heading.
    const char *title, *help; // Each is NULL if the file leaves it out.
    bool looks_back;          // It has a command that needs a record of the step before it.
    GArray *stops;            // Of Stop. Never empty.

    // The user code that the tour asks for, with paths from the current folder. Each may be NULL.
    char *user_sim_path; // The plug-in, or else the first sketch. Any others are secondary.
    char *kernels;       // A folder of edited kernels.
    GStrv defines;
    unsigned code_line; // The first line that asks for user code, or 0.

    GArray *items; // Of IniItem: every heading and key of the file.
} Tour;

// Returns a tour without stops, for the parser to fill in. Tours are reference-counted.
Tour *tour_new(const char *name);
Tour *tour_ref(Tour *tour);
void tour_unref(Tour *tour);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tour, tour_unref)

static inline const Stop *tour_stop(const Tour *tour, unsigned index) {
    return &g_array_index(tour->stops, Stop, index);
}

// Whether the tour has [stop] headings. False for a scene, and for NULL.
static inline bool tour_has_stops(const Tour *tour) {
    return tour && !tour->is_scene;
}

typedef bool CommandTest(const Command *command, const void *data);

// Whether `passes` returns true for any command of any stop. `data` is handed on to it.
bool tour_has_command(const Tour *tour, CommandTest *passes, const void *data);

// Refuses a caption of more than MAX_CAPTION_LENGTH characters.
bool caption_check(const char *text, GError **error);

// Whether the stop starts a sim. Otherwise it goes on with the sim of the stop before.
static inline bool stop_starts_sim(const Stop *stop) {
    return stop->sim || stop->checkpoint;
}

// Puts the tour's name and `line` in front of the error's message. Always returns false.
bool tour_prefix_error(const Tour *tour, unsigned line, GError **error);

// Whether the stop's sim is a sketch or a plug-in.
bool stop_uses_user_sim(const Stop *stop);

#endif
