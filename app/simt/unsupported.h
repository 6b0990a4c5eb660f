// Names the features of CUDA and OpenCL that simt does not have. Without this, a kernel that uses
// one would get a compiler's complaint about an unknown name, or ours about an instruction.
#ifndef SIMT_UNSUPPORTED_H
#define SIMT_UNSUPPORTED_H

#include "compile/source.h"

// Refuses the first use of such a feature, with its line. It goes only by the words of the source,
// so ask it only about one that has failed to build.
bool check_supported(const Source *source, GError **error);

#endif
