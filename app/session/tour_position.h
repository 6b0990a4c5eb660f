// Where a run is in its tour, and what is due next. This module only keeps track. The tour player
// opens the stops, and the runner carries out the commands.
#ifndef SESSION_TOUR_POSITION_H
#define SESSION_TOUR_POSITION_H

#include "session/tour.h"

// Other modules may read all the fields, and set those that say so.
typedef struct {
    Tour *tour;          // Or NULL.
    unsigned stop;       // The index of the stop that is being set up or shown.
    unsigned goal;       // The stop to reach. Any on the way are set up without taking steps.
    bool is_open;        // The scene of `stop` has been set.
    bool has_sim_failed; // The sim that `stop` needs could not be started.
    bool done[MAX_STOP_COMMANDS + 1]; // Which commands have been given. The extra one is `camera`.

    // The steps and seconds since the stop was opened. The tour player advances them.
    uint64_t steps;
    double seconds;

    double advance_seconds; // How long a stop lasts if it sets no time. At 0, it waits for a key.
    bool waits_for_key;     // Every stop waits for a key, even one that sets a time.
    bool is_noninteractive; // No key can come, so no stop waits for one. The tour player sets this.
} TourPosition;

// Takes over a reference to `tour`, and goes to `stop`, which is then still to be opened.
void tour_position_start(TourPosition *position, Tour *tour, unsigned stop);

// Takes over a reference to a newer reading of the same file, and keeps the position.
void tour_position_replace_tour(TourPosition *position, Tour *tour);

// Drops the reference to the tour.
void tour_position_clear(TourPosition *position);

// Sets the goal, and goes back to the last stop at or before it that starts a sim. That is not
// needed for a later stop of the same sim, if the sim `can_continue` from the present stop.
void tour_position_go(TourPosition *position, unsigned goal, bool can_continue);

// Applies the argument of `advance`, which is "SECONDS" or "off", and restarts the stop's clock. If
// `position` is NULL, it only checks the text.
bool tour_position_set_advance(TourPosition *position, const char *text, GError **error);

// Marks the stop as open. Unless opening it `has_succeeded`, its commands are skipped.
void tour_position_note_opened(TourPosition *position, bool has_succeeded);

// Marks all of the stop's commands as given, for a state that already includes their effects.
void tour_position_skip_commands(TourPosition *position);

// Returns the earliest command that is due, and marks it as given. NULL if none is due. On the way
// to a later stop, all are due at once.
const TimedCommand *tour_position_take_due(TourPosition *position);

// Moves one stop towards the goal, once no command is due. Returns false if it is there already.
bool tour_position_skip_ahead(TourPosition *position);

// Whether the stop has lasted its time, so that the tour should move on.
bool tour_position_is_time_up(const TourPosition *position);

// Returns the time on the stop's clock at which a command or the next stop is due, or INFINITY.
double tour_position_next_time(const TourPosition *position);

// Returns the fewest further steps that one of the stop's commands waits for, or UINT64_MAX.
uint64_t tour_position_steps_awaited(const TourPosition *position);

#endif
