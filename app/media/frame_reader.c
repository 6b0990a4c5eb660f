#include "media/frame_reader.h"

#include <math.h>

#include "media/keyframe.h"

#define MAX_DURATION 10.0
#define FALLBACK_DURATION (1.0 / 30)
#define NEAR_SECONDS 0.5
enum { NEAR_FRAMES = 16 }; // Decoding on is quicker than looking for a keyframe.

static double tick_seconds(const Reader *reader) {
    return av_q2d(reader->decoder->demuxer->stream->time_base);
}

static double time_of(const Reader *reader, int64_t stamp) {
    return reader->base_time + ((double)stamp - (double)reader->base_stamp) * tick_seconds(reader);
}

// For as long as no frame is doubtful. A time that no timestamp has gives the largest.
static int64_t stamp_at(const Reader *reader, double time) {
    const double stamp = (double)reader->first_pts + round(time / tick_seconds(reader));
    return fabs(stamp) < 0x1p62 ? (int64_t)stamp : INT64_MAX;
}

// Time never stands still or goes back, whatever the timestamps do.
static void place_frame(Reader *reader, Decoded *decoded) {
    const int64_t stamp = decoded->frame->best_effort_timestamp;
    const int64_t number = reader->last.frame + 1;
    double time = number == 0 ? 0 : reader->last.time + reader->default_duration;
    const bool follows = stamp != AV_NOPTS_VALUE && reader->base_stamp != AV_NOPTS_VALUE &&
                         time_of(reader, stamp) > reader->last.time + TIME_TOLERANCE;
    if (follows) {
        time = time_of(reader, stamp);
    } else if (stamp != AV_NOPTS_VALUE) {
        reader->base_stamp = stamp;
        reader->base_time = time;
    }
    if (number == 0)
        reader->first_pts = stamp;
    const bool has_own_stamp = stamp != AV_NOPTS_VALUE && stamp == decoded->frame->pts;
    if (!has_own_stamp || (number > 0 && (!follows || decoded->is_damaged)))
        reader->first_doubtful = MIN(reader->first_doubtful, number);
    reader->last = decoded->place = (VideoPlace){number, time};
}

static Decoded decode_unplaced(Reader *reader) {
    Decoded decoded = {0};
    const double start = thread_seconds();
    decoded.frame = decoder_next(reader->decoder, &decoded.is_damaged);
    decoded.decode_seconds =
        thread_seconds() - start + decoder_hooks_take_seconds(reader->decoder->hooks);
    reader->ends_badly = !decoded.frame && decoded.is_damaged;
    return decoded;
}

static void replace(Decoded *old, Decoded new) {
    av_frame_free(&old->frame);
    *old = new;
}

static void decode_into(Reader *reader, Decoded *decoded) {
    replace(decoded, decode_unplaced(reader));
    if (decoded->frame)
        place_frame(reader, decoded);
}

static bool is_camera(const Reader *reader) {
    return reader->decoder->source->kind == SOURCE_CAMERA;
}

static void step(Reader *reader) {
    replace(&reader->current, reader->ahead);
    reader->ahead.frame = NULL;
    decode_into(reader, &reader->ahead);
}

// The decoder must be at the start.
static bool begin(Reader *reader) {
    reader->last = (VideoPlace){-1, 0};
    reader->base_stamp = AV_NOPTS_VALUE;
    decode_into(reader, &reader->current);
    if (reader->current.frame && !is_camera(reader))
        decode_into(reader, &reader->ahead);
    return reader->current.frame != NULL;
}

Reader *reader_open(MediaSource *source, int threads, GError **error) {
    g_autoptr(Reader) reader = g_new0(Reader, 1);
    reader->first_doubtful = INT64_MAX;
    reader->decoder = decoder_open(source, MAX_VIDEO_PIXELS, threads, error);
    if (!reader->decoder)
        return NULL;
    const Demuxer *demuxer = reader->decoder->demuxer;
    const double rate = av_q2d(av_guess_frame_rate(demuxer->format, demuxer->stream, NULL));
    reader->default_duration =
        rate >= 1 / MAX_DURATION && rate <= 1000 ? 1 / rate : FALLBACK_DURATION;
    return begin(reader) || decoder_refuse(reader->decoder, error) ? g_steal_pointer(&reader)
                                                                   : NULL;
}

void reader_free(Reader *reader) {
    av_frame_free(&reader->current.frame);
    av_frame_free(&reader->ahead.frame);
    g_clear_pointer(&reader->decoder, decoder_free);
    g_free(reader);
}

bool reader_is_last(const Reader *reader) {
    return !reader->ahead.frame && !is_camera(reader);
}

double reader_duration(const Reader *reader) {
    if (is_camera(reader))
        return 0;
    const double seconds =
        reader->ahead.frame ? reader->ahead.place.time - reader->current.place.time
                            : (double)frame_duration(reader->current.frame) * tick_seconds(reader);
    const bool is_jump = seconds > MAX_DURATION && demuxer_may_jump(reader->decoder->demuxer);
    return seconds > 0 && !is_jump ? MIN(seconds, MAX_DURATION) : reader->default_duration;
}

