// Parses a kernel's signature from its source, and checks the arguments of a launch against it.
#ifndef COMPILE_KERNEL_SIGNATURE_H
#define COMPILE_KERNEL_SIGNATURE_H

#include "base/types.h"
#include "compile/tokenizer.h"

typedef struct {
    char *name;
    char *type_text; // "Lattice", or "uint" for a `global const uint *`.
    KsType type;     // The value's type, or the scalar type that a pointer's elements are made of.
    bool is_pointer;
    bool is_const;   // The kernel cannot write through the pointer.
    bool is_local;   // It points to local memory, and a launch gives its size in bytes as a uint.
    bool is_image;   // It is an image2d_t, which counts as a pointer: a launch gives it a buffer.
    bool is_sampler; // It is a sampler_t, and a launch gives its SAMPLER_ flags as a uint.
} KernelParameter;

enum {
    SAMPLER_NORMALISED = 1,
    SAMPLER_CLAMP_TO_EDGE = 2,
    SAMPLER_CLAMP = 4,
    SAMPLER_REPEAT = 6,
    SAMPLER_MIRROR = 8,
    SAMPLER_ADDRESSING = 14, // The bits of those four.
    SAMPLER_NEAREST = 16,
    SAMPLER_LINEAR = 32
};

typedef struct {
    char *name;
    char *symbol;       // In a whole program, its demangled name. Otherwise NULL.
    char *place;        // Where the kernel is defined, as "file:line".
    GArray *parameters; // An array of KernelParameter.
} Signature;

// Parses the signature that follows `keyword`, a `kernel` or `__global__` token in `text`. Returns
// a new Signature, or NULL if no kernel follows.
Signature *signature_parse(const char *text, const Token *keyword);

// Returns a new Signature without parameters. It takes ownership of both strings.
Signature *signature_new(char *name, char *place);
void signature_free(void *signature);

// Merges another definition of a kernel into its first, since an #if may pick either. A parameter
// stays const only if it is const in both. Refuses definitions whose parameters are incompatible.
bool signature_merge(Signature *first, const Signature *other, GError **error);

// Refuses a launch whose arguments differ from the kernel's parameters in number or type.
bool signature_accepts(const Signature *signature, const KsArgument *arguments, size_t count,
                       GError **error);

// Refuses an edited kernel unless it accepts the arguments that launches give the original.
bool signature_is_compatible(const Signature *edited, const Signature *original, GError **error);

#endif
