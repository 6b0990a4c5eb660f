// Gives a decoder's frames their numbers, times and durations, and seeks among them exactly.
#ifndef MEDIA_FRAME_READER_H
#define MEDIA_FRAME_READER_H

#include "media/decoder.h"
#include "media/video.h"

// Times that differ by less are the same.
#define TIME_TOLERANCE 1e-6

typedef struct {
    AVFrame *frame; // NULL if there is none.
    VideoPlace place;
    bool is_damaged;
    double decode_seconds;
} Decoded;

typedef struct {
    Decoder *decoder;
    Decoded current;
    Decoded ahead; // Tells how long `current` lasts, and whether it is the last. Not for a camera.
    bool ends_badly;
    double default_duration;
    VideoPlace last;        // Of the frame decoded last.
    int64_t base_stamp;     // A frame with this timestamp...
    double base_time;       // ...has this time.
    int64_t first_pts;      // Of frame 0.
    int64_t first_doubtful; // From this frame on, only decoding tells a frame's number and time.
} Reader;

// It is then at frame 0.
Reader *reader_open(MediaSource *source, int threads, GError **error);
void reader_free(Reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)

// Of the current frame.
bool reader_is_last(const Reader *reader);
double reader_duration(const Reader *reader);

// Goes to the next frame, or from the last to the first. After an error, it can only be freed.
bool reader_advance(Reader *reader, GError **error);

// Takes a place as video_seek does. Once `abandon` is set, it stops at some other frame.
bool reader_seek(Reader *reader, VideoPlace place, const atomic_bool *abandon, GError **error);

#endif
