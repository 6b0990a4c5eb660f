// What an engine does besides, when its sim plays a video.
#include "engine/engine.h"

static const double parts_weight = 0.08; // Of the latest step, in the times that the panel shows.

bool engine_give_video(const Engine *engine, Scene *scene, GError **error) {
    if (scene->sim->plays_video && !scene->input)
        scene->input = engine->player ? input_file_ref(engine->player->input)
                                      : input_file_of_video(NULL, error);
    return scene->input || !scene->sim->plays_video;
}

static VideoPlace opening_of(const Scene *scene) {
    return (VideoPlace){scene->sim->first_frame ? scene->sim->first_frame(scene->params) : 0, NAN};
}

bool engine_cue(Engine *engine, const Scene *scene, const Snapshot *saved, GError **error) {
    if (!scene->sim->plays_video)
        return true;
    const Playhead playhead = saved ? saved->playhead : (Playhead){opening_of(scene)};
    if (engine->player && engine->player->input == scene->input)
        return player_cue(engine->player, playhead, error);
    g_autoptr(Player) player = player_new(scene->input, error);
    if (!player || !player_cue(player, playhead, error))
        return false;
    g_clear_pointer(&engine->player, player_free);
    engine->player = g_steal_pointer(&player);
    engine_set_looping(engine, engine->loops);
    return true;
}

void engine_set_looping(Engine *engine, bool loops) {
    engine->loops = loops;
    if (loops && engine->player)
        video_keep_up(engine->player->video);
}

void engine_queue_frame(const Engine *engine, Queue *queue) {
    if (!engine->player)
        return;
    const VideoFrame *shown = engine->player->shown;
    queue_upload(queue, &ks_pixels, g_bytes_get_data(shown->pixels, NULL));
}

bool engine_next_frame(Engine *engine, GError **error) {
    Player *player = engine->player;
    if (engine_has_ended(engine))
        return failure(error, "'%s' has ended", player->input->name);
    const bool comes_round = player->shown->is_last && !player_is_urgent(player);
    if ((comes_round && !player_seek(player, opening_of(engine->scene), error)) ||
        !player_advance(player, error))
        return false;
    if (player->shown->warning)
        warning_add(&engine->warning, "'%s': %s", player->input->name, player->shown->warning);
    return true;
}

void engine_note_parts(Engine *engine) {
    const StepTime *time = &engine->step_time;
    const double parts[TIME_PARTS] = {time->decode, time->device.upload, time->device.kernel,
                                      time->device.download};
    // The first step on a device is often many times slower, and is soon forgotten.
    const double weight = engine->steps_timed++ < 3 ? 1 : parts_weight;
    for (int i = 0; i < TIME_PARTS; i++)
        engine->parts[i] += weight * (parts[i] - engine->parts[i]);
    engine->pace += weight * (time->wall - engine->pace); // So that the rate agrees with them.
}
