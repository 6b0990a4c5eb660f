#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memmem.
#include "compile/debug_info.h"

#include <string.h>

enum { MAX_NESTING = 256 }; // Of scopes, and of typedefs.

// A line such as:  !7 = !DIDerivedType(tag: DW_TAG_typedef, name: "real", baseType: !8)
typedef struct {
    const char *text;
    size_t length;
    unsigned last_line; // For a scope: the last line of source that has code in it.
    bool is_shown;      // For a function.
} Node;

struct DebugInfo {
    GArray *nodes; // By their numbers.
};

static Node *node_at(const DebugInfo *info, uint64_t number) {
    Node *node = number < info->nodes->len ? &g_array_index(info->nodes, Node, number) : NULL;
    return node && node->text ? node : NULL;
}

// Returns the text after `key`, or NULL.
static const char *field_of(const Node *node, const char *key) {
    const char *found = node ? memmem(node->text, node->length, key, strlen(key)) : NULL;
    return found ? found + strlen(key) : NULL;
}

static unsigned number_in(const Node *node, const char *key) {
    const char *field = field_of(node, key);
    return field ? (unsigned)g_ascii_strtoull(field, NULL, 10) : 0;
}

static Node *linked_node(const DebugInfo *info, const Node *node, const char *key) {
    return field_of(node, key) ? node_at(info, number_in(node, key)) : NULL;
}

static Node *function_of(const DebugInfo *info, const Node *node) {
    Node *scope = linked_node(info, node, "scope: !");
    for (int depth = 0; scope && !field_of(scope, "!DISubprogram") && depth < MAX_NESTING; depth++)
        scope = linked_node(info, scope, "scope: !");
    return scope;
}

static const Node *caller_of(const DebugInfo *info, const Node *location) {
    return linked_node(info, location, "inlinedAt: !");
}

static void note_instruction(const DebugInfo *info, const Node *line) {
    const Node *location = linked_node(info, line, "!dbg !");
    const Node *outermost = location;
    while (caller_of(info, outermost))
        outermost = caller_of(info, outermost);
    Node *kernel = function_of(info, outermost);
    if (!kernel)
        return;
    kernel->is_shown = true;
    const bool cooperates =
        field_of(line, "call ") && (field_of(line, "barrier") || field_of(line, "bar.") ||
                                    field_of(line, "shfl.") || field_of(line, "vote."));
    const bool branches =
        g_str_has_prefix(line->text, "  br i1 ") &&
        number_in(function_of(info, location), " file: !") == number_in(kernel, " file: !");
    for (; (cooperates || branches) && function_of(info, location);
         location = caller_of(info, location))
        function_of(info, location)->is_shown = true;
}

DebugInfo *debug_info_read(const char *ir) {
    DebugInfo *info = g_new(DebugInfo, 1);
    info->nodes = g_array_new(FALSE, TRUE, sizeof(Node));
    for (const char *at = ir; (at = strstr(at, "\n!")); at++) {
        if (!g_ascii_isdigit(at[2]))
            continue;
        const unsigned number = (unsigned)g_ascii_strtoull(at + 2, NULL, 10);
        g_array_set_size(info->nodes, MAX(info->nodes->len, number + 1));
        g_array_index(info->nodes, Node, number) = (Node){at + 1, strcspn(at + 1, "\n")};
    }
    for (unsigned i = 0; i < info->nodes->len; i++) {
        const unsigned line = number_in(node_at(info, i), "!DILocation(line: ");
        Node *scope = line > 0 ? linked_node(info, node_at(info, i), "scope: !") : NULL;
        for (; scope && scope->last_line < line; scope = linked_node(info, scope, "scope: !"))
            scope->last_line = line;
    }
    for (const char *at = ir; (at = strstr(at, "\n  ")); at++)
        note_instruction(info, &(Node){at + 1, strcspn(at + 1, "\n")});
    return info;
}

char *debug_info_shown_location(const DebugInfo *info, unsigned number) {
    const Node *shown = node_at(info, number);
    for (const Node *at = shown; caller_of(info, at); at = caller_of(info, at))
        if (function_of(info, at) && !function_of(info, at)->is_shown)
            shown = caller_of(info, at);
    const char *text = field_of(shown, "!DILocation");
    return text ? g_strdup_printf("!DILocation%.*s", (int)strcspn(text, "\n"), text) : NULL;
}

void debug_info_free(DebugInfo *info) {
    g_array_unref(info->nodes);
    g_free(info);
}

// Sees through typedefs, `const` and the like, which have no size of their own.
static const Node *underlying_type(const DebugInfo *info, const Node *type) {
    for (int depth = 0; type && !field_of(type, " size: ") && depth < MAX_NESTING; depth++)
        type = linked_node(info, type, "baseType: !");
    return type;
}

DebugVariable debug_info_variable(const DebugInfo *info, unsigned number) {
    const Node *node = node_at(info, number);
    const Node *scope = linked_node(info, node, "scope: !");
    const Node *type = underlying_type(info, linked_node(info, node, " type: !"));
    DebugVariable variable = {.argument = number_in(node, " arg: "),
                              .first_line = number_in(node, " line: "),
                              .last_line = scope ? scope->last_line : 0,
                              .is_shown =
                                  function_of(info, node) && function_of(info, node)->is_shown};
    const char *name = field_of(node, "name: \"");
    if (name)
        memcpy(variable.name.text, name, MIN(strcspn(name, "\""), sizeof variable.name - 1));
    if (field_of(type, "DW_TAG_pointer_type"))
        variable.pointee_size =
            number_in(underlying_type(info, linked_node(info, type, "baseType: !")), " size: ") / 8;
    else if (field_of(type, "!DIBasicType"))
        variable.kind = (char)(field_of(type, "DW_ATE_float")    ? 'f'
                               : field_of(type, "DW_ATE_signed") ? 's'
                                                                 : 'u');
    return variable;
}
