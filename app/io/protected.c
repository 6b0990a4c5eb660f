#include "io/protected.h"

#include <stdlib.h>

struct UpdatePermit {
    bool is_own; // If not, it is protected.
    unsigned holders;
};

// By a file's real path, so that links and "../" lead to the same entry. Entries are never removed.
static GHashTable *files;
static GMutex files_mutex;

// Needs the mutex. With `is_own`, makes the entry if there is none. NULL if there is no such file.
static UpdatePermit *entry_of(const char *path, const bool *is_own) {
    g_autofree char *real = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
    if (!files)
        files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    UpdatePermit *entry = real ? g_hash_table_lookup(files, real) : NULL;
    if (real && !entry && is_own) {
        entry = g_memdup2(&(UpdatePermit){*is_own}, sizeof *entry);
        g_hash_table_insert(files, g_steal_pointer(&real), entry);
    }
    return entry;
}

void protect_input(const char *path) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&files_mutex);
    entry_of(path, &(bool){false});
}

void protect_as_own(const char *path) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&files_mutex);
    entry_of(path, &(bool){true});
}

bool is_protected(const char *path) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&files_mutex);
    const UpdatePermit *entry = entry_of(path, NULL);
    return entry && !entry->is_own;
}

bool check_not_protected(const char *path, GError **error) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&files_mutex);
    const UpdatePermit *entry = entry_of(path, NULL);
    return !entry || entry->is_own || entry->holders > 0 ||
           refusal(error, "writing '%s' would replace the input; give it another name", path);
}

UpdatePermit *update_permit_new(const char *path) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&files_mutex);
    UpdatePermit *entry = entry_of(path, NULL);
    if (entry)
        entry->holders++;
    return entry;
}

void update_permit_free(UpdatePermit *permit) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&files_mutex);
    permit->holders--;
}

bool refuse_stale_update(const char *path, GError **error) {
    return refusal(error,
                   "writing '%s' would replace the input, and the state no longer comes from it; "
                   "give it another name",
                   path);
}
