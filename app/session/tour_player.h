// Plays a tour: it opens each stop, hands out the stop's commands when they are due, and keeps its
// time.
#ifndef SESSION_TOUR_PLAYER_H
#define SESSION_TOUR_PLAYER_H

#include "session/pacing.h"
#include "session/sim_switcher.h"

typedef struct TourPlayer TourPlayer;

extern const CommandGroup tour_commands; // Its target is a TourPlayer.

// The parts of the run that the player works with. They outlive it.
typedef struct {
    const Plan *plan;
    Controls *controls;
    RunMonitor *monitor;
    SimSwitcher *switcher;
    const Mailbox *outbox;
    const Pace *pace;
    const ViewState *view_state; // For the stops that `mark` adds.
} TourContext;

// Starts the plan's tour, if it has one. After a crash, it goes on at the stop that was on show.
TourPlayer *tour_player_new(TourContext context);
void tour_player_free(TourPlayer *player);

// Whether the tour has come to a stop that tour_player_open_stop() has yet to open.
bool tour_player_has_new_stop(const TourPlayer *player);
void tour_player_open_stop(TourPlayer *player);

// Does one thing that is due at the open stop, so that keys are heard in between, and returns
// whether there was any. If that is a command, `due` gets it, for the caller to carry out.
bool tour_player_advance(TourPlayer *player, const Command **due);

// Call these after each step, and after each frame of a recording.
void tour_player_count_step(TourPlayer *player);
void tour_player_count_recording_frame(TourPlayer *player);

// Whether the stop's clock is running, and something will be due by it.
bool tour_player_is_timed(const TourPlayer *player);

// Whether stops are still to come, so that the end of a sim must not end the run.
bool tour_player_has_more(const TourPlayer *player);

// Returns the scene file that the state on show comes from, or NULL.
const char *tour_player_scene_path(const TourPlayer *player);

// Adds the caption and the stop's number to a report.
void tour_player_report(const TourPlayer *player, Report *report);

#endif
