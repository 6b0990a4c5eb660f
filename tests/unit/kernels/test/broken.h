// Stands in for a kernel file with two mistakes. As a header, it is embedded but not compiled.
#include "random.h"
#include "test/broken_part.h"

kernel void broken(global uint *words) {
    words[0] = helper() + unknown_on_line_6;
}
