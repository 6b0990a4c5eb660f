// All of FFmpeg's work, from opening to closing, is done on one thread, which fills a short queue.
#include "media/video.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>

#include "media/frame_reader.h"
#include "media/raster_convert.h"
#include "media/raster_file.h"
#include "media/rgb.h"

#define STILL_DURATION (1.0 / 30)
#define DAMAGED_STILL "it is damaged or cut short; what could be decoded is shown"
#define CLOSING_SECONDS 0.2 // Usually enough to release a camera, so that it can be opened again.
#define WARNING_GAP_SECONDS 1.0 // Damage this close to other damage gets no warning of its own.
enum { MAX_QUEUED_FRAMES = 16, MAX_QUEUED_BYTES = 1 << 27, MAX_THREADS = 16, PIPE_THREADS = 3 };

// The state that the caller and the decoding thread share. Each holds a reference.
struct Video {
    MediaSource *source;
    VideoInfo info; // Fixed once there is a frame.
    GMutex mutex;   // Guards the fields below.
    GCond changed;
    GQueue queue;
    GError *error; // Reported once the queue is empty.
    bool drops_late_frames;
    bool has_finished;
    atomic_bool is_interrupted; // Set by a seek to `target`, or by closing.
    VideoPosition target;
    VideoFrame *taken;  // A copy of the frame that came before the queue, or NULL.
    double last_warned; // The time of the last frame that was taken with a warning.
};

// The state that only the decoding thread touches.
typedef struct {
    FrameReader *reader;
    RgbConverter *converter;
    VideoPosition last_damage;
} ThreadState;

void video_frame_free(VideoFrame *frame) {
    g_free(frame->warning);
    g_bytes_unref(frame->pixels);
    g_free(frame);
}

static void clear_queue(Video *video) {
    g_queue_clear_full(&video->queue, (GDestroyNotify)video_frame_free);
    g_clear_pointer(&video->taken, video_frame_free);
}

static void clear_video(void *data) {
    Video *video = data;
    clear_queue(video);
    g_clear_error(&video->error);
    media_source_free(video->source);
    g_cond_clear(&video->changed);
    g_mutex_clear(&video->mutex);
}

static VideoInfo describe(const FrameReader *reader) {
    const Demuxer *demuxer = reader->decoder->demuxer;
    AVFrame *frame = reader->current.frame;
    const Conversion upright =
        conversion_of(frame, orientation_of(frame, demuxer->stream), AV_PIX_FMT_NONE);
    const double stated =
        av_q2d(av_guess_sample_aspect_ratio(demuxer->format, demuxer->stream, frame));
    const double aspect = stated > 0 ? stated : 1;
    return (VideoInfo){.width = (uint32_t)upright.width,
                       .height = (uint32_t)upright.height,
                       .pixel_aspect = upright.orientation.transpose ? 1 / aspect : aspect,
                       .duration = reader_is_last(reader) ? 0 : demuxer_duration(demuxer),
                       .is_still = reader_is_last(reader),
                       .is_camera = demuxer->source->kind == SOURCE_CAMERA,
                       .can_seek = media_source_can_seek(demuxer->source)};
}

static char *warning_for(ThreadState *state) {
    const FrameReader *reader = state->reader;
    const VideoPosition here = reader->current.place;
    if (!reader->current.is_damaged && !reader->ends_in_damage)
        return NULL;
    const VideoPosition before = state->last_damage;
    state->last_damage = here;
    if (before.frame < here.frame && here.time - before.time <= WARNING_GAP_SECONDS)
        return NULL;
    if (reader_is_last(reader) && here.frame == 0)
        return g_strdup(DAMAGED_STILL);
    if (reader->ends_in_damage)
        return g_strdup_printf("it is cut short or damaged after %.1f s, and ends there",
                               here.time);
    return g_strdup_printf("it is damaged near %.1f s; what cannot be decoded is skipped",
                           here.time);
}

static VideoFrame *make_frame(ThreadState *state, bool is_still, GError **error) {
    const FrameReader *reader = state->reader;
    const DecodedFrame *decoded = &reader->current;
    g_autoptr(VideoFrame) frame = g_new(VideoFrame, 1);
    *frame = (VideoFrame){.place = decoded->place,
                          .duration = is_still ? STILL_DURATION : reader_duration(reader),
                          .is_last = reader_is_last(reader),
                          .decode_seconds = decoded->decode_seconds,
                          .warning = warning_for(state)};
    const Orientation orientation =
        orientation_of(decoded->frame, reader->decoder->demuxer->stream);
    frame->pixels =
        rgb_convert(state->converter, decoded->frame, orientation, &frame->decode_seconds, error);
    return frame->pixels ? g_steal_pointer(&frame) : NULL;
}

