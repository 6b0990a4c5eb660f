// Keeps the files that a run writes apart from each other, and from those that it reads.
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "cli/cli.h"

// `schedule` is of Scheduled, or NULL.
bool paths_check_apart(const Options *options, const Scene *scene, const GArray *schedule,
                       GError **error);

#endif
