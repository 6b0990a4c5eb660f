// Where a run is in its tour, and what is due next. The guide only keeps track: the runner opens
// the stops and carries out the commands.
#ifndef SESSION_TOUR_POSITION_H
#define SESSION_TOUR_POSITION_H

#include "session/tour.h"

// Others may read the fields, and set those that say so.
typedef struct {
    Tour *tour;     // Or NULL.
    unsigned stop;  // The one that is being set up or shown.
    unsigned goal;  // While that is further on, the stops on the way are hurried through.
    bool is_open;   // Its scene has been set.
    bool is_broken; // The sim that it needs has not started.
    bool done[MAX_CUES + 1];

    // Since the stop was opened, for the runner to count on.
    uint64_t steps;
    double seconds;

    // These too are for the runner to set.
    double advance;    // The seconds of a stop that gives none. At 0, it waits for a key.
    bool is_held;      // Every stop waits for a key.
    bool is_unwatched; // No key can come, so none does.
} TourPosition;

// Takes the tour, and is then at one of its stops, which is still to be opened.
void tour_position_take(TourPosition *position, Tour *tour, unsigned stop);
void tour_position_renew(TourPosition *position,
                         Tour *tour); // The same file, read again. The place is kept.
void tour_position_clear(TourPosition *position);

// With `is_intact`, the sim is as the present stop has left it, and later ones can go on from it.
void tour_position_go(TourPosition *position, unsigned goal, bool is_intact);

// Takes "SECONDS" or "off". `guide` may be NULL, to check that.
bool tour_position_set_advance(TourPosition *position, const char *text, GError **error);

void tour_position_note_opened(TourPosition *position, bool has_worked);

// The stop's commands are not wanted, as what they did is there already.
void tour_position_skip_cues(TourPosition *position);

// A command that is due, which then counts as done. Or NULL.
const Cue *tour_position_take_cue(TourPosition *position);

// With no command due, steps on towards the goal, and says if it did.
bool tour_position_skip_ahead(TourPosition *position);

bool tour_position_is_time_up(const TourPosition *position);

// The stop's time at which something is next due. INFINITY if nothing is.
double tour_position_next_time(const TourPosition *position);

// Whether a command waits for more steps.
bool tour_position_awaits_steps(const TourPosition *position);

#endif
