// Finds the statements that update a volatile variable, as `*total += x` does. Such a statement is
// a load and then a store, so another thread's write between the two is lost.
#ifndef SIMT_VOLATILE_UPDATES_H
#define SIMT_VOLATILE_UPDATES_H

#include "simt/program.h"

// Sets `is_update` on each volatile store whose value is computed from volatile loads, and on those
// loads, and sets the store's `is_sum`. Whether they have the same address shows only when they
// run.
void mark_volatile_updates(Program *program);

#endif
