// Gives a decoder's frames their numbers, times and durations, and seeks among them exactly.
#ifndef MEDIA_FRAME_READER_H
#define MEDIA_FRAME_READER_H

#include "media/decoder.h"
#include "media/video.h"

// Two times that differ by less than this many seconds count as equal.
#define TIME_TOLERANCE 1e-6

typedef struct {
    AVFrame *frame; // NULL if there is none.
    VideoPosition place;
    bool is_damaged;       // There was damage in this frame or just before it.
    double decode_seconds; // The CPU time that decoding it took.
} DecodedFrame;

typedef struct {
    Decoder *decoder;
    DecodedFrame current;
    // The frame after `current`, which tells how long `current` lasts and whether it is the last. A
    // camera is not read ahead.
    DecodedFrame ahead;
    bool ends_in_damage;      // The stream has ended, and was damaged or cut short.
    double default_duration;  // In seconds, for a frame whose timestamps give none.
    VideoPosition last;       // The position of the frame that was decoded last.
    int64_t base_timestamp;   // A timestamp from which the times of frames are counted.
    double base_time;         // The time in seconds at `base_timestamp`.
    int64_t first_pts;        // The timestamp of frame 0.
    int64_t first_unreliable; // From this frame on, only decoding tells a frame's number and time.
} FrameReader;

// Returns a new reader whose current frame is frame 0. `source` must outlive it.
FrameReader *reader_open(MediaSource *source, int threads, GError **error);
void reader_free(FrameReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameReader, reader_free)

// Whether the current frame is the last. That is never so for a camera.
bool reader_is_last(const FrameReader *reader);

// Returns how long the current frame is shown, in seconds, or 0 for a camera.
double reader_duration(const FrameReader *reader);

// Goes to the next frame, or from the last to the first. After an error, the reader can only be
// freed.
bool reader_advance(FrameReader *reader, GError **error);

// Goes to the frame at `target`, which is given as for video_seek(). If another thread sets
// `cancel`, the seek stops early at some other frame.
bool reader_seek(FrameReader *reader, VideoPosition target, const atomic_bool *cancel,
                 GError **error);

#endif
