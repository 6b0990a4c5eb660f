#include "session/csv_log.h"

#include <unistd.h>

#include "core/outputs.h"

static const double first_progress_seconds = 1;

static bool write_line(AtomicFile **file, const char *line, GError **error) {
    if (line)
        fprintf((*file)->stream, "%s\n", line);
    if (!line || !atomic_file_check(*file, error))
        *file = NULL;
    return *file != NULL;
}

bool log_files_add(LogFiles *files, const char *path, const KsOutput *output, GError **error) {
    if (files->count == MAX_LOGS)
        return refusal(error, "a run may write %d tables that grow with each step", MAX_LOGS);
    files->at[files->count].file = atomic_file_open(path, error);
    files->at[files->count].output = output;
    return files->at[files->count++].file != NULL;
}

void log_files_clear(LogFiles *files) {
    for (size_t i = 0; i < files->count; i++)
        g_clear_pointer(&files->at[i].file, atomic_file_free);
}

static char *observables_row(const Engine *engine, bool is_header) {
    const KsSim *sim = engine_sim(engine);
    GString *row = g_string_new(is_header ? "step" : format_count(engine_steps(engine)).text);
    for (size_t i = 0; i < sim->observables_count; i++) {
        const double value = engine_observables(engine)->values[i];
        g_string_append_printf(row, ",%s",
                               is_header         ? sim->observables[i].name
                               : isfinite(value) ? format_exact(value).text
                                                 : "");
    }
    return g_string_free(row, FALSE);
}

// A file that fails does not stop the others. `error` gets the first failure.
static bool write_rows(LogFiles *files, Engine *engine, bool is_header, GError **error) {
    bool ok = true;
    for (size_t i = 0; i < files->count; i++) {
        const KsOutput *output = files->at[i].output;
        if (!files->at[i].file)
            continue;
        g_autofree char *line =
            output ? engine_output_row(engine, output, is_header, ok ? error : NULL)
                   : observables_row(engine, is_header);
        ok &= write_line(&files->at[i].file, line, ok ? error : NULL);
    }
    return ok;
}

CsvLog csv_log_begin(Engine *engine, LogFiles files, bool headless, uint64_t planned_steps) {
    bool shows_progress = headless;
    for (size_t i = 0; i < files.count; i++) {
        if (files.at[i].output)
            engine_fix_columns(engine);
        shows_progress &= !isatty(fileno(files.at[i].file->stream));
    }
    write_rows(&files, engine, true, NULL);
    return (CsvLog){files, planned_steps,
                    shows_progress ? progress_after(first_progress_seconds) : (Progress){0}};
}

static void show_progress(CsvLog *log, const Player *player, uint64_t steps_taken) {
    const ShortString taken = format_rounded((double)steps_taken);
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

bool csv_log_step(CsvLog *log, Engine *engine, uint64_t steps_taken, GError **error) {
    if (progress_is_due(&log->progress))
        show_progress(log, engine_player(engine), steps_taken);
    return write_rows(&log->files, engine, false, error);
}
