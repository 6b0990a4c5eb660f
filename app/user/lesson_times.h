// The times of the lessons' rungs, as they were recorded on a GPU: see lessons/times.ini.
#ifndef USER_LESSON_TIMES_H
#define USER_LESSON_TIMES_H

#include "core/frame.h"

// Returns the times for a sketch whose text is exactly a lesson's, and that no -D changes. For any
// other, they are empty.
RecordedTimes lesson_times(const KsSim *sim, const char *text, GStrv defines);

#endif
