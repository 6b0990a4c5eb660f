// What FFmpeg does not return: the processor time of a decoder's threads, and damage that it mends
// and mentions only in its log. A frame's error flags get lost between threads before FFmpeg 6.1.
#ifndef MEDIA_DECODER_HOOKS_H
#define MEDIA_DECODER_HOOKS_H

#include "media/ffmpeg.h"

// From here on, FFmpeg's log prints nothing.
void decoder_hooks_take_over_log(void);

// When the demuxer reports an error while `*byte` is -1, it is set to the place in the file.
void decoder_hooks_demuxer(AVFormatContext *format, int64_t *byte);

typedef struct DecoderHooks DecoderHooks;

// Call it before opening the codec, and free it after the codec. It denies memory to any frame of
// more than `max_pixels`.
DecoderHooks *decoder_hooks_new(AVCodecContext *codec, int64_t max_pixels);
void decoder_hooks_free(DecoderHooks *hooks);

// The pixels of a frame that was denied, or 0.
int64_t decoder_hooks_denied_pixels(const DecoderHooks *hooks);

// Notes damage at a timestamp. AV_NOPTS_VALUE stands for the next frame.
void decoder_hooks_note_damage(DecoderHooks *hooks, int64_t stamp);

// Whether damage has been noted up to this timestamp. It is then forgotten.
bool decoder_hooks_take_damage(DecoderHooks *hooks, int64_t stamp);

// The processor time that the codec's own threads have used since the last call.
double decoder_hooks_take_seconds(DecoderHooks *hooks);

// The processor time of the calling thread.
double thread_seconds(void);

#endif