static bool is_full(const Video *video) {
    const size_t frame_bytes = (size_t)video->info.width * video->info.height * 4;
    return !video->drops_late_frames && (video->queue.length >= MAX_QUEUED_FRAMES ||
                                         video->queue.length * frame_bytes >= MAX_QUEUED_BYTES);
}

// Queues the frame and waits until the queue can take another. Returns true if a seek to `target`
// has been asked for.
static bool deliver(Video *video, VideoFrame *frame, VideoPosition *target) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&video->mutex);
    if (video->drops_late_frames)
        clear_queue(video);
    if (frame && video->is_interrupted)
        video_frame_free(frame);
    else if (frame)
        g_queue_push_tail(&video->queue, frame);
    g_cond_broadcast(&video->changed);
    while (is_full(video) && !video->is_interrupted && !video->info.is_still)
        g_cond_wait(&video->changed, &video->mutex);
    *target = video->target;
    return atomic_exchange(&video->is_interrupted, false);
}

static void decode_ahead(Video *video, ThreadState *state, GError **error) {
    for (bool ok = true; ok;) {
        const bool is_wanted = !video->is_interrupted;
        VideoFrame *frame = is_wanted ? make_frame(state, video->info.is_still, error) : NULL;
        if (is_wanted && !frame)
            return;
        VideoPosition target;
        const bool must_seek = deliver(video, frame, &target);
        if (video->info.is_still || video->source->cancelled)
            return;
        ok = must_seek ? reader_seek(state->reader, target, &video->is_interrupted, error)
                       : reader_advance(state->reader, error);
    }
}

// Each decoding thread adds a frame of latency, which a live source cannot afford.
static int threads_for(const MediaSource *source) {
    const int cores = (int)g_get_num_processors();
    if (source->kind == SOURCE_CAMERA || cores == 1)
        return 1;
    return MIN(cores + 1, source->kind == SOURCE_PIPE ? PIPE_THREADS : MAX_THREADS);
}

static void play(Video *video, GError **error) {
    ThreadState state = {.reader = reader_open(video->source, threads_for(video->source), error),
                         .last_damage = {-1, -INFINITY}};
    if (!state.reader)
        return;
    video->info = describe(state.reader);
    state.converter = rgb_converter_new((int)video->info.width, (int)video->info.height);
    decode_ahead(video, &state, error);
    rgb_converter_free(state.converter);
    reader_free(state.reader);
}

// Delivers the first page of a file that FFmpeg does not read, as a video of one frame.
static void show_raster(Video *video, GError **error) {
    const double start = thread_seconds();
    g_autoptr(Raster) raster = raster_read(video->source, 1, MAX_VIDEO_PIXELS, error);
    g_autoptr(Still) still = raster ? raster_to_still(raster, STILL_AS_RGBA, error) : NULL;
    if (!still)
        return;
    if (still->pages > 1)
        still_warn(still, "it has %u pages, and only page 1 is shown", still->pages);
    if (still->is_damaged)
        still_warn(still, DAMAGED_STILL);
    video->info = (VideoInfo){still->width, still->height, .pixel_aspect = 1, .is_still = true,
                              .can_seek = media_source_can_seek(video->source)};
    VideoFrame *frame = g_new(VideoFrame, 1);
    *frame = (VideoFrame){.duration = STILL_DURATION,
                          .is_last = true,
                          .warning = g_steal_pointer(&still->warning),
                          .pixels = rgb_of_still(still)};
    frame->decode_seconds = thread_seconds() - start;
    deliver(video, frame, &(VideoPosition){0});
}

static void *run_thread(void *data) {
    Video *video = data;
    GError *error = NULL;
    (raster_format_of(video->source) == RASTER_NONE ? play : show_raster)(video, &error);
    g_mutex_lock(&video->mutex);
    video->error = error;
    video->has_finished = true;
    g_cond_broadcast(&video->changed);
    g_mutex_unlock(&video->mutex);
    g_atomic_rc_box_release_full(video, clear_video);
    return NULL;
}

// Starts the decoding thread with all signals blocked, so that they go to the program's other
// threads. The threads that FFmpeg starts inherit that mask.
static bool start_thread(Video *video, GError **error) {
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_t thread;
    const int result = pthread_create(&thread, NULL, run_thread, g_atomic_rc_box_acquire(video));
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    if (result == 0)
        return pthread_detach(thread) == 0;
    g_atomic_rc_box_release(video);
    video->has_finished = true;
    return failure(error, "could not start a thread: %s", g_strerror(result));
}

static int64_t deadline_after(double seconds) {
    const double year = 365 * 86400.0;
    return g_get_monotonic_time() +
           (seconds > 0 ? (int64_t)(MIN(seconds, year) * G_USEC_PER_SEC) : 0);
}

