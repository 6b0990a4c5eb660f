// A file of kernels that arrives as text, and has no `//:` declarations. Whoever launches one of
// its kernels supplies the arguments, so this module tells what the kernel's parameters are.
#ifndef USER_KERNEL_FILE_H
#define USER_KERNEL_FILE_H

#include "base/struct_layout.h"
#include "device/registry.h"

typedef struct KernelFile KernelFile;

// Parses the text, and lets the registry's devices build it until the file is freed. `name` ends in
// .cu or .cl. The registry's Setup must have `sketch_sources`.
KernelFile *kernel_file_new(DeviceRegistry *registry, const char *name, const char *text,
                            GError **error);

// Unloads the file's kernels from the devices. No engine may still be using them.
void kernel_file_free(KernelFile *file);

// Returns a rung that has the file's program, and says what a device needs to run it.
const KsRung *kernel_file_rung(const KernelFile *file);

// Returns a kernel's signature, which the file owns, or NULL and a refusal that lists the kernels.
const Signature *kernel_file_find(const KernelFile *file, const char *kernel, GError **error);

// Finds where the numbers of a parameter lie, or for a pointer, those of one element. Returns false
// for a type that only the compiler can lay out, such as `void` or a union.
bool kernel_file_layout(const KernelFile *file, const KernelParameter *parameter,
                        StructLayout *layout);

#endif
