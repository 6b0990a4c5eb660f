// The inputs of test_simt_instructions.c: for each type of cases.txt, the values at which
// arithmetic goes wrong.
#ifndef TESTS_EDGE_VALUES_H
#define TESTS_EDGE_VALUES_H

#include <stdint.h>

enum { SAMPLES = 512 };

// Returns the bits of one source in one sample. With two sources or more, the samples begin with
// every pair of the main edge values. With one, they go through a longer list. The last are random.
uint64_t edge_value(char type, unsigned source, unsigned source_count, unsigned sample);

#endif
