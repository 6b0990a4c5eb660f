// Callbacks into FFmpeg that collect what it does not return: the CPU time of a decoder's threads,
// and damage that it conceals and mentions only in its log. Before FFmpeg 6.1, a frame's error
// flags get lost between threads.
#ifndef MEDIA_DECODER_HOOKS_H
#define MEDIA_DECODER_HOOKS_H

#include "media/ffmpeg.h"

// Sends FFmpeg's log to these hooks, for the whole process. From then on FFmpeg prints nothing.
void decoder_hooks_take_over_log(void);

// Watches a demuxer's log. If it reports an error while `*byte` is -1, `*byte` is set to the
// current offset in the file. `byte` must outlive `format`.
void decoder_hooks_watch_demuxer(AVFormatContext *format, int64_t *byte);

typedef struct DecoderHooks DecoderHooks;

// Installs the hooks in a codec. Call it before opening the codec, and free the hooks after the
// codec. They deny memory to any frame of more than `max_pixels`.
DecoderHooks *decoder_hooks_new(AVCodecContext *codec, int64_t max_pixels);
void decoder_hooks_free(DecoderHooks *hooks);

// Returns the number of pixels in a frame that was denied memory, or 0 if none was.
int64_t decoder_hooks_denied_pixels(const DecoderHooks *hooks);

// Records damage at a timestamp. AV_NOPTS_VALUE stands for the next frame.
void decoder_hooks_note_damage(DecoderHooks *hooks, int64_t timestamp);

// Returns whether damage has been recorded up to this timestamp, and if so clears the record.
// AV_NOPTS_VALUE matches damage at any time.
bool decoder_hooks_take_damage(DecoderHooks *hooks, int64_t timestamp);

// Returns the CPU time that the codec's own threads have used since the last call.
double decoder_hooks_take_seconds(DecoderHooks *hooks);

// Returns the CPU time that the calling thread has used, in seconds.
double thread_seconds(void);

#endif
