// Faults in kernels, in a form that a program can read, and the log of them that --json prints.
#ifndef BASE_FAULT_H
#define BASE_FAULT_H

#include "base/error.h"

typedef enum {
    FAULT_OUT_OF_BOUNDS,
    FAULT_MISALIGNED,
    FAULT_RACE,
    FAULT_UNINITIALISED,
    FAULT_DIVERGENT_BARRIER,
    FAULT_BAD_MASK,
    FAULT_NAN,
    FAULT_MISMATCH,
    FAULT_BUILD,
    FAULT_HANG,
    FAULT_CRASH,
} FaultKind;

// Returns the kind's name as --json prints it, such as "out-of-bounds".
const char *fault_kind_name(FaultKind kind);

// One fault. A field whose value is not known is empty or 0.
typedef struct {
    FaultKind kind;
    char kernel[64];
    char file[256];
    unsigned line;       // The line of the faulty statement.
    unsigned other_line; // In a race, the line of the other access.
} Fault;

// Returns a fault in the named kernel. `place` is the "file:line" of the kernel's definition. Only
// the file is kept, because that line is not the faulty statement's.
Fault fault_in_kernel(FaultKind kind, const char *kernel, const char *place);

// Attaches `fault` to an error that has already been set, and returns false. It does nothing if
// there is no error.
bool error_set_fault(GError **error, Fault fault);

// Returns a new error for a fault that a check has found. Its status is STATUS_FOUND.
GError *fault_error_new(Fault fault, const char *message);

// Returns the fault that is attached to an error, or NULL.
const Fault *error_fault(const GError *error);

// Attaches a FAULT_BUILD to an error that has already been set, and returns false. The fault's file
// and line are parsed from the message, which is a compiler's or our own.
bool error_set_build_fault(GError **error);

// Returns the exit status that an error leads to. An error from a library gives STATUS_FAILED.
Status error_status(const GError *error);

// Prints the error, logs it for --json, and returns its exit status.
Status error_report(const GError *error);

// An entry in the fault log, which records the faults that the user has been told about. There is
// one log for the whole process. Any thread may add to it, and it is read at exit.
typedef struct {
    Fault fault;
    char *message;
} LoggedFault;

enum { MAX_LOGGED_FAULTS = 100 }; // Any later ones are not kept.

// Logs a fault with a copy of its message.
void fault_log_add(Fault fault, const char *message);

// Records the error's message as the last one, and logs its fault if it has one attached.
void fault_log_add_error(const GError *error);

// These functions read the log without locking it. The log owns what they return.
size_t fault_log_count(void);
const LoggedFault *fault_log_at(size_t index);

// Returns the message of the latest fault or error, or NULL if there has been none.
const char *fault_log_last_message(void);

// The log without pointers, for a child process to leave in memory that it shares with its parent.
typedef struct {
    size_t count;
    Fault faults[MAX_LOGGED_FAULTS];
    char messages[MAX_LOGGED_FAULTS][1024];
} FaultLogCopy;

void fault_log_export(FaultLogCopy *copy);

// Adds a child's faults. If this process then finds one of them too, it is not logged again.
void fault_log_import(const FaultLogCopy *copy);

#endif