// Waits until the queue has a frame, and returns false if none comes. The caller holds the mutex.
static bool await_frame(Video *video, double timeout, GError **error) {
    const int64_t deadline = deadline_after(timeout);
    while (video->queue.length == 0 && !video->has_finished)
        if (!g_cond_wait_until(&video->changed, &video->mutex, deadline))
            break;
    if (video->queue.length == 0 && video->error)
        g_propagate_error(error, g_error_copy(video->error));
    return video->queue.length > 0;
}

static Video *open_source(MediaSource *source, GError **error) {
    g_autoptr(Video) video = g_atomic_rc_box_new0(Video);
    video->source = source;
    video->last_warned = -INFINITY;
    g_mutex_init(&video->mutex);
    g_cond_init(&video->changed);
    if (!start_thread(video, error))
        return NULL;
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&video->mutex);
    return await_frame(video, INFINITY, error) ? g_steal_pointer(&video) : NULL;
}

Video *video_open(const char *path, GError **error) {
    MediaSource *source = media_source_open(path, error);
    return source ? open_source(source, error) : NULL;
}

Video *video_open_bytes(GBytes *bytes, GError **error) {
    return open_source(media_source_from_bytes(bytes), error);
}

// A thread that is stuck in a driver, or on a dead disk, is left to clean up by itself.
void video_close(Video *video) {
    const int64_t deadline = deadline_after(CLOSING_SECONDS);
    g_mutex_lock(&video->mutex);
    video->source->cancelled = true;
    video->is_interrupted = true;
    g_cond_broadcast(&video->changed);
    while (!video->has_finished && g_cond_wait_until(&video->changed, &video->mutex, deadline))
        continue;
    g_mutex_unlock(&video->mutex);
    g_atomic_rc_box_release_full(video, clear_video);
}

const VideoInfo *video_info(const Video *video) {
    return &video->info;
}

// Returns a copy of a frame to be taken again. It has no decoding time, and no warning to repeat.
static VideoFrame *repeat_of(const VideoFrame *frame) {
    VideoFrame *repeat = g_memdup2(frame, sizeof *frame);
    repeat->decode_seconds = 0;
    repeat->warning = NULL;
    g_bytes_ref(repeat->pixels);
    return repeat;
}

VideoFrame *video_take(Video *video, double timeout, GError **error) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&video->mutex);
    if (!await_frame(video, timeout, error))
        return NULL;
    VideoFrame *frame = g_queue_pop_head(&video->queue);
    if (frame->place.time <= video->last_warned + WARNING_GAP_SECONDS)
        g_clear_pointer(&frame->warning, g_free);
    if (frame->warning)
        video->last_warned = frame->place.time;
    g_clear_pointer(&video->taken, video_frame_free);
    if (video->info.is_still)
        g_queue_push_head(&video->queue, repeat_of(frame));
    else if (!video->info.is_camera)
        video->taken = repeat_of(frame);
    g_cond_broadcast(&video->changed);
    return frame;
}

void video_drop_late_frames(Video *video) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&video->mutex);
    video->drops_late_frames = video->info.is_camera;
    while (video->drops_late_frames && video->queue.length > 1)
        video_frame_free(g_queue_pop_head(&video->queue));
    g_cond_broadcast(&video->changed);
}

static bool shows_at(const VideoFrame *frame, VideoPosition target) {
    if (target.frame >= 0)
        return frame->is_last ? target.frame >= frame->place.frame
                              : target.frame == frame->place.frame;
    const double since = target.time + TIME_TOLERANCE - frame->place.time;
    return since >= 0 && (since < frame->duration || frame->is_last);
}

// Seeks without the decoder, if the target is the frame just taken, is in the queue, or is being
// decoded. Otherwise returns false.
static bool seek_in_queue(Video *video, VideoPosition target) {
    const VideoFrame *taken = video->taken;
    if (taken && shows_at(taken, target)) {
        g_queue_push_head(&video->queue, g_steal_pointer(&video->taken));
        return true;
    }
    if (taken && target.frame == (taken->is_last ? 0 : taken->place.frame + 1))
        return true;
    for (unsigned i = 0; video->info.can_seek && i < video->queue.length; i++)
        if (shows_at(g_queue_peek_nth(&video->queue, i), target)) {
            for (; i > 0; i--) {
                g_clear_pointer(&video->taken, video_frame_free);
                video->taken = g_queue_pop_head(&video->queue);
            }
            return true;
        }
    return false;
}

void video_seek(Video *video, VideoPosition target) {
    if (target.frame < 0 && !(target.time > 0))
        target = (VideoPosition){0, 0};
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&video->mutex);
    if (video->info.is_still)
        return;
    if (!seek_in_queue(video, target) && video->info.can_seek) {
        clear_queue(video);
        video->target = target;
        video->is_interrupted = true;
    }
    g_cond_broadcast(&video->changed);
}
