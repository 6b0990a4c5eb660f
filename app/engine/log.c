#include "engine/log.h"

#include <unistd.h>

#include "base/system.h"

static const double first_progress_seconds = 1;
static const double progress_seconds = 0.25;
static const char clear_line[] = "\r\033[K";

Log log_begin(const KsSim *sim, NewFile *csv, bool headless, uint64_t planned_steps) {
    if (csv) {
        fputs("step", csv->stream);
        for (size_t i = 0; i < sim->observables_count; i++)
            fprintf(csv->stream, ",%s", sim->observables[i].name);
        fputc('\n', csv->stream);
    }
    const bool shown = headless && isatty(STDERR_FILENO) && !(csv && isatty(fileno(csv->stream)));
    return (Log){csv, planned_steps, shown ? now() + first_progress_seconds : INFINITY};
}

static void show_progress(Log *log, uint64_t steps_taken) {
    fprintf(stderr, "%sstep %s", clear_line, format_rounded((double)steps_taken).text);
    if (log->planned_steps == UINT64_MAX)
        fputs("; Ctrl-C stops and writes the files", stderr);
    else
        fprintf(stderr, " of %s", format_rounded((double)log->planned_steps).text);
    log->progress_showing = true;
    log->next_progress = now() + progress_seconds;
}

bool log_step(Log *log, const Engine *engine, uint64_t steps_taken, GError **error) {
    if (isfinite(log->next_progress) && now() >= log->next_progress)
        show_progress(log, steps_taken);
    if (!log->csv)
        return true;
    g_autoptr(GString) row = g_string_new(NULL);
    g_string_printf(row, "%" G_GUINT64_FORMAT, engine->step);
    for (size_t i = 0; i < engine->scene->sim->observables_count; i++) {
        const double value = engine->observables[i];
        g_string_append_printf(row, ",%s", isfinite(value) ? format_exact(value).text : "");
    }
    fprintf(log->csv->stream, "%s\n", row->str);
    if (!new_file_check(log->csv, error))
        log->csv = NULL;
    return log->csv != NULL;
}

void log_end_progress(Log *log) {
    if (log->progress_showing)
        fputs(clear_line, stderr);
    log->progress_showing = false;
}
