#include "media/filters.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <stdlib.h>

struct Filters {
    char *description; // The text from which the graph was built.
    Graph graph;
};

// The matrix takes (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y).
static Orientation orientation_of_matrix(const int32_t *matrix) {
    if (llabs(matrix[1]) > llabs(matrix[0]))
        return (Orientation){true, matrix[3] < 0, matrix[1] < 0};
    return (Orientation){false, matrix[0] < 0, matrix[4] < 0};
}

Orientation orientation_of_exif(uint64_t number) {
    static const Orientation exif_orientations[] = {
        [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
        [5] = {true, false, false}, [6] = {true, true, false}, [7] = {true, true, true},
        [8] = {true, false, true}};
    return exif_orientations[number < G_N_ELEMENTS(exif_orientations) ? number : 0];
}

Orientation orientation_of(const AVFrame *frame, const AVStream *stream) {
    const AVFrameSideData *side = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    if (side && side->size >= 9 * sizeof(int32_t))
        return orientation_of_matrix((const int32_t *)side->data);
    const AVDictionaryEntry *tag = av_dict_get(frame->metadata, "Orientation", NULL, 0);
    const uint64_t orientation = tag ? g_ascii_strtoull(tag->value, NULL, 10) : 0;
    if (orientation > 0)
        return orientation_of_exif(orientation);
    const int32_t *matrix = stream_display_matrix(stream);
    return matrix ? orientation_of_matrix(matrix) : (Orientation){0};
}

Conversion conversion_of(const AVFrame *frame, Orientation orientation, enum AVPixelFormat format) {
    return (Conversion){.width = orientation.transpose ? frame->height : frame->width,
                        .height = orientation.transpose ? frame->width : frame->height,
                        .orientation = orientation,
                        .format = format,
                        .threads = 1,
                        .is_accurate = true};
}

Filters *filters_new(void) {
    return g_new0(Filters, 1);
}

void filters_free(Filters *filters) {
    avfilter_graph_free(&filters->graph.graph);
    g_free(filters->description);
    g_free(filters);
}

static const char *orientation_filters(Orientation orientation) {
    static const char *const filters[2][2][2] = {{{"", "vflip,"}, {"hflip,", "hflip,vflip,"}},
                                                 {{"transpose=cclock_flip,", "transpose=cclock,"},
                                                  {"transpose=clock,", "transpose=clock_flip,"}}};
    return filters[orientation.transpose][orientation.mirror_x][orientation.mirror_y];
}

// Adds the filters that take HDR, in the PQ or HLG curve, to BT.709. They go to linear light, in
// which 1 is HDR's reference white. The Mobius curve then leaves shadows and mid-tones as they are,
// and compresses highlights. Its peak is fixed, because the metadata that state one may come with
// only some frames, and a frame must not depend on where decoding began.
static void describe_tone_mapping(GString *description, const AVFrame *frame) {
    enum { REFERENCE_WHITE_NITS = 203, PEAK_OVER_WHITE = 10 };
    const bool has_alpha = av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA;
    const char *planes = has_alpha ? "gbrap" : "gbrp";
    const bool has_primaries =
        frame->color_primaries == AVCOL_PRI_BT709 || frame->color_primaries == AVCOL_PRI_SMPTE432;
    g_string_append_printf(description,
                           "format=%s16,zscale=tin=%d:pin=%d:rin=full:t=linear:p=bt709:npl=%d,"
                           "format=%sf32,tonemap=mobius:desat=0:peak=%d,"
                           "zscale=t=bt709:r=full,format=%s16,scale=flags=accurate_rnd,",
                           planes, frame->color_trc,
                           has_primaries ? frame->color_primaries : AVCOL_PRI_BT2020,
                           REFERENCE_WHITE_NITS, planes, PEAK_OVER_WHITE, planes);
}

// The scale filter takes the colour matrix and the range from the frame. Rotation comes after it,
// because subsampled colour cannot be rotated exactly. `tagged` is the frame as it was decoded.
static char *describe_graph(const AVFrame *frame, const AVFrame *tagged, Conversion to) {
    GString *description = g_string_new(NULL);
    g_string_printf(description,
                    "buffer@in=video_size=%dx%d:pix_fmt=%d:time_base=1/1:pixel_aspect=1/1",
                    frame->width, frame->height, frame->format);
#if LIBAVFILTER_VERSION_MAJOR >= 10
    g_string_append_printf(description, ":colorspace=%d:range=%d", frame->colorspace,
                           frame->color_range);
#endif
    g_string_append_printf(description, ",scale=%d:%d:flags=bicubic%s:threads=%d,",
                           to.orientation.transpose ? to.height : to.width,
                           to.orientation.transpose ? to.width : to.height,
                           to.is_accurate ? "+accurate_rnd+full_chroma_int" : "", to.threads);
    if (is_hdr(tagged))
        describe_tone_mapping(description, tagged);
    g_string_append_printf(description, "format=%s,%sbuffersink@out",
                           av_get_pix_fmt_name(to.format), orientation_filters(to.orientation));
    return g_string_free(description, false);
}

int graph_build(Graph *graph, const char *description, int threads) {
    avfilter_graph_free(&graph->graph);
    graph->graph = allocated(avfilter_graph_alloc());
    graph->graph->nb_threads = threads;
    const int result = avfilter_graph_parse_ptr(graph->graph, description, NULL, NULL, NULL);
    graph->source = avfilter_graph_get_filter(graph->graph, "buffer@in");
    graph->sink = avfilter_graph_get_filter(graph->graph, "buffersink@out");
    return result < 0 ? result : avfilter_graph_config(graph->graph, NULL);
}

// Leaves only the tags that every version of swscale treats alike. Given a colour matrix that it
// lacks, one version would use BT.601 and another would fail. Some also fail on transfer curves
// that they do not even apply.
static bool normalise_tags(AVFrame *frame, GError **error) {
    frame->sample_aspect_ratio = (AVRational){1, 1}; // A change would restart the scaler.
    if (is_hdr(frame) && frame->colorspace == AVCOL_SPC_UNSPECIFIED)
        frame->colorspace = AVCOL_SPC_BT2020_NCL;
    if (av_pix_fmt_desc_get(frame->format)->nb_components <= 2)
        frame->color_range = AVCOL_RANGE_JPEG; // Only some conversions of grey heed its range.
    frame->color_primaries = AVCOL_PRI_UNSPECIFIED;
    frame->color_trc = AVCOL_TRC_UNSPECIFIED;
    const enum AVColorSpace matrix = frame->colorspace;
    const char *name = av_color_space_name(matrix);
    if (!is_yuv(frame->format) || !name || matrix == AVCOL_SPC_RGB || matrix == AVCOL_SPC_RESERVED)
        frame->colorspace = AVCOL_SPC_UNSPECIFIED;
    else if (matrix == AVCOL_SPC_YCGCO || matrix > AVCOL_SPC_BT2020_NCL)
        return refusal(error, "FFmpeg's scaler lacks its colour matrix (%s); convert it to BT.709",
                       name);
    return true;
}

AVFrame *filters_run(Filters *filters, const AVFrame *frame, Conversion conversion,
                     GError **error) {
    g_autoptr(AVFrame) plain = av_frame_clone(frame);
    if (!plain)
        (void)failure(error, "there is not enough memory for a frame");
    if (!plain || !normalise_tags(plain, error))
        return NULL;
    g_autofree char *description = describe_graph(plain, frame, conversion);
    int result = g_strcmp0(description, filters->description) == 0
                     ? 0
                     : graph_build(&filters->graph, description, conversion.threads);
    g_clear_pointer(&filters->description, g_free);
    g_autoptr(AVFrame) converted = allocated(av_frame_alloc());
    if (result >= 0)
        result =
            av_buffersrc_add_frame_flags(filters->graph.source, plain, AV_BUFFERSRC_FLAG_KEEP_REF);
    if (result >= 0)
        result = av_buffersink_get_frame(filters->graph.sink, converted);
    if (result < 0) {
        (void)refusal(error, "its pixels (%s) cannot be converted: %s",
                      av_get_pix_fmt_name(frame->format), av_err2str(result));
        return NULL;
    }
    filters->description = g_steal_pointer(&description);
    return g_steal_pointer(&converted);
}
