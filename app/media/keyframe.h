// Finds a keyframe and its number by counting packets, without decoding them.
#ifndef MEDIA_KEYFRAME_H
#define MEDIA_KEYFRAME_H

#include "media/decoder.h"

typedef struct {
    PacketPosition position;
    int64_t number; // The frame's number, from 0 in the order shown.
} Keyframe;

// The limits of a search for a keyframe.
typedef struct {
    int64_t first_pts; // The timestamp of frame 0.
    int64_t max_number;
    int64_t max_pts;
    const atomic_bool *cancel; // Another thread may set this to end the search early.
} KeyframeSearch;

// Whether each packet of the stream gives one frame, and decoding can start afresh at a keyframe.
bool keyframes_are_reliable(const Decoder *decoder);

// Returns the last keyframe that is within both limits, and before any packet that makes the count
// unreliable. Its number is 0 if there is none. The search has its own demuxer, so the decoder
// stays where it is.
Keyframe keyframe_find(const Decoder *decoder, KeyframeSearch search);

#endif
