// Reports the faults of a whole CUDA program, and finds the line of its host code that is running.
#ifndef USER_PROGRAM_FAULTS_H
#define USER_PROGRAM_FAULTS_H

#include "base/fault.h"
#include "compile/program_build.h"

typedef struct {
    const ProgramBuild *build;
    bool checks;          // --check was given.
    bool has_found;       // Under --check, a fault has been reported.
    GHashTable *reported; // The places and the messages so far, so that a loop reports once.
} ProgramFaults;

ProgramFaults program_faults_new(const ProgramBuild *build, bool checks);

// Prints and logs a fault, unless the same kind has been reported for that line.
void program_fault(ProgramFaults *faults, Fault fault, const char *message);

// Reports a fault at the line of host code that has made the call under way.
void program_host_fault(ProgramFaults *faults, FaultKind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

// For a signal handler. Reports a crash at the line that was running.
void program_host_crash(ProgramFaults *faults, const char *cause, const char *advice);

// Prints a message that is no fault, once.
void program_warn(ProgramFaults *faults, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The same, with the line of host code that has made the call under way.
void program_warn_at_call(ProgramFaults *faults, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
