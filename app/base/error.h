// Error reporting. An error is a GError whose code is the exit status that it leads to.
//
// Unless its comment says otherwise, a function that takes `GError **error` returns false or NULL
// when it sets the error. A caller that does not want the message passes NULL for `error`.
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

// The program's exit statuses. STATUS_FOUND means that a comparison or a check has found a fault.
typedef enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_REFUSED = 2, STATUS_FOUND = 3 } Status;

#define KERNELSCOPE_ERROR g_quark_from_static_string("kernelscope")

// failure() and refusal() set `error` from a printf format and evaluate to false, so that a
// function can end with `return failure(...)`. A failure is something that went wrong. A refusal is
// wrong usage or bad input.
#define failure(error, ...) \
    (g_set_error(error, KERNELSCOPE_ERROR, STATUS_FAILED, __VA_ARGS__), false)
#define refusal(error, ...) \
    (g_set_error(error, KERNELSCOPE_ERROR, STATUS_REFUSED, __VA_ARGS__), false)

// Adds a line to the message of an error that has been set. `error` may be NULL.
void error_append_line(GError **error, const char *line);

// Writes one line to standard error, after the program's name.
void log_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
