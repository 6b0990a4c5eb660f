// A progress line on the terminal, which is overwritten as long work goes on.
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include "base/error.h"

// The state of a progress line. A zero-initialised Progress is never due.
typedef struct {
    bool is_enabled, is_showing;
    double next_time;
} Progress;

// Returns a progress line that is first due after `seconds`. It is never due if standard error is
// not a terminal.
Progress progress_after(double seconds);

// Whether it is time to call progress_show().
bool progress_is_due(const Progress *progress);

// Replaces the line's text. The next update is due a quarter of a second later.
void progress_show(Progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Erases the line if it is showing, so that a message can be printed.
void progress_hide(Progress *progress);

#endif
