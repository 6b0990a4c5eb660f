// What the suites of the Monte Carlo lab share.
#ifndef TESTS_LAB_H
#define TESTS_LAB_H

#include "support.h"

Engine *start_lab(const char *sim, const char *device_id, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
double observed(const Engine *engine, const char *name);
GBytes *read_named(Engine *engine, const char *buffer);

// The random words of a step's first supply, under seed 1, by code of the tests' own.
uint32_t philox_word(uint64_t step, uint64_t place);

#endif
