#include "session/tour_position.h"

#include <string.h>

static const GArray *cues_of(const TourPosition *position) {
    return tour_stop(position->tour, position->stop)->cues;
}

static void arrive(TourPosition *position, unsigned stop) {
    position->stop = stop;
    position->is_open = false;
    position->steps = 0;
    position->seconds = 0;
    memset(position->done, 0, sizeof position->done);
}

void tour_position_take(TourPosition *position, Tour *tour, unsigned stop) {
    tour_position_clear(position);
    position->tour = tour;
    position->goal = stop;
    position->is_broken = false;
    arrive(position, stop);
}

void tour_position_renew(TourPosition *position, Tour *tour) {
    tour_position_clear(position);
    position->tour = tour;
}

void tour_position_clear(TourPosition *position) {
    g_clear_pointer(&position->tour, tour_unref);
}

void tour_position_go(TourPosition *position, unsigned goal, bool is_intact) {
    unsigned start = goal;
    while (!stop_starts_anew(tour_stop(position->tour, start)))
        start--;
    position->goal = goal;
    if (!is_intact || position->is_broken || start > position->stop || goal <= position->stop)
        arrive(position, start);
}

bool tour_position_set_advance(TourPosition *position, const char *text, GError **error) {
    const bool is_off = names_match(text, "off");
    double seconds = 0;
    if (!is_off && !parse_non_negative(text, "the time", &seconds, error))
        return false;
    if (position) {
        position->advance = seconds;
        position->is_held = is_off;
        position->seconds = 0;
    }
    return true;
}

void tour_position_note_opened(TourPosition *position, bool has_worked) {
    position->is_open = true;
    if (stop_starts_anew(tour_stop(position->tour, position->stop)))
        position->is_broken = !has_worked;
    if (!has_worked)
        tour_position_skip_cues(position);
}

void tour_position_skip_cues(TourPosition *position) {
    memset(position->done, true, sizeof position->done);
}

static bool is_earlier(const Cue *a, const Cue *b) {
    return a->seconds < b->seconds || (a->seconds == b->seconds && a->steps < b->steps);
}

const Cue *tour_position_take_cue(TourPosition *position) {
    const Cue *cues = (const Cue *)cues_of(position)->data;
    const Cue *first = NULL;
    for (unsigned i = 0; i < cues_of(position)->len; i++) {
        const bool is_due =
            position->stop < position->goal ||
            (cues[i].steps <= position->steps && cues[i].seconds <= position->seconds);
        if (!position->done[i] && is_due && (!first || is_earlier(&cues[i], first)))
            first = &cues[i];
    }
    if (first)
        position->done[first - cues] = true;
    return first;
}

bool tour_position_skip_ahead(TourPosition *position) {
    if (position->stop == position->goal)
        return false;
    arrive(position, position->stop + 1);
    return true;
}

// A stop lasts a moment at the least, or a tour of such stops would leave no time for keys.
static double time_to_stay(const TourPosition *position) {
    const double min_seconds = 0.1;
    const double unwatched_seconds = 10;
    const double own = tour_stop(position->tour, position->stop)->seconds;
    const double seconds = position->is_held ? 0 : own > 0 ? own : position->advance;
    if (position->tour->is_scene)
        return INFINITY;
    return seconds > 0              ? fmax(seconds, min_seconds)
           : position->is_unwatched ? unwatched_seconds
                                    : INFINITY;
}

bool tour_position_is_time_up(const TourPosition *position) {
    return position->seconds >= time_to_stay(position);
}

double tour_position_next_time(const TourPosition *position) {
    double time = time_to_stay(position);
    for (unsigned i = 0; i < cues_of(position)->len; i++) {
        const Cue *cue = &g_array_index(cues_of(position), Cue, i);
        time = !position->done[i] && cue->seconds > position->seconds ? fmin(time, cue->seconds)
                                                                      : time;
    }
    return time;
}

bool tour_position_awaits_steps(const TourPosition *position) {
    for (unsigned i = 0; i < cues_of(position)->len; i++)
        if (!position->done[i] && g_array_index(cues_of(position), Cue, i).steps > position->steps)
            return true;
    return false;
}
