#include "media/decoder_hooks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum { MAX_THREADS = 32 };

typedef struct {
    pthread_t thread;
    clockid_t clock;
    double counted;    // The seconds of `clock` that have been reported so far.
    int64_t timestamp; // The timestamp of the frame that the thread is decoding.
} Worker;

struct DecoderHooks {
    int64_t max_pixels;
    _Atomic int64_t denied_pixels;
    GMutex mutex; // Guards the fields below.
    Worker workers[MAX_THREADS];
    size_t worker_count;
    bool has_damage;
    int64_t damage_timestamp;
};

static double clock_seconds(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double thread_seconds(void) {
    return clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}

// Returns the calling thread's entry, which it adds if need be, or NULL if it cannot be added.
static Worker *this_worker(DecoderHooks *hooks) {
    for (size_t i = 0; i < hooks->worker_count; i++)
        if (pthread_equal(hooks->workers[i].thread, pthread_self()))
            return &hooks->workers[i];
    Worker worker = {.thread = pthread_self(), .timestamp = AV_NOPTS_VALUE};
    if (hooks->worker_count == MAX_THREADS ||
        pthread_getcpuclockid(worker.thread, &worker.clock) != 0)
        return NULL;
    hooks->workers[hooks->worker_count] = worker;
    return &hooks->workers[hooks->worker_count++];
}

// FFmpeg calls this on the thread that is about to decode the frame.
static int get_buffer(AVCodecContext *codec, AVFrame *frame, int flags) {
    DecoderHooks *hooks = codec->opaque;
    const int64_t pixels = (int64_t)codec->width * codec->height;
    if (pixels > hooks->max_pixels) {
        hooks->denied_pixels = pixels;
        return AVERROR(ERANGE);
    }
    g_mutex_lock(&hooks->mutex);
    Worker *worker = this_worker(hooks);
    if (worker)
        worker->timestamp = frame->pts;
    g_mutex_unlock(&hooks->mutex);
    return avcodec_default_get_buffer2(codec, frame, flags);
}

// Decoders also log errors about undamaged files, so only these messages count as damage.
static bool is_damage_message(const char *message) {
    static const char *const prefixes[] = {
        "concealing ",            // H.264, MPEG-2, MPEG-4 and related codecs
        "Could not find ref",     // HEVC
        "Error parsing NAL unit", // HEVC
        "error y=",               // JPEG
        "overread %d",            // JPEG
        "LZW decode failed",      // GIF
    };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(message, prefixes[i]))
            return true;
    return false;
}

static void note_damage_on_this_thread(DecoderHooks *hooks) {
    g_mutex_lock(&hooks->mutex);
    const Worker *worker = this_worker(hooks);
    const int64_t timestamp = worker ? worker->timestamp : AV_NOPTS_VALUE;
    g_mutex_unlock(&hooks->mutex);
    decoder_hooks_note_damage(hooks, timestamp);
}

static void on_log_message(void *context, int level, const char *message, va_list arguments) {
    (void)arguments;
    if (!context || level > AV_LOG_INFO)
        return;
    const AVClass *class = *(const AVClass **)context;
    if (class == avcodec_get_class()) {
        const AVCodecContext *codec = context;
        if (codec->get_buffer2 == get_buffer && is_damage_message(message))
            note_damage_on_this_thread(codec->opaque);
    } else if (class == avformat_get_class() && level <= AV_LOG_ERROR) {
        const AVFormatContext *format = context;
        int64_t *byte = format->opaque;
        if (byte && *byte < 0)
            *byte = avio_tell(format->pb);
    }
}

void decoder_hooks_take_over_log(void) {
    av_log_set_level(AV_LOG_QUIET); // Some of the libraries that FFmpeg uses obey this level.
    av_log_set_callback(on_log_message);
}

void decoder_hooks_watch_demuxer(AVFormatContext *format, int64_t *byte) {
    format->opaque = byte;
}

DecoderHooks *decoder_hooks_new(AVCodecContext *codec, int64_t max_pixels) {
    DecoderHooks *hooks = g_new0(DecoderHooks, 1);
    g_mutex_init(&hooks->mutex);
    hooks->max_pixels = max_pixels;
    codec->opaque = hooks;
    codec->get_buffer2 = get_buffer;
#if LIBAVCODEC_VERSION_MAJOR < 60 // Without this, FFmpeg 5 calls get_buffer() on the main thread.
    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    codec->thread_safe_callbacks = 1;
    G_GNUC_END_IGNORE_DEPRECATIONS
#endif
    if (!(codec->codec->capabilities & AV_CODEC_CAP_DR1)) // The codec bypasses get_buffer.
        codec->max_pixels = MIN(max_pixels, INT_MAX);
    return hooks;
}

void decoder_hooks_free(DecoderHooks *hooks) {
    g_mutex_clear(&hooks->mutex);
    g_free(hooks);
}

int64_t decoder_hooks_denied_pixels(const DecoderHooks *hooks) {
    return hooks->denied_pixels;
}

void decoder_hooks_note_damage(DecoderHooks *hooks, int64_t timestamp) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&hooks->mutex);
    hooks->damage_timestamp =
        hooks->has_damage ? MIN(hooks->damage_timestamp, timestamp) : timestamp;
    hooks->has_damage = true;
}

bool decoder_hooks_take_damage(DecoderHooks *hooks, int64_t timestamp) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&hooks->mutex);
    const bool due =
        hooks->has_damage && (timestamp == AV_NOPTS_VALUE || timestamp >= hooks->damage_timestamp);
    hooks->has_damage &= !due;
    return due;
}

double decoder_hooks_take_seconds(DecoderHooks *hooks) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&hooks->mutex);
    double seconds = 0;
    for (size_t i = 0; i < hooks->worker_count; i++) {
        Worker *worker = &hooks->workers[i];
        if (pthread_equal(worker->thread, pthread_self()))
            continue;
        const double total = clock_seconds(worker->clock);
        seconds += MAX(total - worker->counted, 0);
        worker->counted = total;
    }
    return seconds;
}
