#include "session/tour_position.h"

#include <string.h>

static const GArray *commands_of(const TourPosition *position) {
    return tour_stop(position->tour, position->stop)->commands;
}

static void enter_stop(TourPosition *position, unsigned stop) {
    position->stop = stop;
    position->is_open = false;
    position->steps = 0;
    position->seconds = 0;
    memset(position->done, 0, sizeof position->done);
}

void tour_position_start(TourPosition *position, Tour *tour, unsigned stop) {
    tour_position_clear(position);
    position->tour = tour;
    position->goal = stop;
    position->has_sim_failed = false;
    enter_stop(position, stop);
}

void tour_position_replace_tour(TourPosition *position, Tour *tour) {
    tour_position_clear(position);
    position->tour = tour;
}

void tour_position_clear(TourPosition *position) {
    g_clear_pointer(&position->tour, tour_unref);
}

void tour_position_go(TourPosition *position, unsigned goal, bool can_continue) {
    unsigned start = goal;
    while (!stop_starts_sim(tour_stop(position->tour, start)))
        start--;
    position->goal = goal;
    if (!can_continue || position->has_sim_failed || start > position->stop ||
        goal <= position->stop)
        enter_stop(position, start);
}

bool tour_position_set_advance(TourPosition *position, const char *text, GError **error) {
    const bool is_off = names_match(text, "off");
    double seconds = 0;
    if (!is_off && !parse_non_negative(text, "the time", &seconds, error))
        return false;
    if (position) {
        position->advance_seconds = seconds;
        position->waits_for_key = is_off;
        position->seconds = 0;
    }
    return true;
}

void tour_position_note_opened(TourPosition *position, bool has_succeeded) {
    position->is_open = true;
    if (stop_starts_sim(tour_stop(position->tour, position->stop)))
        position->has_sim_failed = !has_succeeded;
    if (!has_succeeded)
        tour_position_skip_commands(position);
}

void tour_position_skip_commands(TourPosition *position) {
    memset(position->done, true, sizeof position->done);
}

static bool is_earlier(const TimedCommand *a, const TimedCommand *b) {
    return a->seconds < b->seconds || (a->seconds == b->seconds && a->steps < b->steps);
}

const TimedCommand *tour_position_take_due(TourPosition *position) {
    const TimedCommand *commands = (const TimedCommand *)commands_of(position)->data;
    const TimedCommand *first = NULL;
    for (unsigned i = 0; i < commands_of(position)->len; i++) {
        const bool is_due =
            position->stop < position->goal ||
            (commands[i].steps <= position->steps && commands[i].seconds <= position->seconds);
        if (!position->done[i] && is_due && (!first || is_earlier(&commands[i], first)))
            first = &commands[i];
    }
    if (first)
        position->done[first - commands] = true;
    return first;
}

bool tour_position_skip_ahead(TourPosition *position) {
    if (position->stop == position->goal)
        return false;
    enter_stop(position, position->stop + 1);
    return true;
}

// Returns how many seconds the stop lasts, or INFINITY. There is a minimum, as a tour of very short
// stops would leave no time to handle keys.
static double stop_duration(const TourPosition *position) {
    const double min_seconds = 0.1;
    const double noninteractive_seconds = 10;
    const double given = tour_stop(position->tour, position->stop)->seconds;
    const double seconds = position->waits_for_key ? 0
                           : given > 0             ? given
                                                   : position->advance_seconds;
    if (position->tour->is_scene)
        return INFINITY;
    return seconds > 0                   ? fmax(seconds, min_seconds)
           : position->is_noninteractive ? noninteractive_seconds
                                         : INFINITY;
}

bool tour_position_is_time_up(const TourPosition *position) {
    return position->seconds >= stop_duration(position);
}

double tour_position_next_time(const TourPosition *position) {
    double time = stop_duration(position);
    for (unsigned i = 0; i < commands_of(position)->len; i++) {
        const TimedCommand *timed = &g_array_index(commands_of(position), TimedCommand, i);
        time = !position->done[i] && timed->seconds > position->seconds ? fmin(time, timed->seconds)
                                                                        : time;
    }
    return time;
}

uint64_t tour_position_steps_awaited(const TourPosition *position) {
    uint64_t steps = UINT64_MAX;
    for (unsigned i = 0; i < commands_of(position)->len; i++) {
        const uint64_t due = g_array_index(commands_of(position), TimedCommand, i).steps;
        if (!position->done[i] && due > position->steps)
            steps = MIN(steps, due - position->steps);
    }
    return steps;
}
