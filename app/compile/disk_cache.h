// Built kernels, kept on disk between runs. The cache only saves time, so it never fails: what is
// missing or damaged is built again, and what cannot be stored is not.
#ifndef COMPILE_DISK_CACHE_H
#define COMPILE_DISK_CACHE_H

#include <glib.h>

// `target` names everything but the text that a binary depends on: compiler, options and device.
GBytes *cache_load(const char *target, const char *text);
void cache_store(const char *target, const char *text, GBytes *binary);

#endif
