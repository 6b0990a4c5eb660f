// Tells the kernel files that a user has edited from those that `kernelscope edit` wrote, in this
// version or an earlier one. That way, a file that the user never touched does not keep an old
// kernel in use after an upgrade.
//
// assets/kernel_digests.txt lists every version that has been shipped. tools/reference.py adds to
// it.
#ifndef COMPILE_SHIPPED_KERNELS_H
#define COMPILE_SHIPPED_KERNELS_H

typedef enum { KERNEL_FILE_CURRENT, KERNEL_FILE_OUTDATED, KERNEL_FILE_EDITED } KernelFileState;

// Says whether a user's copy of a file is this version's, an earlier version's, or edited. `path`
// is relative to the folder of kernels, and `text` is what the copy holds.
KernelFileState kernel_file_state(const char *path, const char *text);

// Advice to add to the message about an edited kernel that no longer builds or fits its launches.
#define HOW_TO_UPDATE_KERNELS                                                                   \
    "If an earlier version wrote this folder, write a new one with 'kernelscope edit SIM DIR' " \
    "and repeat your changes there. CHANGELOG.md lists the kernels that have changed."

#endif
