#include "simt/dependencies.h"

#include "simt/call_stack.h"
#include <string.h>

enum { REMEMBERED_LOADS = 1 << 15 };

// The numbers of the latest loads that fed a value, from the latest down. Loads count from 1.
typedef struct {
    uint32_t loads[MAX_FEEDS];
    bool has_more;
} Tag;

struct Dependencies {
    GArray *registers[2]; // Of Tag, for FILE_32 and FILE_64.
    GArray *stack;        // Of Tag.
    uint32_t load_count;
    TraceLoad loads[REMEMBERED_LOADS]; // A ring.
};

Dependencies *dependencies_new(void) {
    Dependencies *dependencies = g_new0(Dependencies, 1);
    dependencies->registers[0] = g_array_new(FALSE, TRUE, sizeof(Tag));
    dependencies->registers[1] = g_array_new(FALSE, TRUE, sizeof(Tag));
    dependencies->stack = g_array_new(FALSE, TRUE, sizeof(Tag));
    return dependencies;
}

void dependencies_free(Dependencies *dependencies) {
    g_array_unref(dependencies->registers[0]);
    g_array_unref(dependencies->registers[1]);
    g_array_unref(dependencies->stack);
    g_free(dependencies);
}

// The pointer is valid until the next call.
static Tag *tag_at(GArray *tags, size_t index) {
    if (index >= tags->len)
        g_array_set_size(tags, (unsigned)index + 1);
    return &g_array_index(tags, Tag, index);
}

// Returns NULL for a constant or a special register.
static Tag *register_tag(const Dependencies *dependencies, const Path *path, Operand operand) {
    const uint32_t offset = operand_offset(operand);
    if (operand_file(operand) == FILE_32)
        return tag_at(dependencies->registers[0], (path->frame.base_32 + offset) / ROW_32);
    if (operand_file(operand) == FILE_64)
        return tag_at(dependencies->registers[1], (path->frame.base_64 + offset) / ROW_64);
    return NULL;
}

static void set_register(const Dependencies *dependencies, const Path *path, Operand operand,
                         Tag tag) {
    Tag *own = register_tag(dependencies, path, operand);
    if (own)
        *own = tag;
}

static Tag merge(Tag a, const Tag *b) {
    if (!b || b->loads[0] == 0)
        return a;
    Tag both = {.has_more = a.has_more || b->has_more};
    for (unsigned i = 0, j = 0, count = 0;; count++) {
        const uint32_t from_a = i < MAX_FEEDS ? a.loads[i] : 0;
        const uint32_t from_b = j < MAX_FEEDS ? b->loads[j] : 0;
        const uint32_t latest = MAX(from_a, from_b);
        if (latest == 0 || count == MAX_FEEDS) {
            both.has_more |= latest != 0;
            return both;
        }
        both.loads[count] = latest;
        i += from_a == latest;
        j += from_b == latest;
    }
}

static Tag tag_of_sources(const Dependencies *dependencies, const Path *path,
                          const Operand *sources, unsigned count) {
    Tag tag = {0};
    for (unsigned i = 0; i < count; i++)
        tag = merge(tag, register_tag(dependencies, path, sources[i]));
    return tag;
}

static void copy_stack(const Dependencies *dependencies, uint32_t to, uint32_t from,
                       uint32_t size) {
    for (uint32_t at = 0; at < size; at += WORD_SIZE) {
        const Tag tag = *tag_at(dependencies->stack, (from + at) / WORD_SIZE);
        *tag_at(dependencies->stack, (to + at) / WORD_SIZE) = tag;
    }
}

static const Call *call_at(const Warp *warp, const Path *path) {
    return &g_array_index(warp->group->grid->program->calls, Call,
                          path_instruction(warp, path)->target);
}

static void follow_call(const Dependencies *dependencies, const Warp *warp, const Path *path) {
    const GArray *arguments = call_at(warp, path)->arguments;
    const uint32_t base = path->frame.stack_base;
    const Function *caller =
        function_at(warp->group->grid->program, path_instruction(warp, path)->function_index);
    for (unsigned i = 0; i < arguments->len; i++) {
        const CallSlot slot = g_array_index(arguments, CallSlot, i);
        copy_stack(dependencies, base + caller->frame_size + slot.callee_offset,
                   base + slot.caller_offset, slot.size);
    }
}