static bool can_jump(const Reader *reader) {
    return reader->first_doubtful > 1 && keyframes_are_reliable(reader->decoder);
}

static bool restart(Reader *reader, GError **error) {
    Decoder *decoder = reader->decoder;
    const int64_t first_pts = reader->first_pts;
    if (can_jump(reader) && !demuxer_may_jump(decoder->demuxer) &&
        decoder_jump_to(decoder, decoder->first) && begin(reader) && reader->first_pts == first_pts)
        return true;
    return (decoder_reopen(decoder, NULL) && begin(reader)) ||
           failure(error, "it has changed since it was opened; open it again");
}

bool reader_advance(Reader *reader, GError **error) {
    if (is_camera(reader)) {
        decode_into(reader, &reader->current);
        return reader->current.frame ||
               failure(error, "the camera has stopped (%s); plug it in again",
                       g_strerror(reader->decoder->demuxer->error));
    }
    if (reader->ahead.frame) {
        step(reader);
        return true;
    }
    return media_source_can_seek(reader->decoder->source)
               ? restart(reader, error)
               : failure(error,
                         "the pipe has ended, and cannot be played again; save it as a file");
}

// After a jump to a keyframe, decodes up to the frame with this timestamp and gives it this number.
// False if anything on the way suggests that it would differ from a straight read's.
static bool arrive(Reader *reader, Stamps key, int64_t pts, int64_t number,
                   const atomic_bool *abandon) {
    Decoded *decoded = &reader->current;
    int64_t reached = INT64_MIN;
    while (reached < pts) {
        replace(decoded, decode_unplaced(reader));
        if (!decoded->frame || *abandon)
            return false;
        const AVFrame *frame = decoded->frame;
        if (reached == INT64_MIN && frame->pts < key.pts) // It leans on the keyframe before.
            continue;
        const bool is_sound = reached == INT64_MIN
                                  ? frame->pts == key.pts && frame->pict_type == AV_PICTURE_TYPE_I
                                  : frame->pts > reached && !decoded->is_damaged;
        if (!is_sound)
            return false;
        reached = frame->pts;
    }
    if (reached != pts)
        return false;
    reader->base_stamp = reader->first_pts;
    reader->base_time = 0;
    reader->last = decoded->place = (VideoPlace){number, time_of(reader, pts)};
    decoded->is_damaged = false;
    decode_into(reader, &reader->ahead);
    return true;
}

static bool is_beyond(VideoPlace place, VideoPlace target) {
    return target.frame >= 0 ? place.frame > target.frame
                             : place.time > target.time + TIME_TOLERANCE;
}

static bool is_near(const Reader *reader, VideoPlace target) {
    const VideoPlace here = reader->current.place;
    return !is_beyond(here, target) &&
           (target.frame >= 0 ? target.frame - here.frame <= NEAR_FRAMES
                              : target.time - here.time <= NEAR_SECONDS);
}

// Goes to a frame at or before the target, as close as can be had without decoding all before it.
static bool approach(Reader *reader, VideoPlace target, const atomic_bool *abandon,
                     GError **error) {
    Decoder *decoder = reader->decoder;
    bool can_go_on = !is_beyond(reader->current.place, target);
    if (!can_jump(reader) || target.frame == 0)
        return can_go_on || restart(reader, error);
    if (target.frame > 0 && target.time > 0 && target.frame < reader->first_doubtful &&
        !demuxer_may_jump(decoder->demuxer)) {
        const int64_t pts = stamp_at(reader, target.time);
        Stamps key;
        if (decoder_jump_before(decoder, pts, &key) &&
            arrive(reader, key, pts, target.frame, abandon))
            return true;
        can_go_on = false;
    }
    const KeyframeSearch search = {
        .first_pts = reader->first_pts,
        .max_number = MIN(target.frame >= 0 ? target.frame : INT64_MAX, reader->first_doubtful - 1),
        .max_pts = target.frame >= 0 ? INT64_MAX : stamp_at(reader, target.time) - 1,
        .abandon = abandon};
    const Keyframe key = keyframe_find(decoder, search);
    if (can_go_on && key.number <= reader->current.place.frame)
        return true;
    return (key.number > 0 && decoder_jump_to(decoder, key.stamps) &&
            arrive(reader, key.stamps, key.stamps.pts, key.number, abandon)) ||
           restart(reader, error);
}

bool reader_seek(Reader *reader, VideoPlace place, const atomic_bool *abandon, GError **error) {
    if (!is_near(reader, place) && !approach(reader, place, abandon, error))
        return false;
    while (reader->ahead.frame && !is_beyond(reader->ahead.place, place) && !*abandon)
        step(reader);
    return true;
}
