// The JSON values that several subcommands print. Each function returns a new reference.
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <jansson.h>

#include "base/statistics.h"
#include "core/engine.h"

json_t *json_number(double value); // null if it is not finite.
json_t *json_spread(Spread spread);
json_t *json_text(const char *text); // Bytes that are not UTF-8 are replaced.
json_t *json_setting(const Scene *scene, size_t setting);
json_t *json_settings(const Engine *engine); // All of them, with the rung that really runs.

#endif
