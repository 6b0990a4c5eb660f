// A kernel's signature, and whether a launch fits it.
#ifndef COMPILE_KERNEL_SIGNATURE_H
#define COMPILE_KERNEL_SIGNATURE_H

#include "base/types.h"
#include "compile/tokenizer.h"

typedef struct {
    char *name;
    char *type_text; // "Lattice", or "uint" for a `global const uint *`.
    KsType type;     // Of the value, or of what it points to. A vector has its component's type.
    bool is_pointer;
    bool is_const; // The kernel cannot write through it.
    bool is_local; // It takes a uint, which is the bytes of local memory to point to.
} KernelParameter;

typedef struct {
    char *name;
    char *place;        // "file:line"
    GArray *parameters; // Of KernelParameter.
} Signature;

// Reads on from the keyword that marks a kernel in `text`. NULL if no kernel follows.
Signature *signature_parse(const char *text, const Token *keyword);
void signature_free(void *signature);

// Makes the first of a kernel's definitions hold for another too, as #if may pick either.
bool signature_merge(Signature *first, const Signature *other, GError **error);

bool signature_accepts(const Signature *signature, const KsArgument *arguments, size_t count,
                       GError **error);

// Whether an edited kernel takes all that the original did.
bool signature_stands_for(const Signature *edited, const Signature *original, GError **error);

#endif
