// Writes pictures as an MP4 or a GIF, on a thread of its own. The file plays at every moment, so a
// crash loses only the last half second.
#ifndef MEDIA_RECORDER_H
#define MEDIA_RECORDER_H

#include <stdint.h>

#include "base/error.h"

enum { MAX_RECORDING_RATE = 120 };

typedef struct Recorder Recorder;

// Refuses another format, or a path that could not be written.
bool recorder_check_path(const char *path, GError **error);

// The nearest rate that the format allows. `wanted` is in frames a second, or 0 for the usual one.
int recorder_rate_for(const char *path, int wanted);

Recorder *recorder_open(const char *path, int width, int height, int rate, GError **error);
int recorder_rate(const Recorder *recorder);
const char *recorder_path(const Recorder *recorder);

// Whether recorder_add() would not have to wait.
bool recorder_has_room(const Recorder *recorder);

// Takes RGBA pixels, with the bottom row first. Another size than the film's is fitted into that.
// False once writing has failed, and recorder_close() then says why.
bool recorder_add(Recorder *recorder, uint8_t *pixels, int width, int height);

// Frees it in any case.
bool recorder_close(Recorder *recorder, GError **error);

#endif
