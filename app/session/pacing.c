#include "session/pacing.h"

#include "base/system.h"

// A window that has not asked for a picture in this long is hidden.
static const double hidden_after_seconds = 1;
// A tick is the time between two of the window's requests. A video starts half a tick out of phase
// with those. In phase, the slightest jitter would decide between no video frame and two.
static const double half_tick_seconds = 1.0 / 120;
static const double max_tick_seconds = 0.25;
enum { TICKS_PER_SECOND = 60 };

void pace_begin(Pace *pace, const Engine *engine) {
    pace->budget =
        engine_player(engine) && pace->recording_rate > 0 ? 0.5 / pace->recording_rate : 0;
    pace->recording_time = 0;
}

void pace_count_recording_frame(Pace *pace, const Engine *engine) {
    const double speed = fmin(engine_scene(engine)->speed, MAX_SPEED);
    pace->budget =
        fmin(pace->budget, engine_player(engine) ? 0 : engine_steps_per_picture(engine)) +
        speed * (engine_player(engine) ? 1 : TICKS_PER_SECOND) / pace->recording_rate;
    pace->recording_time = now();
}

double pace_step_seconds(const Engine *engine) {
    return (engine_player(engine) ? engine_player(engine)->shown->duration
                                  : 1.0 / TICKS_PER_SECOND) /
           fmin(engine_scene(engine)->speed, MAX_SPEED);
}

void pace_request(Pace *pace, const Engine *engine, bool adds_to_budget) {
    const double time = now();
    const double speed = engine_scene(engine)->speed;
    adds_to_budget &= pace->recording_rate == 0;
    if (adds_to_budget && engine_player(engine)) {
        const double elapsed = fmin(time - pace->request_time, max_tick_seconds);
        const double rate = fmin(speed, MAX_SPEED);
        pace->budget = pace->budget < 0
                           ? pace->budget + rate * elapsed
                           : rate * (fmin(elapsed, 8 * half_tick_seconds) - half_tick_seconds);
    } else if (adds_to_budget) {
        pace->budget += speed;
    }
    pace->request_time = time;
}

void pace_count_step(Pace *pace, const Engine *engine) {
    if (engine_player(engine))
        pace->budget = fmax(pace->budget, 0) - engine_player(engine)->shown->duration;
    else
        pace->budget = fmax(pace->budget - 1, 0);
}

void pace_limit(Pace *pace, const Engine *engine) {
    if (pace->recording_rate == 0)
        pace->budget =
            fmin(pace->budget, engine_scene(engine)->speed + engine_steps_per_picture(engine));
}

bool pace_allows_step(const Pace *pace, const Engine *engine) {
    const Player *player = engine_player(engine);
    const bool is_unpaced =
        engine_scene(engine)->speed == FULL_SPEED ||
        (player && (player->input->video.is_camera || player->shown->duration <= 0));
    if (pace->recording_rate > 0 && is_unpaced) // Step for as long as a frame lasts.
        return now() - pace->recording_time < 1.0 / pace->recording_rate;
    const bool is_due =
        player ? pace->budget >= 0 || player_is_urgent(player) || player->input->video.is_camera
               : pace->budget >= engine_steps_per_picture(engine);
    return is_due &&
           (pace->recording_rate > 0 || now() - pace->request_time < hidden_after_seconds);
}

double pace_step_fraction(const Pace *pace, const Engine *engine) {
    const double fastest_slow_motion = 1.0 / 16;
    return !engine_player(engine) && engine_scene(engine)->speed <= fastest_slow_motion
               ? fmin(pace->budget, 1)
               : NAN;
}

uint64_t pace_steps_allowed(const Pace *pace, const Engine *engine) {
    const double unit = engine_steps_per_picture(engine);
    const double budget = engine_scene(engine)->speed == FULL_SPEED ? INFINITY : pace->budget;
    return (uint64_t)(unit * floor(CLAMP(budget, unit, UINT32_MAX) / unit));
}
