// A module of PTX as it is written: its declarations and statements. The parser checks only the
// syntax. The decoder (decoder.h) gives the opcodes and the names their meaning.
#ifndef SIMT_PTX_H
#define SIMT_PTX_H

#include <stdint.h>

#include "base/error.h"

enum { MAX_PTX_LENGTH = 64 << 20, MAX_VARIABLE_SIZE = 1 << 30 };

// A type such as .u32. `kind` is b (bits), u, s or f, or p for a predicate, or h for two halves.
typedef struct {
    char kind;
    uint8_t size; // In bytes. It is 0 if there is no type.
} PtxType;

// Returns the type with that name, which has no dot. Its size is 0 if there is none.
PtxType ptx_type(const char *name);

// PTX's state spaces. Its "local" is what we, like OpenCL, call private.
typedef enum {
    SPACE_GLOBAL,
    SPACE_CONSTANT,
    SPACE_SHARED,
    SPACE_PRIVATE,
    SPACE_PARAMETER,
    SPACE_REGISTER
} Space;

typedef enum {
    PTX_NAME, // A register, variable, function or label, plus the offset in `value`.
    PTX_INTEGER,
    PTX_FLOAT,  // `value` has its 32 bits.
    PTX_DOUBLE, // `value` has its 64 bits.
    PTX_LIST    // {a, b}, (a, b) or a|b.
} PtxOperandKind;

typedef struct PtxOperand {
    PtxOperandKind kind;
    bool is_negated; // It is written as !p.
    const char *name;
    uint64_t value;
    GArray *items; // A list's PtxOperands, or NULL.
} PtxOperand;

// The names that are declared between two braces, or in the whole module.
typedef struct PtxScope {
    const struct PtxScope *parent;
    GHashTable *symbols; // From a name to its PtxSymbol.
} PtxScope;

typedef enum { PTX_INSTRUCTION, PTX_LABEL, PTX_LOCATION } PtxStatementKind;

typedef struct {
    uint32_t file, line;
} PtxLocation;

typedef struct {
    PtxStatementKind kind;
    const PtxScope *scope;

    // An instruction has these. The brackets round an address are dropped.
    const char *opcode;
    PtxOperand guard; // The predicate after an @. Its name is NULL if there is none.
    GArray *operands; // Of PtxOperand.

    // A .loc directive gives a place in the source, and may give the call that it was inlined at.
    PtxLocation location, inlined_at;
} PtxStatement;

typedef enum { SYMBOL_VARIABLE, SYMBOL_FUNCTION, SYMBOL_LABEL } PtxSymbolKind;

typedef struct PtxSymbol {
    PtxSymbolKind kind;
    const char *name;

    // A variable or a register has these.
    Space space;
    PtxType type;
    uint64_t size;           // In bytes. It is 0 for an `extern __shared__` array.
    uint32_t alignment;      // A power of two.
    uint32_t register_count; // The 11 of %r<11>, which declares %r0 to %r10. Otherwise 0.
    GArray *values;          // The PtxOperands of its initialiser, or NULL.

    // A function has these. `statements` is NULL if it is declared but not defined.
    bool is_kernel;
    uint32_t max_threads;     // From .maxntid or .reqntid, or 0.
    struct PtxSymbol *result; // Or NULL.
    GPtrArray *parameters;    // Of PtxSymbol.
    GPtrArray *variables;     // The PtxSymbols that its outermost braces declare.
    const PtxScope *scope;    // The scope of those braces, and of the parameters.
    GArray *statements;       // Of PtxStatement.

    // A label has the index of its statement. The label of a .branchtargets has `values` too.
    uint32_t statement;
} PtxSymbol;

typedef struct {
    PtxScope *scope;
    GPtrArray *symbols; // Every PtxSymbol of every scope, in the order of declaration.
    GHashTable *files;  // From the number of a .file directive to its path.

    // These own the rest of the module's memory.
    GStringChunk *strings;
    GPtrArray *scopes, *arrays;
} PtxModule;

// Returns a new module, or NULL and a refusal that names the line of PTX.
PtxModule *ptx_parse(const char *text, GError **error);
void ptx_free(PtxModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxModule, ptx_free)

// Returns what a name means in a scope, or NULL. For %r3 that may be the symbol of %r<11>.
const PtxSymbol *ptx_lookup(const PtxScope *scope, const char *name);

#endif
