// What PTX is built for.
//
// An optimiser deletes reads whose values are not used, and moves or merges others. So checks,
// counts and traces need the code as it is written. NVRTC's unoptimised code splits vectors,
// though, so it counts better when it is optimised.
#ifndef COMPILE_PTX_PURPOSE_H
#define COMPILE_PTX_PURPOSE_H

// A trace uses the same build as the counts, so that the two agree. The trace of a fault must have
// every access that the check had.
typedef enum { PTX_TO_RUN, PTX_TO_CHECK, PTX_TO_COUNT, PTX_TO_TRACE_FAULT } PtxPurpose;

#endif
