#include "simt/kernel_fault.h"

#include <inttypes.h>
#include <string.h>

#include "simt/call_stack.h"

bool kernel_fault_set(KernelFault *fault, KernelFault details, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!fault->text) {
        *fault = details;
        fault->text = g_strdup_vprintf(format, arguments);
    }
    va_end(arguments);
    return false;
}

void kernel_fault_clear(KernelFault *fault) {
    g_free(fault->text);
    *fault = (KernelFault){0};
}

static void append_source_line(GString *message, const Source *source, SourceLine place) {
    if (!place.file)
        return;
    g_autofree char *text = source_line(source, place.file, place.line);
    g_string_append_printf(message, "\n  %s:%u: %s", place.file, place.line, text);
}

char *kernel_fault_lines(const KernelFault *fault, const Grid *grid, Fault *record) {
    const SourceLine place = g_array_index(grid->program->places, SourceLine, fault->place);
    const SourceLine other = g_array_index(grid->program->places, SourceLine, fault->other);
    *record = fault_in_kernel(fault->kind, grid->program->name,
                              grid->signature ? grid->signature->place : "");
    if (place.file)
        g_strlcpy(record->file, place.file, sizeof record->file);
    record->line = place.line;
    record->other_line = other.line;

    GString *message = g_string_new(NULL);
    append_source_line(message, &grid->module->source, place);
    if (fault->other != fault->place)
        append_source_line(message, &grid->module->source, other);
    return g_string_free(message, FALSE);
}

char *kernel_fault_message(const KernelFault *fault, const Grid *grid, Fault *record) {
    g_autofree char *lines = kernel_fault_lines(fault, grid, record);
    return g_strdup_printf("kernel %s %s%s", grid->program->name, fault->text, lines);
}

bool kernel_fault_to_error(const KernelFault *fault, const Grid *grid, GError **error) {
    Fault record;
    g_autofree char *message = kernel_fault_message(fault, grid, &record);
    (void)failure(error, "%s", message);
    return error_set_fault(error, record);
}

ShortString coordinates_text(const uint32_t index[3], const uint32_t count[3]) {
    ShortString text;
    if (count[2] > 1)
        g_snprintf(text.text, sizeof text.text, "(%u, %u, %u)", index[0], index[1], index[2]);
    else if (count[1] > 1)
        g_snprintf(text.text, sizeof text.text, "(%u, %u)", index[0], index[1]);
    else
        text = format_count(index[0]);
    return text;
}

Phrase thread_phrase(const Grid *grid, const uint32_t group[3], unsigned thread) {
    const uint32_t *size = grid->group_size;
    const uint32_t index[3] = {thread % size[0], thread / size[0] % size[1],
                               thread / size[0] / size[1]};
    Phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "thread %s of group %s",
               coordinates_text(index, size).text, coordinates_text(group, grid->group_count).text);
    return phrase;
}

Phrase lane_phrase(const Warp *warp, unsigned lane) {
    return thread_phrase(warp->group->grid, warp->group->index, thread_of(warp, lane));
}

// clang gives the size as for an `extern __shared__` array. Failing that, the parameter's type is
// that of a vector's components, so the count comes from its name.
static uint64_t pointee_size(const KernelParameter *parameter, const Region *slot) {
    if (slot->declaration.dimensions[1] > 0)
        return slot->declaration.dimensions[1];
    const size_t length = strlen(parameter->type_text);
    const bool is_vector = type_from_name(parameter->type_text) == KS_STRUCT && length > 0;
    return type_size(parameter->type) *
           (is_vector ? g_ascii_digit_value(parameter->type_text[length - 1]) : 1);
}

ArrayInfo array_info(const Grid *grid, const Region *region) {
    const GArray *parameters = grid->signature ? grid->signature->parameters : NULL;
    for (unsigned i = 0; parameters && i < MIN(parameters->len, grid->program->parameter_count);
         i++) {
        const KernelParameter *parameter = &g_array_index(parameters, KernelParameter, i);
        const Region *slot = &g_array_index(grid->group_regions, Region, i + 1);
        if (slot->address == region->address)
            return (ArrayInfo){parameter->name};
        uint64_t pointer = 0; // A whole program may pass one into the middle of an array.
        if (parameter->is_pointer && slot->size == sizeof pointer)
            memcpy(&pointer, grid->parameters + slot->offset, sizeof pointer);
        if (pointer - region->address <= region->size)
            return (ArrayInfo){parameter->name, pointee_size(parameter, slot),
                               .parameter = parameter};
    }
    // An `extern __shared__` array has no dimensions, and the compiler gives its element's size in
    // place of the second.
    const uint32_t *dimensions = region->declaration.dimensions;
    if (dimensions[0] == 0)
        return (ArrayInfo){region->declaration.name, dimensions[1]};
    uint64_t element_size = region->size;
    for (unsigned i = 0; i < MAX_DIMENSIONS && dimensions[i] > 0; i++)
        element_size /= dimensions[i];
    return (ArrayInfo){region->declaration.name, element_size, region->declaration};
}

