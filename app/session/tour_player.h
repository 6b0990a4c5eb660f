// The tour player opens each stop of a tour, hands out the stop's commands when they are due, and
// keeps the stop's clock.
#ifndef SESSION_TOUR_PLAYER_H
#define SESSION_TOUR_PLAYER_H

#include "session/pacing.h"
#include "session/sim_switcher.h"

typedef struct TourPlayer TourPlayer;

extern const CommandGroup tour_commands; // The target of its handlers is a TourPlayer.

// The parts of the run that the player works with. They must outlive the player.
typedef struct {
    const Plan *plan;
    Controls *controls;
    RunMonitor *monitor;
    SimSwitcher *switcher;
    const Mailbox *outbox;
    const Pace *pace;
    const ViewState *view_state; // For the stops that `mark` adds.
} TourContext;

// Starts the plan's tour, if it has one. After a crash, the tour goes on at the stop that was open.
TourPlayer *tour_player_new(TourContext context);
void tour_player_free(TourPlayer *player);

// Whether the tour has come to a stop that tour_player_open_stop() has yet to open.
bool tour_player_has_new_stop(const TourPlayer *player);

// Opens that stop, which may replace the current engine. A failure is reported to the run monitor.
void tour_player_open_stop(TourPlayer *player);

// Does one thing that is due at the open stop, and returns false if nothing was. It does only one,
// so that the runner can handle keys in between. If a command is due, `*due` gets it, for the
// caller to carry out. The tour keeps ownership of the command.
bool tour_player_advance(TourPlayer *player, const Command **due);

// Returns how many steps may be taken before the tour can have something to do.
uint64_t tour_player_steps_until_due(const TourPlayer *player);

// Call it after each step.
void tour_player_count_step(TourPlayer *player);

// Call it after each frame of a recording, as the frames then drive the stop's clock.
void tour_player_count_recording_frame(TourPlayer *player);

// Whether the stop's clock is running, and a command or the next stop is waiting for it.
bool tour_player_is_timed(const TourPlayer *player);

// Whether stops are still to come, so that the end of a sim must not end the run.
bool tour_player_has_more(const TourPlayer *player);

// Whether the tour has a command that looks back at the step before it.
bool tour_player_looks_back(const TourPlayer *player);

// Returns the scene file that the current state comes from, or NULL.
const char *tour_player_scene_path(const TourPlayer *player);

// Adds the caption and the stop's number to a report.
void tour_player_report(const TourPlayer *player, Report *report);

#endif
