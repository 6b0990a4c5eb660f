// One `//:` line of a sketch while it is being read. A mistake is recorded in its parser.
#ifndef USER_SKETCH_DECLARATION_H
#define USER_SKETCH_DECLARATION_H

#include "user/sketch_model.h"

typedef struct {
    Sketch *sketch;
    LineParser parser;
    Scope scope;
    unsigned line;
} Declaration;

// Reads an expression, and returns its text, to be evaluated whenever it is needed.
Expression declaration_expression(Declaration *declaration);

// Reads the name of a buffer that has been declared. NULL after a mistake.
const SketchBuffer *declaration_buffer(Declaration *declaration);

// Adds a parameter to the sketch. NULL after a mistake, or if the sketch has too many.
KsParam *declaration_add_param(Declaration *declaration, KsParam param);

#endif
