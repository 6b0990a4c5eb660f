// Scales frames, converts their pixel format and turns them upright, with FFmpeg's filters.
#ifndef MEDIA_FILTERS_H
#define MEDIA_FILTERS_H

#include <libavfilter/avfilter.h>

#include "media/ffmpeg.h"

// A filter graph with one input and one output.
typedef struct {
    AVFilterGraph *graph; // NULL until graph_build() is called.
    AVFilterContext *source, *sink;
} Graph;

// Replaces `graph` with one built from `description`, which must lead from buffer@in to
// buffersink@out. Returns FFmpeg's result code, which is negative after an error.
int graph_build(Graph *graph, const char *description, int threads);

// The operations that make a frame upright, applied in the order of the fields.
typedef struct {
    bool transpose, mirror_x, mirror_y;
} Orientation;

// Returns the orientation that Exif and TIFF number from 1 to 8. Any other number changes nothing.
Orientation orientation_of_exif(uint64_t number);

// Returns a frame's orientation, to the nearest quarter turn. It comes from the frame's display
// matrix or Exif tag, or else from the stream's display matrix.
Orientation orientation_of(const AVFrame *frame, const AVStream *stream);

// What filters_run() is to make of a frame.
typedef struct {
    int width, height; // The size of the result, once it is upright.
    Orientation orientation;
    enum AVPixelFormat format;
    int threads;
    bool is_accurate; // Round accurately and interpolate subsampled colour, which is slower.
} Conversion;

// Returns a conversion that does not scale the frame, is accurate, and uses one thread.
Conversion conversion_of(const AVFrame *frame, Orientation orientation, enum AVPixelFormat format);

// A converter that keeps its filter graph for as long as the frames and the conversion stay alike.
typedef struct Filters Filters;

Filters *filters_new(void);
void filters_free(Filters *filters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filters, filters_free)

// Returns the converted frame, for the caller to free. Its rows may be padded, or run backwards.
// `frame` may differ in size and format from the one before. HDR is tone-mapped to BT.709.
AVFrame *filters_run(Filters *filters, const AVFrame *frame, Conversion conversion, GError **error);

#endif
