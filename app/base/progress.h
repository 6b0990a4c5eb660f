// A line on the terminal that tells how far long work has got, and is written over as it goes on.
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include "base/error.h"

// As zeros, it shows nothing.
typedef struct {
    bool is_wanted, is_showing;
    double next_time;
} Progress;

// It first shows after so many seconds, and only if standard error is a terminal.
Progress progress_after(double seconds);

bool progress_is_due(const Progress *progress);
void progress_show(Progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Makes way for a message.
void progress_hide(Progress *progress);

#endif
