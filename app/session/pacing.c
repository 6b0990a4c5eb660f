#include "session/pacing.h"

#include "base/system.h"

// A window that has not asked for a picture in this long is hidden.
static const double unwatched_seconds = 1;
// A video starts half a beat of the window out of step with it. In step, the least jitter would
// decide between no frame and two.
static const double half_beat_seconds = 1.0 / 120;
static const double max_beat_seconds = 0.25;
enum { BEATS_A_SECOND = 60 };

static double steps_to_a_picture(const Engine *engine) {
    return MAX(engine_sim(engine)->steps_per_picture, 1);
}

void pace_begin(Pace *pace, const Engine *engine) {
    pace->earned =
        engine_player(engine) && pace->recording_rate > 0 ? 0.5 / pace->recording_rate : 0;
    pace->recording_time = 0;
}

void pace_count_recording_frame(Pace *pace, const Engine *engine) {
    const double speed = fmin(engine_scene(engine)->speed, MAX_SPEED);
    pace->earned = fmin(pace->earned, engine_player(engine) ? 0 : steps_to_a_picture(engine)) +
                   speed * (engine_player(engine) ? 1 : BEATS_A_SECOND) / pace->recording_rate;
    pace->recording_time = now();
}

double pace_step_seconds(const Engine *engine) {
    return (engine_player(engine) ? engine_player(engine)->shown->duration : 1.0 / BEATS_A_SECOND) /
           fmin(engine_scene(engine)->speed, MAX_SPEED);
}

void pace_request(Pace *pace, const Engine *engine, bool paid) {
    const double time = now();
    const double speed = engine_scene(engine)->speed;
    paid &= pace->recording_rate == 0;
    if (paid && engine_player(engine)) {
        const double beat = fmin(time - pace->request_time, max_beat_seconds);
        const double rate = fmin(speed, MAX_SPEED);
        pace->earned = pace->earned < 0
                           ? pace->earned + rate * beat
                           : rate * (fmin(beat, 8 * half_beat_seconds) - half_beat_seconds);
    } else if (paid) {
        pace->earned += speed;
    }
    pace->request_time = time;
}

void pace_count_step(Pace *pace, const Engine *engine) {
    if (engine_player(engine))
        pace->earned = fmax(pace->earned, 0) - engine_player(engine)->shown->duration;
    else
        pace->earned = fmax(pace->earned - 1, 0);
}

void pace_limit(Pace *pace, const Engine *engine) {
    if (pace->recording_rate == 0)
        pace->earned = fmin(pace->earned, engine_scene(engine)->speed + steps_to_a_picture(engine));
}

bool pace_allows_step(const Pace *pace, const Engine *engine) {
    const Player *player = engine_player(engine);
    const bool is_unpaced =
        engine_scene(engine)->speed == FULL_SPEED ||
        (player && (player->input->video.is_camera || player->shown->duration <= 0));
    if (pace->recording_rate > 0 && is_unpaced) // What fits in the frame's time will have to do.
        return now() - pace->recording_time < 1.0 / pace->recording_rate;
    const bool is_due =
        player ? pace->earned >= 0 || player_is_urgent(player) || player->input->video.is_camera
               : pace->earned >= steps_to_a_picture(engine);
    return is_due && (pace->recording_rate > 0 || now() - pace->request_time < unwatched_seconds);
}
