// Spreads numbered pieces of work over all cores.
//
// The caller takes pieces too, and waits only for those that a helper has begun. So a core
// that another program is using costs its share of the speed, and never holds up a launch.
#ifndef DEVICE_CPU_TEAM_H
#define DEVICE_CPU_TEAM_H

#include <glib.h>

typedef struct Team Team;
typedef void PieceFunction(const void *data, unsigned piece);

// The cores that this process may use.
unsigned team_size(void);

// The caller counts as one of the threads.
Team *team_new(unsigned most_threads);
void team_free(Team *team);

// Returns when every piece is done.
void team_run(Team *team, unsigned pieces, PieceFunction *function, const void *data);

#endif
