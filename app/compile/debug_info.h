// Reads the debug information in LLVM's intermediate representation (IR): the numbered lines at its
// end, which describe the source's variables, their types and their scopes.
#ifndef COMPILE_DEBUG_INFO_H
#define COMPILE_DEBUG_INFO_H

#include <glib.h>

#include "base/text.h"

typedef struct DebugInfo DebugInfo;

// `ir` must outlive the result.
DebugInfo *debug_info_read(const char *ir);
void debug_info_free(DebugInfo *info);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugInfo, debug_info_free)

// Counts and traces leave out the inlined functions that have nothing to show, as a debugger steps
// over a call. Their code counts towards the line that calls them. A function is shown if it has a
// barrier, a shuffle or a vote, or has a branch and is in the kernel's own file.
//
// Returns the text of the location that is shown in place of the one with that number, from its
// "!DILocation" on, for the caller to free.
char *debug_info_shown_location(const DebugInfo *info, unsigned number);

// A local variable, or a function's parameter.
typedef struct {
    ShortString name;
    unsigned argument;              // A parameter's position, from 1. Otherwise 0.
    unsigned first_line, last_line; // Where it is in scope.
    char kind;                      // For a number, as in PTX: f, s or u. Otherwise 0.
    unsigned pointee_size;          // For a pointer, the bytes of what it points to. Or 0.
    bool is_shown;                  // Its function is.
} DebugVariable;

// Returns the variable that the line with that number describes.
DebugVariable debug_info_variable(const DebugInfo *info, unsigned number);

#endif
