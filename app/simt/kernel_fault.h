// Words a kernel's faults, with the thread, the array, the index and the line.
#ifndef SIMT_KERNEL_FAULT_H
#define SIMT_KERNEL_FAULT_H

#include "simt/execution.h"

// Sets a fault, with a text from a printf format, unless it has one already. Returns false.
bool kernel_fault_set(KernelFault *fault, KernelFault details, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void kernel_fault_clear(KernelFault *fault);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KernelFault, kernel_fault_clear)

// Returns the faulty lines of source, each after a line break, for the caller to free. `record`
// gets the fault as --json prints it.
char *kernel_fault_lines(const KernelFault *fault, const Grid *grid, Fault *record);

// As kernel_fault_lines(), with the whole message before the lines.
char *kernel_fault_message(const KernelFault *fault, const Grid *grid, Fault *record);

// Sets an error with that message, and with the fault attached. Returns false.
bool kernel_fault_to_error(const KernelFault *fault, const Grid *grid, GError **error);

typedef struct {
    char text[160];
} Phrase;

// Returns "5", "(5, 1)" or "(5, 1, 0)", by the axes along which there is more than one.
ShortString coordinates_text(const uint32_t index[3], const uint32_t count[3]);

// Returns "thread 5 of group 2", with as many coordinates as the launch has.
Phrase thread_phrase(const Grid *grid, const uint32_t group[3], unsigned thread);
Phrase lane_phrase(const Warp *warp, unsigned lane);

// An array as the source sees it.
typedef struct {
    const char *name;      // NULL if it is not known.
    uint64_t element_size; // 0 if it is not known.
    ArrayDeclaration declaration;
    const KernelParameter *parameter; // The one that points to it, or NULL.
} ArrayInfo;

// A buffer takes its name and its type from the kernel's parameter that points to it.
ArrayInfo array_info(const Grid *grid, const Region *region);

// Returns "tile[3][16]" for the element at a byte offset, which may be out of bounds.
Phrase element_phrase(const Grid *grid, const Region *region, int64_t offset);
Phrase array_element_phrase(ArrayInfo array, uint64_t size, int64_t offset);

// Returns "reads", "writes" or "atomically updates".
const char *access_verb(InstructionKind kind);

// Sets the group's fault for a lane whose access is out of bounds, misaligned or to constant
// memory. `access` has no region if the address lies in none. `has_wrapped` says that the address
// is what an unsigned index below 0 was meant to give. Returns false.
bool report_bad_access(const Access *access, unsigned lane, uint64_t address, bool has_wrapped);

#endif