void dependencies_follow(Dependencies *dependencies, const Warp *warp, const Path *path) {
    const Instruction *instruction = path_instruction(warp, path);
    const InstructionKind kind = instruction->kind;
    Path caller = *path;
    if (kind == DO_CALL) {
        follow_call(dependencies, warp, path);
    } else if (kind == DO_RETURN && stack_unwind(warp, &caller)) {
        const CallSlot result = call_at(warp, &caller)->result;
        copy_stack(dependencies, caller.frame.stack_base + result.caller_offset,
                   path->frame.stack_base, result.size);
    } else if (kind != DO_ATOMIC) {
        // A load starts with no tag, and a vote or a barrier depends on the thread's own predicate.
        const unsigned source_count = kind <= DO_COMPUTE_ROUNDED ? MAX_SOURCES : kind > DO_CALL;
        const Tag tag = tag_of_sources(dependencies, path, instruction->sources, source_count);
        for (unsigned i = 0; i < (kind == DO_LOAD ? instruction->count : 1U); i++)
            set_register(dependencies, path, instruction->results[i], tag);
    }
}

void dependencies_follow_private(Dependencies *dependencies, const Access *access, unsigned lane) {
    const Instruction *instruction = access->instruction;
    const size_t start = (size_t)(access->bytes - access->warp->stacks) + access->offsets[lane];
    for (size_t i = 0; i < instruction->count; i++) {
        const size_t first = (start + i * instruction->size) / WORD_SIZE;
        const size_t last = (start + (i + 1) * instruction->size - 1) / WORD_SIZE;
        if (instruction->kind == DO_LOAD) {
            const Tag tag = *tag_at(dependencies->stack, first);
            set_register(dependencies, access->path, instruction->results[i],
                         merge(tag, tag_at(dependencies->stack, last)));
            continue;
        }
        const Tag tag = tag_of_sources(dependencies, access->path, &instruction->sources[1 + i], 1);
        for (size_t word = first; word <= last;
             word++) // A narrow store keeps the rest of its word.
            *tag_at(dependencies->stack, word) = merge(
                tag, instruction->size < WORD_SIZE ? tag_at(dependencies->stack, word) : NULL);
    }
}

// Each component of a vector counts as a load of its own.
void dependencies_add_load(Dependencies *dependencies, const Warp *warp, const Path *path,
                           const TraceLoad *load) {
    const Instruction *instruction = path_instruction(warp, path);
    const unsigned count = instruction->kind == DO_LOAD ? instruction->count : 1U;
    for (unsigned i = 0; i < count; i++) {
        const uint32_t number = ++dependencies->load_count;
        TraceLoad *part = &dependencies->loads[number % REMEMBERED_LOADS];
        *part = *load;
        part->size = (uint16_t)(load->size / count);
        part->offset += (int64_t)i * part->size;
        memcpy(part->value, load->value + (size_t)i * part->size, part->size);
        set_register(dependencies, path, instruction->results[i], (Tag){{number}});
    }
}

TraceFeeds dependencies_feeds(Dependencies *dependencies, const Warp *warp, const Path *path) {
    const Instruction *instruction = path_instruction(warp, path);
    const bool has_address = instruction->kind != DO_COLLECTIVE;
    const Tag tag = tag_of_sources(dependencies, path, instruction->sources + has_address,
                                   has_address ? MAX_VECTOR : 1);
    TraceFeeds feeds = {.has_more = tag.has_more};
    for (unsigned i = MAX_FEEDS; i-- > 0;) {
        if (tag.loads[i] > 0 && dependencies->load_count - tag.loads[i] < REMEMBERED_LOADS)
            feeds.loads[feeds.count++] = dependencies->loads[tag.loads[i] % REMEMBERED_LOADS];
        else
            feeds.has_more |= tag.loads[i] > 0;
    }
    return feeds;
}
