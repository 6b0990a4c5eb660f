#include "debug/finding.h"

void finding_make(Finding *finding, Fault fault, const KsBuffer *buffer, size_t index,
                  const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!finding->text)
        *finding = (Finding){g_strdup_vprintf(format, arguments), buffer, index, fault};
    va_end(arguments);
}
