// The summary that --json prints at the end of a run: the settings, observables and timings.
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "ui/main_loop.h"

// Builds the summary, and hands it to json_set_result().
void summary_set_result(const Engine *engine, const Outcome *run, const MainLoopOutcome *loop,
                        const TraceReport *trace);

#endif
