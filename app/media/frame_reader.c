#include "media/frame_reader.h"

#include <math.h>

#include "media/keyframe.h"

#define MAX_DURATION 10.0
#define FALLBACK_DURATION (1.0 / 30)
#define NEAR_SECONDS 0.5
enum { NEAR_FRAMES = 16 }; // Up to this far, decoding on is quicker than seeking to a keyframe.

static double tick_seconds(const FrameReader *reader) {
    return av_q2d(reader->decoder->demuxer->stream->time_base);
}

static double time_of(const FrameReader *reader, int64_t timestamp) {
    return reader->base_time +
           ((double)timestamp - (double)reader->base_timestamp) * tick_seconds(reader);
}

// Returns the timestamp at a time, which holds only before the first unreliable frame. A time that
// is out of range gives INT64_MAX.
static int64_t timestamp_at(const FrameReader *reader, double time) {
    const double timestamp = (double)reader->first_pts + round(time / tick_seconds(reader));
    return fabs(timestamp) < 0x1p62 ? (int64_t)timestamp : INT64_MAX;
}

// Gives a frame its number and its time. Time always advances, whatever the timestamps do.
static void assign_position(FrameReader *reader, DecodedFrame *decoded) {
    const int64_t timestamp = decoded->frame->best_effort_timestamp;
    const int64_t number = reader->last.frame + 1;
    double time = number == 0 ? 0 : reader->last.time + reader->default_duration;
    const bool follows = timestamp != AV_NOPTS_VALUE && reader->base_timestamp != AV_NOPTS_VALUE &&
                         time_of(reader, timestamp) > reader->last.time + TIME_TOLERANCE;
    if (follows) {
        time = time_of(reader, timestamp);
    } else if (timestamp != AV_NOPTS_VALUE) {
        reader->base_timestamp = timestamp;
        reader->base_time = time;
    }
    if (number == 0)
        reader->first_pts = timestamp;
    const bool has_own_timestamp = timestamp != AV_NOPTS_VALUE && timestamp == decoded->frame->pts;
    if (!has_own_timestamp || (number > 0 && (!follows || decoded->is_damaged)))
        reader->first_unreliable = MIN(reader->first_unreliable, number);
    reader->last = decoded->place = (VideoPosition){number, time};
}

static DecodedFrame decode_next(FrameReader *reader) {
    DecodedFrame decoded = {0};
    const double start = thread_seconds();
    decoded.frame = decoder_next(reader->decoder, &decoded.is_damaged);
    decoded.decode_seconds =
        thread_seconds() - start + decoder_hooks_take_seconds(reader->decoder->hooks);
    reader->ends_in_damage = !decoded.frame && decoded.is_damaged;
    return decoded;
}

static void replace(DecodedFrame *old, DecodedFrame new) {
    av_frame_free(&old->frame);
    *old = new;
}

static void decode_into(FrameReader *reader, DecodedFrame *decoded) {
    replace(decoded, decode_next(reader));
    if (decoded->frame)
        assign_position(reader, decoded);
}

static bool is_camera(const FrameReader *reader) {
    return reader->decoder->source->kind == SOURCE_CAMERA;
}

static void step(FrameReader *reader) {
    replace(&reader->current, reader->ahead);
    reader->ahead.frame = NULL;
    decode_into(reader, &reader->ahead);
}

// Decodes frame 0 and the one after it. The decoder must be at the start.
static bool begin(FrameReader *reader) {
    reader->last = (VideoPosition){-1, 0};
    reader->base_timestamp = AV_NOPTS_VALUE;
    decode_into(reader, &reader->current);
    if (reader->current.frame && !is_camera(reader))
        decode_into(reader, &reader->ahead);
    return reader->current.frame != NULL;
}

