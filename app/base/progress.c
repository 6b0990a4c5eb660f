#include "base/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/system.h"

static const double update_interval_seconds = 0.25;
static const char clear_line[] = "\r\033[K";

Progress progress_after(double seconds) {
    return (Progress){isatty(STDERR_FILENO), .next_time = now() + seconds};
}

bool progress_is_due(const Progress *progress) {
    return progress->is_enabled && now() >= progress->next_time;
}

void progress_show(Progress *progress, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s%s", clear_line, text);
    progress->is_showing = true;
    progress->next_time = now() + update_interval_seconds;
}

void progress_hide(Progress *progress) {
    if (progress->is_showing)
        fputs(clear_line, stderr);
    progress->is_showing = false;
}
