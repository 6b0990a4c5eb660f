// The recorder encodes pictures as an MP4 or a GIF, on a thread of its own. The file is playable at
// every moment, so a crash loses only the last half second.
#ifndef MEDIA_RECORDER_H
#define MEDIA_RECORDER_H

#include <stdint.h>

#include "base/error.h"

enum { MAX_RECORDING_RATE = 120 }; // In frames a second.

typedef struct Recorder Recorder;

// Refuses a name that does not end with .mp4 or .gif, or a path that could not be written.
bool recorder_check_path(const char *path, GError **error);

// Returns the highest frame rate up to `wanted` that the path's format allows. `wanted` is in
// frames a second, or 0 for the format's default.
int recorder_rate_for(const char *path, int wanted);

// Creates the file and starts the encoder's thread. `path` must have passed recorder_check_path().
// The size is rounded down to even numbers, and the rate is adjusted by recorder_rate_for().
Recorder *recorder_open(const char *path, int width, int height, int rate, GError **error);
int recorder_rate(const Recorder *recorder);
const char *recorder_path(const Recorder *recorder);

// Whether recorder_add() would return without waiting for the encoder.
bool recorder_can_accept(const Recorder *recorder);

// Queues a frame of RGBA pixels, with the bottom row first. The recorder takes `pixels`, and frees
// them with g_free(). A frame of another size than the recording is scaled and padded to fit.
// Returns false once writing has failed, and recorder_close() then says why.
bool recorder_add(Recorder *recorder, uint8_t *pixels, int width, int height);

// Encodes the queued frames and closes the file. It frees the recorder even if it returns false.
bool recorder_close(Recorder *recorder, GError **error);

#endif
