// What FFmpeg does not return: the processor time of a decoder's threads, and damage that it mends
// and mentions only in its log. A frame's error flags get lost between threads before FFmpeg 6.1.
#ifndef MEDIA_MONITOR_H
#define MEDIA_MONITOR_H

#include "media/ffmpeg.h"

// From here on, FFmpeg's log prints nothing.
void monitor_take_over_log(void);

// When the demuxer reports an error while `*byte` is -1, it is set to the place in the file.
void monitor_demuxer(AVFormatContext *format, int64_t *byte);

typedef struct Monitor Monitor;

// Call it before opening the codec, and free it after the codec. It denies memory to any frame of
// more than `most_pixels`.
Monitor *monitor_new(AVCodecContext *codec, int64_t most_pixels);
void monitor_free(Monitor *monitor);

// The pixels of a frame that was denied, or 0.
int64_t monitor_denied_pixels(const Monitor *monitor);

// Notes damage at a timestamp. AV_NOPTS_VALUE stands for the next frame.
void monitor_note_damage(Monitor *monitor, int64_t stamp);

// Whether damage has been noted up to this timestamp. It is then forgotten.
bool monitor_take_damage(Monitor *monitor, int64_t stamp);

// The processor time that the codec's own threads have used since the last call.
double monitor_take_seconds(Monitor *monitor);

// The processor time of the calling thread.
double thread_seconds(void);

#endif
