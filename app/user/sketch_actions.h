// Reads a sketch's `start`, `step` and `drag` lines, each of which is a launch, a clear or a swap.
#ifndef USER_SKETCH_ACTIONS_H
#define USER_SKETCH_ACTIONS_H

#include "user/sketch_declaration.h"

// Reads the rest of the line after the keyword, and adds an Action to the sketch.
void declare_action(Declaration *declaration, Trigger trigger);

// Reads a `check` line. The first one also declares the parameter that switches them all off.
void declare_check(Declaration *declaration);

#endif
