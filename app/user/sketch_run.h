// The callbacks of the sim that a sketch becomes. They carry out what sketch_model.h describes.
#ifndef USER_SKETCH_RUN_H
#define USER_SKETCH_RUN_H

#include "kernelscope/sim.h"

// Fills in the sim's callbacks. `sim` must be the first member of a Sketch.
void sketch_set_callbacks(KsSim *sim);

bool sim_is_sketch(const KsSim *sim);

#endif
