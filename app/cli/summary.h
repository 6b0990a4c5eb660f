// What --json prints at the end of a run.
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "cli/options.h"
#include "ui/main_loop.h"

void summary_print(const Engine *engine, const Outcome *run, const MainLoopOutcome *loop);

#endif
