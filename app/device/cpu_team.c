#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity.
#include "device/cpu_team.h"

#include <sched.h>
#include <stdatomic.h>

struct Team {
    GThreadPool *helpers; // NULL on one core.
    unsigned helper_count;
};

// Counted by references, as a helper may get to it long after the last piece is done.
typedef struct {
    PieceFunction *function;
    const void *data;
    unsigned pieces;
    atomic_uint taken, done;
} Task;

unsigned team_size(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

static void take_pieces(Task *task) {
    for (unsigned piece = task->taken++; piece < task->pieces; piece = task->taken++) {
        task->function(task->data, piece);
        task->done++;
    }
}

static void help(void *task, G_GNUC_UNUSED void *unused) {
    take_pieces(task);
    g_atomic_rc_box_release(task);
}

Team *team_new(void) {
    Team *team = g_new0(Team, 1);
    team->helper_count = team_size() - 1;
    if (team->helper_count > 0)
        team->helpers = g_thread_pool_new(help, NULL, (int)team->helper_count, TRUE, NULL);
    return team;
}

void team_free(Team *team) {
    if (team->helpers)
        g_thread_pool_free(team->helpers, FALSE, TRUE);
    g_free(team);
}

void team_run(Team *team, unsigned pieces, PieceFunction *function, const void *data) {
    Task *task = g_atomic_rc_box_new(Task);
    *task = (Task){function, data, pieces};
    for (unsigned i = 0; team->helpers && i < MIN(team->helper_count, pieces - 1); i++)
        g_thread_pool_push(team->helpers, g_atomic_rc_box_acquire(task), NULL);
    take_pieces(task);
    while (task->done < pieces)
        g_thread_yield();
    g_atomic_rc_box_release(task);
}
