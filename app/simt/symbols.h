// What all of a module's kernels have in common: its variables in global and constant memory, the
// addresses of its functions, and the lines of source that it was compiled from.
#ifndef SIMT_SYMBOLS_H
#define SIMT_SYMBOLS_H

#include "compile/source.h"
#include "simt/program.h"

typedef struct {
    const PtxSymbol *symbol;
    uint64_t address;
    bool holds_addresses; // Its initialiser names a variable or a function.
} Variable;

// Other modules may read the fields.
typedef struct {
    PtxModule *ptx;
    AddressSpace *space;
    GArray *variables; // Of Variable.
    GHashTable
        *addresses; // From the PtxSymbol of such a variable, or of a function, to its address.
    GArray *places; // Of SourceLine. The first stands for an unknown line.
    GHashTable *place_indices;
    GHashTable *user_files; // From the number of a .file to its name, if it is one of the source's.
} Symbols;

// Takes ownership of `ptx`, and allocates and initialises its variables in `space`. `source` is
// what the PTX was compiled from. Returns NULL after a refusal.
Symbols *symbols_new(PtxModule *ptx, const Source *source, AddressSpace *space, GError **error);
void symbols_free(Symbols *symbols);

// Returns the address of a function, or of a variable in global or constant memory. Otherwise 0.
uint64_t symbols_address(const Symbols *symbols, const PtxSymbol *symbol);

// Returns a variable's name as the source spells it, and its dimensions if the compiler gave them.
ArrayDeclaration symbols_declaration(Symbols *symbols, const PtxSymbol *variable);

// Returns the index of a location in `places`, or 0 if it is not in the user's source.
uint16_t symbols_place(Symbols *symbols, PtxLocation location);

// Returns the bits of a number in that type.
uint64_t literal_bits(const PtxOperand *literal, PtxType type);

#endif
