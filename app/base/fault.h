// Faults of kernels, in a form that a program can read: what --json lists.
#ifndef BASE_FAULT_H
#define BASE_FAULT_H

#include "base/error.h"

typedef enum {
    FAULT_OUT_OF_BOUNDS,
    FAULT_MISALIGNED,
    FAULT_RACE,
    FAULT_UNINITIALISED,
    FAULT_NAN,
    FAULT_MISMATCH,
    FAULT_BUILD,
    FAULT_HANG,
    FAULT_CRASH,
} FaultKind;

const char *fault_kind_name(FaultKind kind);

// What is not known is empty, or 0.
typedef struct {
    FaultKind kind;
    char kernel[64];
    char file[256];
    unsigned line;       // Of the faulty statement.
    unsigned other_line; // Of the other access of a race.
} Fault;

// `place` is the "file:line" of the kernel's head. That is not the faulty statement's line.
Fault fault_in_kernel(FaultKind kind, const char *kernel, const char *place);

// Makes an error that has been set stand for a fault, and is false.
bool error_set_fault(GError **error, Fault fault);

// The same for a build error, whose place is taken from the compiler's or our own message.
bool error_set_build_fault(GError **error);

// The exit status that an error leads to.
Status error_status(const GError *error);

// Prints the error, logs it for --json, and returns its exit status.
Status error_report(const GError *error);

// The log of what the user has been told, for the whole process. Any thread may add to it, and it
// is read at exit.
typedef struct {
    Fault fault;
    char *message;
} LoggedFault;

void fault_log_add(Fault fault, const char *message);
void fault_log_add_error(const GError *error); // Whether it stands for a fault or not.
size_t fault_log_count(void);
const LoggedFault *fault_log_at(size_t index);
const char *fault_log_last_message(void); // Of a fault or an error. Or NULL.

#endif
