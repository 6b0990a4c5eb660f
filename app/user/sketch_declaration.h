// One `//:` line of a sketch while it is being read. An error is recorded in the line's parser.
#ifndef USER_SKETCH_DECLARATION_H
#define USER_SKETCH_DECLARATION_H

#include "user/sketch_model.h"

typedef struct {
    Sketch *sketch;
    LineParser parser;
    Scope scope;
    unsigned line;
} Declaration;

// Reads an expression, and returns its text, to be evaluated whenever it is needed. The sketch owns
// the text.
Expression declaration_expression(Declaration *declaration);

// Reads a buffer's name, and returns that buffer. Returns NULL and refuses if it is not declared.
const SketchBuffer *declaration_buffer(Declaration *declaration);

// Adds a parameter to the sketch, and returns the sketch's copy. Returns NULL if the line has an
// error, or if the sketch has too many parameters.
KsParam *declaration_add_param(Declaration *declaration, KsParam param);

// Reads the rest of the line as plain text.
const char *declaration_rest(Declaration *declaration);

#endif
