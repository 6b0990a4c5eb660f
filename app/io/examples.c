#include "io/examples.h"

void examples_free(Examples *examples) {
    g_free(examples->values);
    g_strfreev(examples->columns);
    g_strfreev(examples->classes);
    g_strfreev(examples->spellings);
    g_free(examples->row_spellings);
    g_free(examples);
}
