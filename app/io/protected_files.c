#include "io/protected_files.h"

#include <stdlib.h>

typedef struct {
    bool is_own;      // The file is the process's own output. Otherwise it is protected.
    unsigned permits; // How many permits are held for the file.
} Entry;

struct UpdatePermit {
    Entry *entry; // NULL if the file was not known.
};

// Entries are keyed by real path, so that links and "../" lead to the same one. They are never
// removed.
static GHashTable *entries;
static GMutex mutex;

static char *real_path_of_plain_file(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
}

// The caller holds the mutex.
static Entry *find(const char *path) {
    g_autofree char *real = entries ? real_path_of_plain_file(path) : NULL;
    return real ? g_hash_table_lookup(entries, real) : NULL;
}

static void add_unless_known(const char *path, bool is_own) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&mutex);
    char *real = find(path) ? NULL : real_path_of_plain_file(path);
    if (!entries)
        entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (real)
        g_hash_table_insert(entries, real, g_memdup2(&(Entry){is_own}, sizeof(Entry)));
}

void protect_input(const char *path) {
    add_unless_known(path, false);
}

void mark_as_own_output(const char *path) {
    add_unless_known(path, true);
}

bool is_protected(const char *path) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&mutex);
    const Entry *entry = find(path);
    return entry && !entry->is_own;
}

bool check_not_protected(const char *path, GError **error) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&mutex);
    const Entry *entry = find(path);
    return !entry || entry->is_own || entry->permits > 0 ||
           refusal(error, "writing '%s' would replace the input; give it another name", path);
}

UpdatePermit *update_permit_new(const char *path) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&mutex);
    UpdatePermit *permit = g_new(UpdatePermit, 1);
    permit->entry = find(path);
    if (permit->entry)
        permit->entry->permits++;
    return permit;
}

void update_permit_free(UpdatePermit *permit) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&mutex);
    if (permit->entry)
        permit->entry->permits--;
    g_free(permit);
}

bool refuse_stale_update(const char *path, GError **error) {
    return refusal(error,
                   "writing '%s' would replace the input, and the state no longer comes from it; "
                   "give it another name",
                   path);
}
