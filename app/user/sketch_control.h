// Reads the declarations that decide which of a sketch's launches run, and how often: rungs, loops
// and `finish`. Each function records any error in the declaration's parser.
#ifndef USER_SKETCH_CONTROL_H
#define USER_SKETCH_CONTROL_H

#include "user/sketch_declaration.h"

// These read the rest of the line after the keyword.
void declare_rung(Declaration *declaration);
void declare_finish(Declaration *declaration);

// Puts a new action in the rung and the loops that its line is in, and lets the line's expressions
// use those loops' variables.
void place_action(Declaration *declaration, Action *action);

// If `word` begins or ends a loop, reads the rest of that line into the action, and returns true.
bool read_loop(Declaration *declaration, Action *action, const char *word);

// Refuses a sketch that ends inside a loop, or has a rung without a launch.
bool sketch_check_control(const Sketch *sketch, GError **error);

void declare_assertion(Declaration *declaration);

#endif
