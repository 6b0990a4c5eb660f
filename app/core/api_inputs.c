// The functions of sim.h that read files, and that return what was kept of them.
#include "base/system.h"
#include "core/run.h"

const uint8_t *ks_input_bytes(KsRun *run, size_t *size) {
    *size = 0;
    return run_allows(run, run->reading, __func__) ? g_bytes_get_data(run->reading->bytes, size)
                                                   : NULL;
}

KsMatrix ks_input_table(KsRun *run, const char *const *columns, size_t max_rows,
                        const size_t **lines) {
    Reading *reading = run->reading;
    if (!run_allows(run, reading, __func__))
        return (KsMatrix){0};
    g_clear_pointer(&reading->table, table_free);
    reading->table = table_read(reading->bytes, columns, max_rows, &run->error);
    if (!reading->table)
        return (KsMatrix){0};
    *lines = reading->table->lines;
    return (KsMatrix){reading->table->rows, g_strv_length((char **)columns),
                      reading->table->values};
}

const char *ks_input_heading(KsRun *run, size_t column) {
    const Table *table = run_allows(run, run->reading, __func__) ? run->reading->table : NULL;
    return table && table->headings && column < g_strv_length(table->headings)
               ? table->headings[column]
               : "";
}

static void *allocate_kept_values(KsRun *run, size_t rows, size_t columns, size_t size) {
    Reading *reading = run->reading;
    if (!reading) {
        run_allows(run, reading, "ks_keep_input or ks_keep_file");
        return NULL;
    }
    void *values = g_malloc0_n(rows, columns * size);
    g_clear_pointer(&reading->kept, input_file_unref);
    reading->kept = input_file_new(reading->name, rows, columns);
    reading->kept->values = g_bytes_new_take(values, rows * columns * size);
    return values;
}

double *ks_keep_input(KsRun *run, size_t rows, size_t columns) {
    return allocate_kept_values(run, rows, columns, sizeof(double));
}

uint8_t *ks_keep_file(KsRun *run, size_t size) {
    return allocate_kept_values(run, 1, size, 1);
}

KsFile ks_param_file(const KsRun *run) {
    const InputFile *file = run->scene->param_file;
    return file ? (KsFile){file->name, g_bytes_get_data(file->values, NULL), file->columns}
                : (KsFile){""};
}

KsFile ks_asset(const char *path) {
    g_autofree char *full_path = g_strconcat("assets/", path, NULL);
    g_autoptr(GBytes) bytes =
        embedded_bytes(full_path); // The data is static, and outlives `bytes`.
    return bytes ? (KsFile){path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)}
                 : (KsFile){path};
}

KsMatrix ks_input(const KsRun *run) {
    const InputFile *input = run->scene->input;
    return input && run->scene->input_kind->is_read_by_sim
               ? (KsMatrix){input->rows, input->columns, g_bytes_get_data(input->values, NULL)}
               : (KsMatrix){0};
}

static KsGreys greys_of(const KsRun *run, const InputFile *input) {
    return input && run->scene->input_kind->type == KS_U16
               ? (KsGreys){(uint32_t)input->columns, (uint32_t)input->rows,
                           g_bytes_get_data(input->values, NULL)}
               : (KsGreys){0};
}

KsGreys ks_input_greys(const KsRun *run) {
    return greys_of(run, run->scene->input);
}

KsGreys ks_sample_greys(const KsRun *run) {
    return greys_of(run, run->scene->sample);
}

KsUnits ks_input_units(const KsRun *run) {
    return run->scene->input ? run->scene->input->units : (KsUnits){0, 1};
}

static KsColours colours_of(const KsRun *run, const InputFile *input) {
    return input && run->scene->input_kind->has_colours
               ? (KsColours){(uint32_t)input->columns, (uint32_t)input->rows,
                             g_bytes_get_data(input->values, NULL)}
               : (KsColours){0};
}

KsColours ks_input_colours(const KsRun *run) {
    return colours_of(run, run->scene->input);
}

KsColours ks_sample_colours(const KsRun *run) {
    return colours_of(run, run->scene->sample);
}

KsDeepColours ks_input_deep_colours(const KsRun *run) {
    const InputFile *input = run->scene->input;
    return input && input->deep_colours
               ? (KsDeepColours){(uint32_t)input->columns, (uint32_t)input->rows,
                                 g_bytes_get_data(input->deep_colours, NULL)}
               : (KsDeepColours){0};
}

static KsExamples examples_of(const InputFile *input) {
    if (!input || !input->class_names)
        return (KsExamples){0};
    return (KsExamples){input->rows,
                        input->columns - 1,
                        g_strv_length(input->class_names),
                        g_bytes_get_data(input->values, NULL),
                        (const char *const *)input->class_names,
                        (const char *const *)input->column_names};
}

KsExamples ks_input_examples(const KsRun *run) {
    return examples_of(run->scene->input);
}

KsExamples ks_sample_examples(const KsRun *run) {
    return examples_of(run->scene->sample);
}

const void *ks_loaded(const KsRun *run, const KsBuffer *buffer) {
    const Scene *scene = run->scene;
    for (size_t i = 0; scene->loads && i < scene->sim->buffers_count; i++)
        if (scene->sim->buffers[i] == buffer && scene->loads->pdata[i])
            return g_bytes_get_data(scene->loads->pdata[i], NULL);
    return NULL;
}
