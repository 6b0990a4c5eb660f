// Reads a sketch's `start`, `step` and `drag` lines: launches with their arguments, clears and
// swaps.
#ifndef USER_SKETCH_ACTIONS_H
#define USER_SKETCH_ACTIONS_H

#include "user/sketch_declaration.h"

// Takes the rest of the line after the keyword, and adds an Action to the sketch.
void declare_action(Declaration *declaration, Trigger trigger);

#endif
