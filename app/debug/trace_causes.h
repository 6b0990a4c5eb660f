// Takes the tracer to a cause: the statement that wrote an element, or the one that has a fault.
#ifndef DEBUG_TRACE_CAUSES_H
#define DEBUG_TRACE_CAUSES_H

#include "debug/diagnostic.h"
#include "debug/tracer.h"

// Opens the tracer at the last write to an element in a recorded step. `is_past` says whether the
// run has taken that step.
bool trace_writer(Tracer *tracer, Engine *engine, StepRecord *record, Element element, bool is_past,
                  GError **error);

// Goes to the group of the open launch that uses an element, and to its thread that does.
bool trace_element(Tracer *tracer, Element element, GError **error);

// Goes back to where one of trace_report_inputs() got its value. `number` counts from 1, and 0
// takes the last.
bool trace_input_writer(Tracer *tracer, Engine *engine, unsigned number, GError **error);

// Opens the tracer at a diagnostic's statement and thread. It must have a record.
bool trace_fault(Tracer *tracer, Engine *engine, const Diagnostic *diagnostic, GError **error);

// Goes to the fault's statement, or from there to the other access of a race.
bool trace_next_fault(Tracer *tracer, GError **error);

#endif
