// The buffers that one launch is given, with copies of their contents for the checks to work on.
#ifndef DEBUG_OPERANDS_H
#define DEBUG_OPERANDS_H

#include "core/buffer_set.h"
#include "core/job.h"

typedef struct {
    const KsBuffer *declared;
    const Buffer *buffer;
    bool may_change;
    uint8_t *unwritten; // A flag for each byte that still holds its poison. NULL if none does.
    GBytes *before;     // The contents before the launch.
    GBytes *after; // The contents after it, once they have been read. NULL unless `may_change`.
} BufferOperand;

typedef struct {
    BufferSet *buffer_set;
    const Job *job;
    unsigned count;
    BufferOperand at[MAX_ARGUMENTS]; // A buffer that is passed twice is here once.
} Operands;

// NOLINTBEGIN(bugprone-macro-parentheses): `operand` is declared.
#define EACH_OPERAND(operands, operand)                                                         \
    for (BufferOperand *operand = (operands)->at; operand < (operands)->at + (operands)->count; \
         operand++)
// NOLINTEND(bugprone-macro-parentheses)

// Reads the buffers before a launch. `unwritten` maps a KsBuffer to its flags, and may be NULL.
// Call operands_clear() whether or not this succeeds.
bool operands_read(Operands *operands, BufferSet *buffer_set, const Job *job, GHashTable *unwritten,
                   GError **error);

// Finds the same buffers in another set.
void operands_move(Operands *operands, BufferSet *buffer_set);

// Reads those that the launch may have changed.
bool operands_read_results(Operands *operands, GError **error);

void operands_clear(Operands *operands);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Operands, operands_clear)

// Returns the index of the operand with that declaration, or -1.
int operands_find(const Operands *operands, const KsBuffer *declared);

#endif
