// Finds barriers that only some threads reach, and masks that name the wrong lanes.
//
// In OpenCL every thread of a group must reach the same barrier. CUDA also lets a thread return
// before it, or before a shuffle whose mask names it. A thread that branches round the barrier and
// carries on is not such a return, even though it exits in the end. The two are told apart by
// counting how often each thread has passed the barrier's `join`.
#ifndef SIMT_CONVERGENCE_CHECKS_H
#define SIMT_CONVERGENCE_CHECKS_H

#include "simt/execution.h"

typedef struct Convergence Convergence;

Convergence *convergence_new(const Grid *grid);
void convergence_free(Convergence *convergence);
void convergence_begin_group(Convergence *convergence);

// Call this for each instruction with WATCH_JOIN or WATCH_RETURN, as for an Observer.
void convergence_follow(Convergence *convergence, const Warp *warp, const Path *path, Lanes lanes);

// These return false after setting the group's fault.
bool convergence_check_barrier(const Convergence *convergence, Group *group);
bool convergence_check_collective(const Convergence *convergence, const Meeting *meeting);

#endif
