// Lowering turns one PTX instruction into the simpler instructions of program.h. Each lower_*.c
// file has a table for one family of opcodes.
#ifndef SIMT_LOWERING_H
#define SIMT_LOWERING_H

#include "simt/emitter.h"

typedef struct {
    const char *opcodes; // The opcodes that it handles, with a space before and after each.
    void (*lower)(Emitter *emitter);
} Lowering;

// Each table ends with an entry that has no opcodes.
extern const Lowering arithmetic_lowerings[];
extern const Lowering conversion_lowerings[];
extern const Lowering memory_lowerings[];
extern const Lowering control_lowerings[];

#endif
