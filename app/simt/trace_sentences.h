// Says in a sentence what happens at one point of a trace. The caller frees each result.
#ifndef SIMT_TRACE_SENTENCES_H
#define SIMT_TRACE_SENTENCES_H

#include "simt/trace.h"

// Such as "32 lanes touch 32 sectors; 4 would do."
char *trace_access_sentence(const Trace *trace, const TraceAccess *access);

// Such as "16 of the 32 lanes of warp 0 run line 12; a branch masks 16."
char *trace_statement_sentence(const Trace *trace, uint64_t tick, unsigned warp);

// Whether the access costs more than it could, or has lanes that go astray.
bool trace_access_is_poor(const TraceAccess *access);

#endif
