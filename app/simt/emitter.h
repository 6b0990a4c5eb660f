// The emitter holds the PTX instruction that is being decoded, and collects the simpler
// instructions that it becomes. The lower_*.c files use it to read operands, compute, and write
// results.
//
// After the first error, calls go on working but their results mean nothing. So callers need not
// check each one.
#ifndef SIMT_EMITTER_H
#define SIMT_EMITTER_H

#include "simt/layout.h"

#define PTX_B32 ((PtxType){'b', 4})
#define PTX_B64 ((PtxType){'b', 8})
#define PTX_U32 ((PtxType){'u', 4})
#define PTX_U64 ((PtxType){'u', 8})
#define PTX_S64 ((PtxType){'s', 8})
#define PTX_F64 ((PtxType){'f', 8})
#define PTX_PREDICATE ((PtxType){'p', 4})

// An operand, with its width: 4 or 8 bytes.
typedef struct {
    Operand operand;
    unsigned width;
} Value;

typedef struct {
    Layout layout;
    GError *error;

    // These are for the current function.
    GArray *code;           // Of Instruction. A branch's `target` is its label's statement.
    GArray *temporaries[2]; // The Operands that hold the values within one statement, by width.
    Operand carry;          // The carry flag of add.cc, or 0 until it is used.

    // These are for the current statement.
    const PtxStatement *statement;
    GStrv words;       // Its opcode, split at the dots. A word that has been taken is empty.
    Instruction model; // Has the guard and the place that its instructions share.
    unsigned temporaries_used[2];
    unsigned flops; // For the lowering to set.
} Emitter;

// Refuses the statement, with its place before the message.
void emitter_fail(Emitter *emitter, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Refuses the statement as an instruction that we do not have.
void emitter_fail_unsupported(Emitter *emitter);

// The opcode's modifiers. A lowering takes those that it handles, and any that is left is refused.

bool take_modifier(Emitter *emitter, const char *modifier);

// Takes the first of the modifiers in a list that ends with NULL, and returns its index. Or -1.
int take_one_of(Emitter *emitter, const char *const *modifiers);
#define TAKE_ONE_OF(emitter, ...) take_one_of(emitter, (const char *const[]){__VA_ARGS__, NULL})

// Takes the first type, which there must be.
PtxType take_type(Emitter *emitter);

// Takes .rn, .rz, .rm or .rp, and returns that mode of <fenv.h>. The default is to the nearest.
int take_rounding(Emitter *emitter);

// Operands.

// Returns the statement's operand with that index, which it must have.
const PtxOperand *operand_at(Emitter *emitter, unsigned index);

// Returns an item of a list. Any other operand counts as a list of itself.
const PtxOperand *item_at(Emitter *emitter, const PtxOperand *list, unsigned index);
unsigned item_count(const PtxOperand *list);

// Returns what a name means here, or NULL.
const PtxSymbol *operand_symbol(const Emitter *emitter, const PtxOperand *operand);

// Reads an operand as that type. A variable gives its address. An integer of 8 or 16 bits is
// extended to 32.
Value emit_read(Emitter *emitter, const PtxOperand *operand, PtxType type);

// Writes a value to a register. If that is wider, the value is extended as `type` says. The value
// must not be used afterwards.
void emit_write(Emitter *emitter, const PtxOperand *operand, Value value, PtxType type);

// Instructions.

Value emit_constant(Emitter *emitter, uint64_t bits, unsigned width);
Value emit_temporary(Emitter *emitter, unsigned width);

// Appends an instruction for the caller to fill in. The pointer is valid until the next one.
Instruction *emit_instruction(Emitter *emitter, InstructionKind kind);

// Returns the operation `name` for a type, such as "add" for .s32, or NULL.
const LaneOperation *operation_for(const char *name, PtxType type);

// Computes an operation into a temporary register.
Value emit_operation(Emitter *emitter, const LaneOperation *operation, const Value *sources);
#define COMPUTE(emitter, name, type, ...) \
    emit_operation(emitter, operation_for(name, type), (const Value[MAX_SOURCES]){__VA_ARGS__})

// Gives the operation that was emitted last a rounding mode of <fenv.h>.
void emit_set_rounding(Emitter *emitter, int rounding);

// Truncates an integer to `type`, and extends it from there to `width` bytes.
Value emit_extend(Emitter *emitter, Value value, PtxType type, unsigned width);

#endif
