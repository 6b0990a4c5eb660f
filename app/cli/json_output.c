#include "cli/json_output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/fault.h"
#include "cli/json.h"
#include "user/watchdog.h"

// This state is global, as the process has only one standard output.
static struct {
    FILE *stream;     // The original standard output. NULL without --json.
    bool *is_printed; // Shared with any child process, as either may be the one to print.
    json_t *result;
} output;

// A kernel's printf, a plug-in and a driver all write to descriptor 1, which now leads to stderr.
void json_reserve_stdout(void) {
    output.stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    output.is_printed = shared_page(-1, sizeof *output.is_printed);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

void json_set_result(json_t *object) {
    json_decref(output.result);
    output.result = object;
}

bool json_finish(Status status) {
    json_auto_t *object = output.result ? g_steal_pointer(&output.result) : json_object();
    if (!output.stream || !output.is_printed) {
        errno = EBADF;
        return false;
    }
    if (*output.is_printed)
        return true;
    json_object_set_new(object, "faults", json_logged_faults());
    json_object_set_new(object, "error",
                        json_text_or_null(status == STATUS_DONE ? NULL : fault_log_last_message()));
    *output.is_printed = true;
    return json_dumpf(object, output.stream, 0) == 0 && fputc('\n', output.stream) != EOF &&
           fflush(output.stream) == 0;
}
