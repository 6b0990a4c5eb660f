// Where a run is in its tour, and what is due next. The guide only keeps track: the runner opens
// the stops and carries out the commands.
#ifndef SESSION_GUIDE_H
#define SESSION_GUIDE_H

#include "session/tour.h"

// Others may read the fields, and set those that say so.
typedef struct {
    Tour *tour;     // Or NULL.
    unsigned stop;  // The one that is being set up or shown.
    unsigned goal;  // While that is further on, the stops on the way are hurried through.
    bool is_open;   // Its scene has been set.
    bool is_broken; // The sim that it needs has not started.
    bool done[MOST_CUES + 1];

    // Since the stop was opened, for the runner to count on.
    uint64_t steps;
    double seconds;

    // These too are for the runner to set.
    double advance;    // The seconds of a stop that gives none. At 0, it waits for a key.
    bool is_held;      // Every stop waits for a key.
    bool is_unwatched; // No key can come, so none does.
} Guide;

// Takes the tour, and is then at one of its stops, which is still to be opened.
void guide_take(Guide *guide, Tour *tour, unsigned stop);
void guide_renew(Guide *guide, Tour *tour); // The same file, read again. The place is kept.
void guide_clear(Guide *guide);

// With `is_intact`, the sim is as the present stop has left it, and later ones can go on from it.
void guide_go(Guide *guide, unsigned goal, bool is_intact);

// Takes "SECONDS" or "off". `guide` may be NULL, to check that.
bool guide_set_advance(Guide *guide, const char *text, GError **error);

void guide_note_opened(Guide *guide, bool has_worked);

// The stop's commands are not wanted, as what they did is there already.
void guide_skip_cues(Guide *guide);

// A command that is due, which then counts as done. Or NULL.
const Cue *guide_take_cue(Guide *guide);

// With no command due, steps on towards the goal, and says if it did.
bool guide_hurry(Guide *guide);

bool guide_has_stayed_its_time(const Guide *guide);

// The stop's time at which something is next due. INFINITY if nothing is.
double guide_next_time(const Guide *guide);

// Whether a command waits for more steps.
bool guide_awaits_steps(const Guide *guide);

#endif
