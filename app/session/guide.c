#include "session/guide.h"

#include <string.h>

static const GArray *cues_of(const Guide *guide) {
    return tour_stop(guide->tour, guide->stop)->cues;
}

static void arrive(Guide *guide, unsigned stop) {
    guide->stop = stop;
    guide->is_open = false;
    guide->steps = 0;
    guide->seconds = 0;
    memset(guide->done, 0, sizeof guide->done);
}

void guide_take(Guide *guide, Tour *tour, unsigned stop) {
    guide_clear(guide);
    guide->tour = tour;
    guide->goal = stop;
    guide->is_broken = false;
    arrive(guide, stop);
}

void guide_renew(Guide *guide, Tour *tour) {
    guide_clear(guide);
    guide->tour = tour;
}

void guide_clear(Guide *guide) {
    g_clear_pointer(&guide->tour, tour_unref);
}

void guide_go(Guide *guide, unsigned goal, bool is_intact) {
    unsigned start = goal;
    while (!stop_starts_anew(tour_stop(guide->tour, start)))
        start--;
    guide->goal = goal;
    if (!is_intact || guide->is_broken || start > guide->stop || goal <= guide->stop)
        arrive(guide, start);
}

bool guide_set_advance(Guide *guide, const char *text, GError **error) {
    const bool is_off = names_match(text, "off");
    double seconds = 0;
    if (!is_off && !parse_amount(text, "the time", &seconds, error))
        return false;
    if (guide) {
        guide->advance = seconds;
        guide->is_held = is_off;
        guide->seconds = 0;
    }
    return true;
}

void guide_note_opened(Guide *guide, bool has_worked) {
    guide->is_open = true;
    if (stop_starts_anew(tour_stop(guide->tour, guide->stop)))
        guide->is_broken = !has_worked;
    if (!has_worked)
        guide_skip_cues(guide);
}

void guide_skip_cues(Guide *guide) {
    memset(guide->done, true, sizeof guide->done);
}

static bool is_earlier(const Cue *a, const Cue *b) {
    return a->seconds < b->seconds || (a->seconds == b->seconds && a->steps < b->steps);
}

const Cue *guide_take_cue(Guide *guide) {
    const Cue *cues = (const Cue *)cues_of(guide)->data;
    const Cue *first = NULL;
    for (unsigned i = 0; i < cues_of(guide)->len; i++) {
        const bool is_due = guide->stop < guide->goal ||
                            (cues[i].steps <= guide->steps && cues[i].seconds <= guide->seconds);
        if (!guide->done[i] && is_due && (!first || is_earlier(&cues[i], first)))
            first = &cues[i];
    }
    if (first)
        guide->done[first - cues] = true;
    return first;
}

bool guide_hurry(Guide *guide) {
    if (guide->stop == guide->goal)
        return false;
    arrive(guide, guide->stop + 1);
    return true;
}

// A stop lasts a moment at the least, or a tour of such stops would leave no time for keys.
static double time_to_stay(const Guide *guide) {
    const double least_seconds = 0.1;
    const double unwatched_seconds = 10;
    const double own = tour_stop(guide->tour, guide->stop)->seconds;
    const double seconds = guide->is_held ? 0 : own > 0 ? own : guide->advance;
    if (guide->tour->is_scene)
        return INFINITY;
    return seconds > 0           ? fmax(seconds, least_seconds)
           : guide->is_unwatched ? unwatched_seconds
                                 : INFINITY;
}

bool guide_has_stayed_its_time(const Guide *guide) {
    return guide->seconds >= time_to_stay(guide);
}

double guide_next_time(const Guide *guide) {
    double time = time_to_stay(guide);
    for (unsigned i = 0; i < cues_of(guide)->len; i++) {
        const Cue *cue = &g_array_index(cues_of(guide), Cue, i);
        time = !guide->done[i] && cue->seconds > guide->seconds ? fmin(time, cue->seconds) : time;
    }
    return time;
}

bool guide_awaits_steps(const Guide *guide) {
    for (unsigned i = 0; i < cues_of(guide)->len; i++)
        if (!guide->done[i] && g_array_index(cues_of(guide), Cue, i).steps > guide->steps)
            return true;
    return false;
}