FrameReader *reader_open(MediaSource *source, int threads, GError **error) {
    g_autoptr(FrameReader) reader = g_new0(FrameReader, 1);
    reader->first_unreliable = INT64_MAX;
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

void reader_free(FrameReader *reader) {
    av_frame_free(&reader->current.frame);
    av_frame_free(&reader->ahead.frame);
    g_clear_pointer(&reader->decoder, decoder_free);
    g_free(reader);
}

bool reader_is_last(const FrameReader *reader) {
    return !reader->ahead.frame && !is_camera(reader);
}

double reader_duration(const FrameReader *reader) {
    if (is_camera(reader))
        return 0;
    const double seconds =
        reader->ahead.frame ? reader->ahead.place.time - reader->current.place.time
                            : (double)frame_duration(reader->current.frame) * tick_seconds(reader);
    const bool is_discontinuity =
        seconds > MAX_DURATION && demuxer_may_be_discontinuous(reader->decoder->demuxer);
    return seconds > 0 && !is_discontinuity ? MIN(seconds, MAX_DURATION) : reader->default_duration;
}

static bool can_seek_to_keyframes(const FrameReader *reader) {
    return reader->first_unreliable > 1 && keyframes_are_reliable(reader->decoder);
}

static bool restart(FrameReader *reader, GError **error) {
    Decoder *decoder = reader->decoder;
    const int64_t first_pts = reader->first_pts;
    if (can_seek_to_keyframes(reader) && !demuxer_may_be_discontinuous(decoder->demuxer) &&
        decoder_seek_to(decoder, decoder->first) && begin(reader) && reader->first_pts == first_pts)
        return true;
    return (decoder_reopen(decoder, NULL) && begin(reader)) ||
           failure(error, "it has changed since it was opened; open it again");
}

bool reader_advance(FrameReader *reader, GError **error) {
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

// After a seek to a keyframe, decodes up to the frame at `pts` and gives it `number`. Returns false
// if anything on the way suggests that the frame would differ from that of a sequential read.
static bool decode_from_keyframe(FrameReader *reader, PacketPosition key, int64_t pts,
                                 int64_t number, const atomic_bool *cancel) {
    DecodedFrame *decoded = &reader->current;
    int64_t reached = INT64_MIN;
    while (reached < pts) {
        replace(decoded, decode_next(reader));
        if (!decoded->frame || *cancel)
            return false;
        const AVFrame *frame = decoded->frame;
        // A frame that is shown before the keyframe depends on the previous keyframe.
        if (reached == INT64_MIN && frame->pts < key.pts)
            continue;
        const bool is_consistent =
            reached == INT64_MIN ? frame->pts == key.pts && frame->pict_type == AV_PICTURE_TYPE_I
                                 : frame->pts > reached && !decoded->is_damaged;
        if (!is_consistent)
            return false;
        reached = frame->pts;
    }
    if (reached != pts)
        return false;
    reader->base_timestamp = reader->first_pts;
    reader->base_time = 0;
    reader->last = decoded->place = (VideoPosition){number, time_of(reader, pts)};
    decoded->is_damaged = false;
    decode_into(reader, &reader->ahead);
    return true;
}

static bool is_beyond(VideoPosition position, VideoPosition target) {
    return target.frame >= 0 ? position.frame > target.frame
                             : position.time > target.time + TIME_TOLERANCE;
}

static bool is_near(const FrameReader *reader, VideoPosition target) {
    const VideoPosition here = reader->current.place;
    return !is_beyond(here, target) &&
           (target.frame >= 0 ? target.frame - here.frame <= NEAR_FRAMES
                              : target.time - here.time <= NEAR_SECONDS);
}

// Goes to a frame at or before the target, as close as possible without decoding all earlier
// frames.
static bool seek_near(FrameReader *reader, VideoPosition target, const atomic_bool *cancel,
                      GError **error) {
    Decoder *decoder = reader->decoder;
    bool can_decode_on = !is_beyond(reader->current.place, target);
    if (!can_seek_to_keyframes(reader) || target.frame == 0)
        return can_decode_on || restart(reader, error);
    if (target.frame > 0 && target.time > 0 && target.frame < reader->first_unreliable &&
        !demuxer_may_be_discontinuous(decoder->demuxer)) {
        const int64_t pts = timestamp_at(reader, target.time);
        PacketPosition key;
        if (decoder_seek_before(decoder, pts, &key) &&
            decode_from_keyframe(reader, key, pts, target.frame, cancel))
            return true;
        can_decode_on = false;
    }
    const KeyframeSearch search = {
        .first_pts = reader->first_pts,
        .max_number =
            MIN(target.frame >= 0 ? target.frame : INT64_MAX, reader->first_unreliable - 1),
        .max_pts = target.frame >= 0 ? INT64_MAX : timestamp_at(reader, target.time) - 1,
        .cancel = cancel};
    const Keyframe key = keyframe_find(decoder, search);
    if (can_decode_on && key.number <= reader->current.place.frame)
        return true;
    return (key.number > 0 && decoder_seek_to(decoder, key.position) &&
            decode_from_keyframe(reader, key.position, key.position.pts, key.number, cancel)) ||
           restart(reader, error);
}

bool reader_seek(FrameReader *reader, VideoPosition target, const atomic_bool *cancel,
                 GError **error) {
    if (!is_near(reader, target) && !seek_near(reader, target, cancel, error))
        return false;
    while (reader->ahead.frame && !is_beyond(reader->ahead.place, target) && !*cancel)
        step(reader);
    return true;
}
