// A student's file that has a `//: puzzle` line, as a sim for the window. It is graded when it is
// read, and the sim shows that grade. It never takes a step, but its step is there to be traced.
#ifndef USER_PUZZLE_H
#define USER_PUZZLE_H

#include "user/grade.h"

typedef struct Puzzle Puzzle;

// `name` is as puzzle_named_in() gives it. Refuses files that do not build.
Puzzle *puzzle_new(const SourceSet *files, const char *name, GError **error);
void puzzle_free(void *puzzle);

const KsSim *puzzle_sim(const Puzzle *puzzle);

// Returns NULL for a sim that is no puzzle.
const Grade *puzzle_grade(const KsSim *sim);

#endif
