// Loads, stores and atomics. Each lane's address is checked against the bounds of its array, so no
// kernel can reach other memory.
#ifndef SIMT_ACCESS_H
#define SIMT_ACCESS_H

#include "simt/execution.h"

// Executes the path's instruction for some of its lanes. Returns false if the group must stop.
bool access_execute(Warp *warp, const Path *path, Lanes lanes);

// Copies the bytes that one lane of a store writes.
void access_stored_bytes(const Access *access, unsigned lane, uint8_t *bytes);

// Reads memory as one lane sees it. Returns false, and sets no fault, if that is out of bounds.
bool access_peek(const Warp *warp, unsigned lane, uint64_t address, void *bytes, size_t size);

// Returns the text at an address, for the caller to free, or NULL if it does not end in bounds.
char *access_peek_string(const Warp *warp, unsigned lane, uint64_t address);

#endif
