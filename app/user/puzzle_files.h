// The built-in puzzles. Each is one file in puzzles/: an assignment, from which the starter and the
// solution that a student gets are cut.
#ifndef USER_PUZZLE_FILES_H
#define USER_PUZZLE_FILES_H

#include "compile/source_set.h"

// Returns their names in order, for the caller to free.
GStrv puzzle_names(void);

// Returns a puzzle's assignment, or NULL and a refusal. The name may leave out its number.
SourceSet *puzzle_assignment(const char *name, GError **error);

// Returns the text of a student's file, for the caller to free. `name` is from puzzle_names().
char *puzzle_text(const char *name, bool with_solution);

// Returns what follows `//: puzzle` in a student's file, for the caller to free. Or NULL.
char *puzzle_named_in(const SourceSet *source_set);

#endif
