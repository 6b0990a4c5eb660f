// A player is an engine's position in its video: the current frame, and how the next one is chosen.
#ifndef CORE_VIDEO_PLAYER_H
#define CORE_VIDEO_PLAYER_H

#include "core/input_file.h"

// Other modules may read the fields, but not write them.
typedef struct {
    InputFile *input;
    Video *video;
    VideoFrame *shown;  // The current frame. Never NULL after player_cue() has succeeded.
    bool is_taken;      // A step has used the current frame, so the next step gets another.
    bool is_seeking;    // The frame that player_seek() asked for has not arrived yet.
    VideoPosition goal; // The place that player_seek() asked for.
    bool is_broken;     // Decoding has failed, so no more frames will come.
} Player;

// Opens the input's video, and takes a reference to the input. Call player_cue() next.
Player *player_new(InputFile *input, GError **error);
void player_free(Player *player);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Player, player_free)

// Seeks to a place, given as for video_seek(), waits for its frame and makes that the current one.
// A place past the end is refused, and the video then goes on from where it was.
bool player_cue(Player *player, Playhead playhead, GError **error);

Playhead player_playhead(const Player *player);

// Makes the next step's frame the current one. Returns false with no error if that frame has not
// been decoded within a few milliseconds.
bool player_advance(Player *player, GError **error);

// Chooses the frame for the next step, without waiting for it. Refuses a camera or a pipe.
bool player_seek(Player *player, VideoPosition place, GError **error);

// Returns the current place, or during a seek, its goal. A goal's frame is -1 or its time is NAN,
// if that is not known yet.
VideoPosition player_target_place(const Player *player);

// Whether the next step's frame is due at once, regardless of the playback speed. That is so after
// a cue or a seek.
bool player_is_urgent(const Player *player);

// Whether no further step can get a frame. With `loops`, a video that can seek starts again.
bool player_has_ended(const Player *player, bool loops);

#endif
