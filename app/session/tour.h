// A scene or a tour, as its file has it. A scene is a tour of one stop. docs/tours.md describes the
// format.
#ifndef SESSION_TOUR_H
#define SESSION_TOUR_H

#include "core/command.h"
#include "io/ini.h"

enum { TOUR_FORMAT = 1, MAX_STOPS = 1000, MAX_CUES = 1000, MAX_CAPTION_LENGTH = 500 };
enum { MAX_TOUR_SIZE = 1 << 20 }; // In bytes.

// A command that waits for so many steps and seconds of its stop.
typedef struct {
    unsigned line;
    uint64_t steps;
    double seconds;
    Command *command;
} Cue;

// What the file leaves out is NULL.
typedef struct {
    unsigned line;
    const IniItem *sim, *preset, *seed, *input, *checkpoint;
    GPtrArray *params, *views; // Of IniItem: those of [params], and of [view].
    GArray *cues;              // Of Cue.
    GString *caption;
    double seconds; // Until the tour moves on by itself. 0 if it does not.
} Stop;

typedef struct {
    char *name;       // As typed.
    char *folder;     // That its paths start from.
    bool is_built_in; // Then `name` is no path.
    bool is_scene;    // It has no [stop].
    const char *title, *help;
    GArray *stops; // Of Stop. Never empty.

    // The code that it asks for, with paths from the current folder. Each may be NULL.
    char *own; // A sketch or a plug-in.
    char *kernels;
    GStrv defines;
    unsigned code_line; // The first that asks for any, or 0.

    GArray *items;
} Tour;

// Returns a tour without stops, for the parser to fill in.
Tour *tour_new(const char *name);
Tour *tour_ref(Tour *tour);
void tour_unref(Tour *tour);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tour, tour_unref)

static inline const Stop *tour_stop(const Tour *tour, unsigned index) {
    return &g_array_index(tour->stops, Stop, index);
}

// False for a scene, and for NULL.
static inline bool tour_has_stops(const Tour *tour) {
    return tour && !tour->is_scene;
}

// Whether any of its commands passes a test.
typedef bool CommandTest(const Command *command, const void *data);
bool tour_has_cue(const Tour *tour, CommandTest *passes, const void *data);

bool caption_check(const char *text, GError **error);

// If not, it goes on with the sim of the stop before.
static inline bool stop_starts_anew(const Stop *stop) {
    return stop->sim || stop->checkpoint;
}

// Puts the place before the error's message, and is false.
bool tour_prefix_error(const Tour *tour, unsigned line, GError **error);

// Whether the stop's sim is a sketch or a plug-in.
bool stop_is_own(const Stop *stop);

#endif
