// Decodes a kernel of a PTX module, and the functions that it calls, into a Program.
#ifndef SIMT_DECODER_H
#define SIMT_DECODER_H

#include "simt/symbols.h"

// Returns a new Program, which borrows from `symbols`. What simt cannot run is refused, with its
// line of source.
Program *decode_kernel(Symbols *symbols, const PtxSymbol *kernel, GError **error);
void program_free(Program *program);

#endif
