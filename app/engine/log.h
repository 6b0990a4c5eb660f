// What is written after each step: a row of CSV, and progress on a terminal.
#ifndef ENGINE_LOG_H
#define ENGINE_LOG_H

#include "engine/engine.h"
#include "io/file.h"

typedef struct {
    NewFile *csv; // NULL if there is none, or once writing to it has failed.
    uint64_t planned_steps;
    double next_progress; // Infinite if none is shown.
    bool progress_showing;
} Log;

// Writes the header.
Log log_begin(const KsSim *sim, NewFile *csv, bool headless, uint64_t planned_steps);
bool log_step(Log *log, const Engine *engine, uint64_t steps_taken, GError **error);
void log_end_progress(Log *log);

#endif
