// Reads the declarations of how a sketch is shown and timed: `preset` and `rate`.
#ifndef USER_SKETCH_PRESETS_H
#define USER_SKETCH_PRESETS_H

#include "user/sketch_declaration.h"

void declare_preset(Declaration *declaration);
void declare_rate(Declaration *declaration);

// Call this when every parameter is known. It checks the settings of the presets and of `bench`.
void sketch_finish_presets(Declaration *declaration);

#endif