static int64_t divide_down(int64_t dividend, int64_t divisor) {
    return dividend / divisor - (dividend % divisor < 0);
}

static Phrase quoted_name(ArrayInfo array) {
    Phrase phrase = {"its private memory"};
    if (array.name)
        g_snprintf(phrase.text, sizeof phrase.text, "'%.60s'", array.name);
    return phrase;
}

Phrase array_element_phrase(ArrayInfo array, uint64_t size, int64_t offset) {
    Phrase phrase;
    if (!array.name || array.element_size == 0) {
        if (array.name && offset == 0 && size <= sizeof(double))
            return quoted_name(array);
        g_snprintf(phrase.text, sizeof phrase.text, "byte %" PRId64 " of %s", offset,
                   quoted_name(array).text);
        return phrase;
    }
    // The inner indices are taken to be in range, so all of an overrun shows in the first.
    g_autoptr(GString) indices = g_string_new(NULL);
    int64_t index = divide_down(offset, (int64_t)array.element_size);
    for (unsigned axis = MAX_DIMENSIONS; axis-- > 0;) {
        const int64_t length = array.declaration.dimensions[axis];
        if (axis > 0 && length == 0)
            continue;
        const int64_t outer = axis > 0 ? divide_down(index, length) : 0;
        g_autofree char *one = g_strdup_printf("[%" PRId64 "]", index - outer * length);
        g_string_prepend(indices, one);
        index = outer;
    }
    g_snprintf(phrase.text, sizeof phrase.text, "%.60s%s", array.name, indices->str);
    return phrase;
}

Phrase element_phrase(const Grid *grid, const Region *region, int64_t offset) {
    return array_element_phrase(array_info(grid, region), region->size, offset);
}

// Returns "64 elements", "16 by 17 elements" or "48 bytes".
static Phrase extent_phrase(ArrayInfo array, uint64_t size) {
    g_autoptr(GString) text = g_string_new(NULL);
    const uint64_t count = size / MAX(array.element_size, 1);
    for (unsigned i = 0; i < MAX_DIMENSIONS && array.declaration.dimensions[i] > 0; i++)
        g_string_append_printf(text, "%s%u", i > 0 ? " by " : "", array.declaration.dimensions[i]);
    Phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%s %s%s",
               text->len > 0 ? text->str : count_text(count).text,
               array.element_size > 0 ? "element" : "byte", count == 1 ? "" : "s");
    return phrase;
}

const char *access_verb(InstructionKind kind) {
    return kind == DO_LOAD ? "reads" : kind == DO_STORE ? "writes" : "atomically updates";
}

bool report_bad_access(const Access *access, unsigned lane, uint64_t address, bool has_wrapped) {
    Group *group = access->warp->group;
    const Region *region = &access->region;
    const bool reads = access->instruction->kind == DO_LOAD;
    const char *verb = access_verb(access->instruction->kind);
    const Phrase thread = lane_phrase(access->warp, lane);
    KernelFault fault = {FAULT_OUT_OF_BOUNDS, .place = path_place(access->warp, access->path),
                         .address = address, .thread = thread_id(access->warp, lane)};
    fault.is_outside_all_arrays = region->address == 0;
    if (fault.is_outside_all_arrays)
        return kernel_fault_set(
            &group->fault, fault,
            "%s outside all of its arrays: %s %s the address 0x%" PRIx64 "; look for %s",
            reads ? "reads" : "writes", thread.text, verb, address,
            address < 1 << 20 ? "a null pointer" : "a bad pointer, or an index far out of range");
    const int64_t offset = (int64_t)(address - region->address);
    const ArrayInfo array = array_info(group->grid, region);
    const Phrase element = element_phrase(group->grid, region, offset);
    if (offset < 0 || (uint64_t)offset + access->size > region->size) {
        const bool starts_inside = offset >= 0 && (uint64_t)offset < region->size;
        g_autofree char *width = g_strdup_printf("%u bytes from ", access->size);
        return kernel_fault_set(
            &group->fault, fault, "%s %s of %s: %s %s %s%s, and it has %s%s",
            reads ? "reads" : "writes", offset < 0 ? "before the start" : "past the end",
            quoted_name(array).text, thread.text, verb, starts_inside ? width : "", element.text,
            extent_phrase(array, region->size).text,
            has_wrapped
                ? "; the index is unsigned, as threadIdx.x is, so it has wrapped round to 4 billion"
            : region->size == 0 && region->space == SPACE_SHARED
                ? "; an extern array gets its size from the launch, as in <<<grid, block, "
                  "BYTES>>>, or in a sketch 'shared BYTES'"
                : "");
    }
    if (offset % access->size == 0)
        return kernel_fault_set(&group->fault, fault, "writes to constant memory: %s %s %s",
                                thread.text, verb, element.text);
    fault.kind = FAULT_MISALIGNED;
    return kernel_fault_set(
        &group->fault, fault,
        "makes a misaligned access to %s: %s %s %u bytes at %s, which is %" PRId64
        " bytes from the start; that must be a multiple of %u",
        quoted_name(array).text, thread.text, verb, access->size, element.text, offset,
        access->size);
}
