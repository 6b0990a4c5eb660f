// Keeps the files that a run writes apart from each other, and from those that it reads.
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "cli/cli.h"

bool paths_check_apart(const Options *options, const Scene *scene, GError **error);

#endif
