// Reads the declarations that make a sketch an assignment: `answer`, `case` and `limit`. They have
// no effect when it runs as a sketch. assignment.h makes sense of them.
#ifndef USER_SKETCH_TESTS_H
#define USER_SKETCH_TESTS_H

#include "user/sketch_declaration.h"

void declare_answer(Declaration *declaration);
void declare_case(Declaration *declaration);
void declare_limit(Declaration *declaration);

#endif
