#include "base/fault.h"

#include <string.h>

const char *fault_kind_name(FaultKind kind) {
    static const char *const names[] = {
        "out-of-bounds", "misaligned", "race",     "uninitialised", "divergent-barrier",
        "bad-mask",      "nan",        "mismatch", "build",         "hang",
        "crash"};
    return names[kind];
}

Fault fault_in_kernel(FaultKind kind, const char *kernel, const char *place) {
    Fault fault = {kind};
    g_strlcpy(fault.kernel, kernel, sizeof fault.kernel);
    g_strlcpy(fault.file, place, sizeof fault.file);
    char *colon = strrchr(fault.file, ':');
    if (colon)
        *colon = '\0';
    return fault;
}

// GLib lets the errors of a domain carry a struct, which survives g_prefix_error() and copying.
typedef Fault FaultErrorPrivate;

static void fault_error_private_init(G_GNUC_UNUSED Fault *fault) {
}
static void fault_error_private_clear(G_GNUC_UNUSED Fault *fault) {
}

static void fault_error_private_copy(const Fault *from, Fault *to) {
    *to = *from;
}

GQuark fault_error_quark(void);
G_DEFINE_EXTENDED_ERROR(FaultError, fault_error)

bool error_set_fault(GError **error, Fault fault) {
    if (!error || !*error)
        return false;
    g_autoptr(GError) plain = *error;
    *error = g_error_new_literal(fault_error_quark(), error_status(plain), plain->message);
    *fault_error_get_private(*error) = fault;
    return false;
}

GError *fault_error_new(Fault fault, const char *message) {
    GError *error = g_error_new_literal(KERNELSCOPE_ERROR, STATUS_FOUND, message);
    error_set_fault(&error, fault);
    return error;
}

const Fault *error_fault(const GError *error) {
    return error->domain == fault_error_quark() ? fault_error_get_private(error) : NULL;
}

// Clang writes "file:12:5: error", PoCL "error: file:12:5:", NVRTC "file(12): error", and a mistake
// in a sketch's declarations opens with "file:12:".
bool error_set_build_fault(GError **error) {
    static const char pattern[] = "(?|^error: ([^:\\n]+):(\\d+)"
                                  "|^([^:\\n]+)[:(](\\d+)[\\d:)]* (?:\\w+ )?error"
                                  "|\\A([^:\\n]+):(\\d+):)";
    Fault fault = {FAULT_BUILD};
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (error && *error && g_regex_match(regex, (*error)->message, 0, &match)) {
        g_autofree char *file = g_match_info_fetch(match, 1);
        g_autofree char *line = g_match_info_fetch(match, 2);
        g_strlcpy(fault.file, g_strstrip(file), sizeof fault.file);
        fault.line = (unsigned)g_ascii_strtoull(line, NULL, 10);
    }
    return error_set_fault(error, fault);
}

Status error_status(const GError *error) {
    const bool is_ours = error->domain == KERNELSCOPE_ERROR || error->domain == fault_error_quark();
    return is_ours ? (Status)error->code : STATUS_FAILED;
}

static struct {
    GMutex mutex;
    LoggedFault faults[MAX_LOGGED_FAULTS];
    size_t count;
    char *last_message;
    size_t imported; // The faults before this index may be a child's.
} fault_log;

static bool was_imported(const Fault *fault) {
    for (size_t i = 0; i < fault_log.imported; i++) {
        const Fault *known = &fault_log.faults[i].fault;
        if (known->kind == fault->kind && known->line == fault->line &&
            g_str_equal(known->kernel, fault->kernel))
            return true;
    }
    return false;
}

static void log_message(const Fault *fault, const char *message) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&fault_log.mutex);
    if (fault && fault_log.count < MAX_LOGGED_FAULTS && !was_imported(fault))
        fault_log.faults[fault_log.count++] = (LoggedFault){*fault, g_strdup(message)};
    g_free(fault_log.last_message);
    fault_log.last_message = g_strdup(message);
}

void fault_log_add(Fault fault, const char *message) {
    log_message(&fault, message);
}

void fault_log_add_error(const GError *error) {
    log_message(error_fault(error), error->message);
}

size_t fault_log_count(void) {
    return fault_log.count;
}

const LoggedFault *fault_log_at(size_t index) {
    return &fault_log.faults[index];
}

const char *fault_log_last_message(void) {
    return fault_log.last_message;
}

void fault_log_export(FaultLogCopy *copy) {
    copy->count = fault_log.count;
    for (size_t i = 0; i < fault_log.count; i++) {
        copy->faults[i] = fault_log.faults[i].fault;
        g_strlcpy(copy->messages[i], fault_log.faults[i].message, sizeof copy->messages[i]);
    }
}

// The child's log began as a copy of this one.
void fault_log_import(const FaultLogCopy *copy) {
    for (size_t i = fault_log.count; i < MIN(copy->count, MAX_LOGGED_FAULTS); i++)
        fault_log_add(copy->faults[i], copy->messages[i]);
    fault_log.imported = fault_log.count;
}

Status error_report(const GError *error) {
    log_error("%s", error->message);
    fault_log_add_error(error);
    return error_status(error);
}
