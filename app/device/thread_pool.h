// Spreads numbered pieces of work over all cores.
//
// The caller takes pieces too, and waits only for those that a helper has begun. So a core
// that another program is using costs its share of the speed, and never holds up a launch.
#ifndef DEVICE_THREAD_POOL_H
#define DEVICE_THREAD_POOL_H

#include <glib.h>

typedef struct ThreadPool ThreadPool;
typedef void PieceFunction(const void *data, unsigned piece);

// The cores that this process may use.
unsigned thread_pool_size(void);

// The caller counts as one of the threads.
ThreadPool *thread_pool_new(unsigned max_threads);
void thread_pool_free(ThreadPool *pool);

// Returns when every piece is done.
void thread_pool_run(ThreadPool *pool, unsigned pieces, PieceFunction *function, const void *data);

#endif
