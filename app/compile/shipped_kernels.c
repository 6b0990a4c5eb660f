#include "compile/shipped_kernels.h"

#include <string.h>

#include "base/system.h"

enum { DIGEST_LENGTH = 16 }; // The first hexadecimal digits of SHA-256.

KernelFileState kernel_file_state(const char *path, const char *text) {
    g_autofree char *embedded = g_strconcat("kernels/", path, NULL);
    if (g_strcmp0(text, embedded_text(embedded)) == 0)
        return KERNEL_FILE_CURRENT;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *line = g_strdup_printf("\n%s %.*s\n", path, DIGEST_LENGTH, digest);
    return strstr(embedded_text("assets/kernel_digests.txt"), line) ? KERNEL_FILE_OUTDATED
                                                                    : KERNEL_FILE_EDITED;
}
