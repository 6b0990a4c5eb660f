#include "base/error.h"

#include <stdio.h>

void log_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "kernelscope: %s\n", message);
}

void error_append_line(GError **error, const char *line) {
    if (!error)
        return;
    g_autofree char *message = (*error)->message;
    (*error)->message = g_strconcat(g_strchomp(message), "\n", line, NULL);
}
