// Finds a keyframe and its number by counting packets, without decoding them.
#ifndef MEDIA_KEYFRAME_H
#define MEDIA_KEYFRAME_H

#include "media/decoder.h"

typedef struct {
    Stamps stamps;
    int64_t number;
} Keyframe;

typedef struct {
    int64_t first_pts; // Of frame 0.
    int64_t max_number;
    int64_t max_pts;
    const atomic_bool *abandon;
} KeyframeSearch;

// Whether each packet gives one frame, and decoding can start afresh at a keyframe.
bool keyframes_are_reliable(const Decoder *decoder);

// The last keyframe within both limits, and before anything that makes the count doubtful. Its
// number is 0 if there is none. The decoder stays where it is.
Keyframe keyframe_find(const Decoder *decoder, KeyframeSearch search);

#endif
