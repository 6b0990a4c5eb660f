// An engine's place in its video: the frame that is on the device, and how the next one is chosen.
#ifndef CORE_VIDEO_PLAYER_H
#define CORE_VIDEO_PLAYER_H

#include "core/input_file.h"

// Others may read the fields.
typedef struct {
    InputFile *input;
    Video *video;
    VideoFrame *shown; // Never NULL once cued.
    bool is_taken;
    bool is_seeking;
    VideoPlace goal; // Of that seek.
    bool is_broken;  // No more frames will come.
} Player;

Player *player_new(InputFile *input, GError **error);
void player_free(Player *player);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Player, player_free)

// Waits for the frame at a place, as video_seek() takes it, and shows it. A place past the end is
// refused, and the video then goes on from where it was.
bool player_cue(Player *player, Playhead playhead, GError **error);

Playhead player_playhead(const Player *player);

// Shows the frame for the next step. False with no error if it has not come in a moment.
bool player_advance(Player *player, GError **error);

// Chooses the frame for the next step.
bool player_seek(Player *player, VideoPlace place, GError **error);

// Where the video is, or is about to be. Its frame is -1 or its time NAN, if that is not known yet.
VideoPlace player_heading(const Player *player);

// Whether the next step's frame should show at once, and not in its turn.
bool player_is_urgent(const Player *player);

bool player_has_ended(const Player *player, bool loops);

#endif
