// Draws one case of a puzzle: its inputs, and the student's result beside the wanted one.
#ifndef USER_PUZZLE_PICTURE_H
#define USER_PUZZLE_PICTURE_H

#include "user/grade.h"

void puzzle_draw(KsRun *run, const Sketch *sketch, const TestResult *result);

#endif
