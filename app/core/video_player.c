#include "core/video_player.h"

#include <math.h>

// How long to wait for a frame. The engine takes commands and draws between waits.
static const double frame_timeout_seconds = 0.004;

Player *player_new(InputFile *input, GError **error) {
    Video *video = input_file_play(input, error);
    if (!video)
        return NULL;
    Player *player = g_new0(Player, 1);
    player->input = input_file_ref(input);
    player->video = video;
    return player;
}

void player_free(Player *player) {
    g_clear_pointer(&player->shown, video_frame_free);
    video_close(player->video);
    input_file_unref(player->input);
    g_free(player);
}

static VideoFrame *take_frame(Player *player, double timeout, GError **error) {
    GError *why = NULL;
    VideoFrame *frame = video_take(player->video, timeout, &why);
    player->is_broken = why != NULL;
    if (why)
        g_propagate_prefixed_error(error, why, "cannot go on with '%s': ", player->input->name);
    return frame;
}

static void set_current_frame(Player *player, VideoFrame *frame, bool is_taken) {
    g_clear_pointer(&player->shown, video_frame_free);
    player->shown = frame;
    player->is_taken = is_taken;
    player->is_seeking = false;
}

static void resume_after_current_frame(Player *player) {
    const VideoFrame *shown = player->shown;
    if (shown)
        video_seek(player->video,
                   (VideoPosition){shown->is_last ? 0 : shown->place.frame + 1, NAN});
    player->is_seeking = false;
}

// A source that cannot seek reaches a frame's number by decoding up to it. But a place with a time
// is from an earlier run, and a live source would take as long again to reach it.
static bool reads_up_to(const VideoInfo *info, VideoPosition place) {
    return !info->can_seek && isnan(place.time);
}

bool player_cue(Player *player, Playhead playhead, GError **error) {
    const VideoInfo *info = video_info(player->video);
    // A source that cannot seek restarts from its current frame, so there is nothing to wait for.
    if (player->shown && !info->can_seek && !info->is_still) {
        player->is_taken = false;
        return true;
    }
    video_seek(player->video, playhead.place);
    g_autoptr(VideoFrame) frame = take_frame(player, INFINITY, error);
    while (frame && reads_up_to(info, playhead.place) && !frame->is_last &&
           frame->place.frame < playhead.place.frame) {
        video_frame_free(frame);
        frame = take_frame(player, INFINITY, error);
    }
    if (!frame)
        return false;
    if (frame->is_last && frame->place.frame < playhead.place.frame) {
        resume_after_current_frame(player);
        return refusal(error,
                       "'%s' has no frame %" G_GINT64_FORMAT "; its last is %" G_GINT64_FORMAT
                       ", counted from 0",
                       player->input->name, playhead.place.frame, frame->place.frame);
    }
    const bool is_exact_frame = frame->place.frame == playhead.place.frame && info->can_seek;
    set_current_frame(player, g_steal_pointer(&frame),
                      playhead.is_taken && (is_exact_frame || info->is_still));
    return true;
}

Playhead player_playhead(const Player *player) {
    return (Playhead){player->shown->place, player->is_taken};
}

bool player_advance(Player *player, GError **error) {
    if (!player->is_taken && !player->is_seeking) {
        player->is_taken = true;
        return true;
    }
    VideoFrame *frame = take_frame(player, frame_timeout_seconds, error);
    if (frame)
        set_current_frame(player, frame, true);
    return frame != NULL;
}

bool player_seek(Player *player, VideoPosition place, GError **error) {
    const VideoInfo *info = video_info(player->video);
    if (!info->can_seek && !info->is_still)
        return refusal(error, "'%s' is %s, which cannot seek", player->input->name,
                       info->is_camera ? "a camera" : "a pipe");
    video_seek(player->video, place);
    player->goal = place;
    player->is_seeking = true;
    player->is_broken = false;
    return true;
}

VideoPosition player_target_place(const Player *player) {
    return player->is_seeking ? player->goal : player->shown->place;
}

bool player_is_urgent(const Player *player) {
    return player->is_seeking || !player->is_taken;
}

bool player_has_ended(const Player *player, bool loops) {
    const VideoInfo *info = video_info(player->video);
    if (player_is_urgent(player))
        return player->is_broken && player->is_taken;
    return player->is_broken ||
           (player->shown->is_last && !(loops && (info->can_seek || info->is_still)));
}
