// The functions of sim.h that write output files.
#include "core/run.h"
#include "core/scene_input.h"
#include "io/dataset.h"
#include "io/dataset_csv.h"
#include "io/numpy.h"
#include "io/png_writer.h"
#include "media/still.h"

void ks_save_array(KsRun *run, KsType type, KsShape shape, KsRowFunction *fill,
                   const void *source) {
    if (run_allows(run, run->output_path, __func__))
        npy_write(run->output_path, type, shape, fill, source, &run->error);
}

void ks_save_buffer(KsRun *run, const KsBuffer *buffer) {
    const Buffer *found = run->output_path ? buffer_set_find(run->buffer_set, buffer) : NULL;
    if (run_allows(run, found, __func__) && queue_drain(run->queue, run->buffer_set, &run->error))
        buffer_save(found, run->output_path, &run->error);
}

void ks_save_greys(KsRun *run, size_t width, size_t height, KsRowFunction *fill,
                   const void *source) {
    if (run_allows(run, run->output_path, __func__))
        image_write_png(run->output_path, width, height, false, fill, source, &run->error);
}

void ks_save_table(KsRun *run, const char *const *columns, size_t rows, KsRowFunction *fill,
                   const void *source) {
    if (!run_allows(run, run->output_path, __func__))
        return;
    if (run->updated)
        table_update(run->output_path, run->updated, columns, rows, fill, source, &run->error);
    else
        table_write(run->output_path, columns, rows, fill, source, &run->error);
}

void ks_save_examples(KsRun *run, KsExamples examples, KsRowFunction *fill, const void *source) {
    const Dataset named = {examples.rows, examples.dimensions, NULL, (GStrv)examples.columns,
                           (GStrv)examples.class_names};
    const InputFile *input = run->scene->input;
    Dataset given = {0};
    if (input && (GStrv)examples.class_names == input->class_names)
        given = (Dataset){
            input->rows,
            input->columns - 1,
            (double *)g_bytes_get_data(input->values, NULL),
            .spellings = input->spellings,
            input->spellings ? (uint16_t *)g_bytes_get_data(input->row_spellings, NULL) : NULL,
            input->roles,
            input->carried};
    if (run_allows(run, run->output_path, __func__))
        dataset_write(run->output_path, &named, &given, fill, source, &run->error);
}

static void save_still(KsRun *run, Still still) {
    still.profile = scene_uses_input(run->scene) ? run->scene->input->profile : NULL;
    still_write_to_fit(run->output_path, &still, &run->error);
}

void ks_save_colours(KsRun *run, KsColours picture) {
    if (run_allows(run, run->output_path, __func__))
        save_still(run, (Still){picture.width, picture.height, STILL_RGBA, (void *)picture.values});
}

void ks_save_deep_colours(KsRun *run, KsDeepColours picture) {
    if (run_allows(run, run->output_path, __func__))
        save_still(run,
                   (Still){picture.width, picture.height, STILL_RGBA16, (void *)picture.values});
}

void ks_print(KsRun *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (run_allows(run, run->printed, __func__))
        g_string_append_vprintf(run->printed, format, arguments);
    va_end(arguments);
}

void ks_cell(KsRun *run, double value, const char *name_format, ...) {
    if (!run_allows(run, run->row, __func__))
        return;
    va_list arguments;
    va_start(arguments, name_format);
    if (run->is_header)
        g_string_append_vprintf(run->row, name_format, arguments);
    else if (isfinite(value))
        g_string_append(run->row, format_exact(value).text);
    g_string_append_c(run->row, ',');
    va_end(arguments);
}
