// Converts frames and turns them upright, with FFmpeg's filters.
#ifndef MEDIA_FILTERS_H
#define MEDIA_FILTERS_H

#include <libavfilter/avfilter.h>

#include "media/ffmpeg.h"

typedef struct {
    AVFilterGraph *graph; // Or NULL.
    AVFilterContext *source, *sink;
} Graph;

// Replaces it with one that leads from buffer@in to buffersink@out. Returns FFmpeg's code.
int graph_build(Graph *graph, const char *recipe, int threads);

// What makes a frame upright, in this order.
typedef struct {
    bool transpose, mirror_x, mirror_y;
} Orientation;

// From the frame's Exif, or else from the stream's display matrix. To the nearest quarter turn.
Orientation orientation_of(const AVFrame *frame, const AVStream *stream);

typedef struct {
    int width, height; // Upright.
    Orientation orientation;
    enum AVPixelFormat format;
    int threads;
    bool is_careful; // Slower, but rounds well and interpolates subsampled colour.
} Conversion;

// It keeps the frame's size, is careful and uses one thread.
Conversion conversion_of(const AVFrame *frame, Orientation orientation, enum AVPixelFormat format);

typedef struct Filters Filters;

Filters *filters_new(void);
void filters_free(Filters *filters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filters, filters_free)

// Any frame may differ from the one before, and its tags may be changed. The result's rows may be
// padded, or run backwards.
AVFrame *filters_run(Filters *filters, AVFrame *frame, Conversion conversion, GError **error);

#endif
