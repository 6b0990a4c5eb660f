// Starting kernelscope and other programs, each test in a folder of its own.
//
// Command lines are split into words as a shell would split them, but no shell runs. A `wrapper`
// goes before the program, as in "env NAME=VALUE", and may be empty. cmocka's skip() jumps past
// automatic clean-up, so a test skips before it allocates.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <jansson.h>

#define TEST(function) cmocka_unit_test_setup_teardown(function, folder_enter, folder_leave)
#define SKIP_UNLESS(condition, what)                 \
    do {                                             \
        if (!(condition)) {                          \
            print_message("This needs %s.\n", what); \
            skip();                                  \
        }                                            \
    } while (0)

enum { DONE, FAILED, REFUSED, FOUND }; // Exit statuses.

typedef struct {
    char *command;
    GPid pid;        // 0 once it has ended.
    int files[2];    // Where its standard output and error go.
    int status;      // Its exit status, or 128 plus the signal that ended it.
    char *out, *err; // Set once it has ended.
    json_t *json;    // The same, if the output is JSON.
} Process;

int folder_enter(void **state);
int folder_leave(void **state);
char *path_beside_tests(const char *name);
bool has_program(const char *name);
const char *python_with_numpy(void); // NULL if there is none.
void file_write(const char *path, const char *text);
char *file_text(const char *path);

// For polling: sleeps a moment, and returns false once the deadline has passed.
gint64 generous_deadline(void);
bool keep_waiting(gint64 deadline);

G_GNUC_PRINTF(1, 2) Process *process_start(const char *format, ...);
bool process_has_ended(Process *process);
bool process_has_printed(const Process *process);
unsigned process_count_messages(const Process *process, const char *part); // So far.
Process *process_wait(Process *process);                                   // Returns its argument.
void process_free(Process *process);                                       // Ends it, if need be.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

Process *kernelscope_start(const char *wrapper, const char *arguments);
// Runs to the end, whatever the status.
G_GNUC_PRINTF(2, 3) Process *kernelscope_try(const char *wrapper, const char *format, ...);
// Runs to the end, and asserts status 0.
G_GNUC_PRINTF(2, 3) Process *kernelscope(const char *wrapper, const char *format, ...);

void assert_status(const Process *process, int status);
void assert_contains(const char *text, const char *part);
// Standard error must be one line from kernelscope, with each of `parts`, which '|' separates.
void assert_one_message(const Process *process, const char *parts);

typedef struct {
    const char *arguments;
    const char *message; // Parts of it, separated by '|'.
} Mistake;

void assert_refused(const char *wrapper, const Mistake *mistakes, size_t count);

// Values in the JSON output by path, as in "devices.0.id". They must exist.
json_t *json_at(const Process *process, const char *path);
const char *text_at(const Process *process, const char *path);
double number_at(const Process *process, const char *path);

#define POCL "Portable Computing Language" // In the "driver" field.

// The IDs of the devices whose `field` in `kernelscope devices --json` contains `part`. An
// empty `part` gives all but simt, as B, D and `bench` do. That has suites of its own.
GStrv devices_with(const char *wrapper, const char *field, const char *part);
unsigned count_devices(const char *wrapper, const char *field, const char *part);
