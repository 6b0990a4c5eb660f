#include "media/decoder_hooks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum { MAX_THREADS = 32 };

typedef struct {
    pthread_t thread;
    clockid_t clock;
    double counted; // Seconds of that clock.
    int64_t stamp;  // Of the frame in its hands.
} Worker;

struct DecoderHooks {
    int64_t max_pixels;
    _Atomic int64_t denied_pixels;
    GMutex mutex; // For the rest.
    Worker workers[MAX_THREADS];
    size_t worker_count;
    bool has_damage;
    int64_t damage_stamp;
};

static double clock_seconds(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double thread_seconds(void) {
    return clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}

// The calling thread's entry, or NULL if there is no room.
static Worker *this_worker(DecoderHooks *hooks) {
    for (size_t i = 0; i < hooks->worker_count; i++)
        if (pthread_equal(hooks->workers[i].thread, pthread_self()))
            return &hooks->workers[i];
    Worker worker = {.thread = pthread_self(), .stamp = AV_NOPTS_VALUE};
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
        worker->stamp = frame->pts;
    g_mutex_unlock(&hooks->mutex);
    return avcodec_default_get_buffer2(codec, frame, flags);
}

// Decoders also log errors about sound files, so only these count.
static bool tells_of_damage(const char *message) {
    static const char *const beginnings[] = {
        "concealing ",             // H.264, MPEG-2, MPEG-4 and their kin
        "Could not find ref",      // HEVC
        "Error parsing NAL unit",  // HEVC
        "error y=",                // JPEG
        "overread %d",             // JPEG
        "LZW decode failed",       // GIF
        "Copy went out of bounds", // TIFF, as are the rest
        "Run went out of bounds",
        "Read went out of bounds",
        "Decoded only ",
        "Uncompressing failed",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(beginnings); i++)
        if (g_str_has_prefix(message, beginnings[i]))
            return true;
    return false;
}

static void hear_decoder(DecoderHooks *hooks) {
    g_mutex_lock(&hooks->mutex);
    const Worker *worker = this_worker(hooks);
    const int64_t stamp = worker ? worker->stamp : AV_NOPTS_VALUE;
    g_mutex_unlock(&hooks->mutex);
    decoder_hooks_note_damage(hooks, stamp);
}

static void hear(void *speaker, int level, const char *message, va_list arguments) {
    (void)arguments;
    if (!speaker || level > AV_LOG_INFO)
        return;
    const AVClass *class = *(const AVClass **)speaker;
    if (class == avcodec_get_class()) {
        const AVCodecContext *codec = speaker;
        if (codec->get_buffer2 == get_buffer && tells_of_damage(message))
            hear_decoder(codec->opaque);
    } else if (class == avformat_get_class() && level <= AV_LOG_ERROR) {
        const AVFormatContext *format = speaker;
        int64_t *byte = format->opaque;
        if (byte && *byte < 0)
            *byte = avio_tell(format->pb);
    }
}

void decoder_hooks_take_over_log(void) {
    av_log_set_level(AV_LOG_QUIET); // Some of the libraries behind FFmpeg go by this.
    av_log_set_callback(hear);
}

void decoder_hooks_demuxer(AVFormatContext *format, int64_t *byte) {
    format->opaque = byte;
}

DecoderHooks *decoder_hooks_new(AVCodecContext *codec, int64_t max_pixels) {
    DecoderHooks *hooks = g_new0(DecoderHooks, 1);
    g_mutex_init(&hooks->mutex);
    hooks->max_pixels = max_pixels;
    codec->opaque = hooks;
    codec->get_buffer2 = get_buffer;
    if (!(codec->codec->capabilities & AV_CODEC_CAP_DR1)) // It finds its own memory.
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

void decoder_hooks_note_damage(DecoderHooks *hooks, int64_t stamp) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&hooks->mutex);
    hooks->damage_stamp = hooks->has_damage ? MIN(hooks->damage_stamp, stamp) : stamp;
    hooks->has_damage = true;
}

bool decoder_hooks_take_damage(DecoderHooks *hooks, int64_t stamp) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&hooks->mutex);
    const bool due = hooks->has_damage && (stamp == AV_NOPTS_VALUE || stamp >= hooks->damage_stamp);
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
