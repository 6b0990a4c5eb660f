#include "engine/log.h"

#include <unistd.h>

static const double first_progress_seconds = 1;

static bool write_line(NewFile **file, const char *line, GError **error) {
    if (line)
        fprintf((*file)->stream, "%s\n", line);
    if (!line || !new_file_check(*file, error))
        *file = NULL;
    return *file != NULL;
}

static bool write_row(LogFiles *files, Engine *engine, bool is_header, GError **error) {
    if (!files->rows)
        return true;
    g_autofree char *line = engine_output_row(engine, files->output, is_header, error);
    return write_line(&files->rows, line, error);
}

Log log_begin(Engine *engine, LogFiles files, bool headless, uint64_t planned_steps) {
    const KsSim *sim = engine->scene->sim;
    NewFile *csv = files.csv;
    engine->columns_are_fixed = files.rows != NULL;
    write_row(&files, engine, true, NULL);
    if (csv) {
        fputs("step", csv->stream);
        for (size_t i = 0; i < sim->observables_count; i++)
            fprintf(csv->stream, ",%s", sim->observables[i].name);
        fputc('\n', csv->stream);
    }
    const bool shown = headless && !(csv && isatty(fileno(csv->stream)));
    return (Log){files, planned_steps,
                 shown ? progress_after(first_progress_seconds) : (Progress){0}};
}

static void show_progress(Log *log, const Player *player, uint64_t steps_taken) {
    const Word taken = format_rounded((double)steps_taken);
    if (player && player->input->video.duration > 0)
        progress_show(&log->progress, "step %s, at %s of %s", taken.text,
                      format_clock(player->shown->place.time).text,
                      format_clock(player->input->video.duration).text);
    else if (log->planned_steps == UINT64_MAX)
        progress_show(&log->progress, "step %s; Ctrl-C stops and writes the files", taken.text);
    else
        progress_show(&log->progress, "step %s of %s", taken.text,
                      format_rounded((double)log->planned_steps).text);
}

static bool write_observables(LogFiles *files, const Engine *engine, GError **error) {
    if (!files->csv)
        return true;
    g_autoptr(GString) row = g_string_new(NULL);
    g_string_printf(row, "%" G_GUINT64_FORMAT, engine->step);
    for (size_t i = 0; i < engine->scene->sim->observables_count; i++) {
        const double value = engine->observables[i];
        g_string_append_printf(row, ",%s", isfinite(value) ? format_exact(value).text : "");
    }
    return write_line(&files->csv, row->str, error);
}

bool log_step(Log *log, Engine *engine, uint64_t steps_taken, GError **error) {
    if (progress_is_due(&log->progress))
        show_progress(log, engine->player, steps_taken);
    const bool logged = write_observables(&log->files, engine, error);
    return write_row(&log->files, engine, false, logged ? error : NULL) && logged;
}
