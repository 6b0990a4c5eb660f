// A sim whose step adds each cell's number, from 1, to that cell. It shows at once if the host
// runs a work item twice, leaves one out or misnumbers one.
#ifndef TESTS_COUNTER_SIM_H
#define TESTS_COUNTER_SIM_H

#include "kernelscope/sim.h"

enum { COUNTER_WIDTH = 37, COUNTER_HEIGHT = 11, COUNTER_DEPTH = 5 };

// Its rungs are `plain` and `grouped`, which needs work groups. With the parameter `mistake`, it
// makes a wrong launch as it starts.
extern const KsSim counter_sim;
extern const KsBuffer counter_cells;

#endif
