#include "simt/call_stack.h"

#include <string.h>

enum { MAX_DEPTH = 4096, MAX_FILE_SIZE = 16 << 20 };

// A path's hash of calls is multiplied by this at a call, and by its inverse at a return.
static const uint64_t multiplier = 0x9E3779B97F4A7C15;
static const uint64_t inverse_multiplier = 0xF1DE83E19937733D;

static void grow_file(Warp *warp, RegisterFile file, uint32_t size) {
    size = MAX(size, ROW_64); // So that no file is NULL.
    if (size <= warp->file_sizes[file])
        return;
    size = MAX(size, 2 * warp->file_sizes[file]);
    uint8_t *larger = memset(aligned_alloc(ROW_32, size), 0, size);
    if (warp->files[file])
        memcpy(larger, warp->files[file], warp->file_sizes[file]);
    free(warp->files[file]);
    warp->files[file] = larger;
    warp->file_sizes[file] = size;
}

static void grow_stacks(Warp *warp, uint32_t size) {
    if (size <= warp->stack_size)
        return;
    size = MAX(size, 2 * warp->stack_size);
    uint8_t *larger = g_malloc0_n(WARP_SIZE, size);
    for (size_t lane = 0; warp->stacks && lane < WARP_SIZE; lane++)
        memcpy(larger + lane * size, warp->stacks + lane * warp->stack_size, warp->stack_size);
    g_free(warp->stacks);
    warp->stacks = larger;
    warp->stack_size = size;
}

bool stack_reserve(Warp *warp, StackFrame frame, const Function *function,
                   uint32_t min_frame_size) {
    const uint32_t stack_end = frame.stack_base + MAX(function->frame_size, min_frame_size);
    if (frame.base_32 + function->size_32 > MAX_FILE_SIZE ||
        frame.base_64 + function->size_64 > MAX_FILE_SIZE || stack_end > MAX_STACK_SIZE)
        return false;
    grow_file(warp, FILE_32, frame.base_32 + function->size_32);
    grow_file(warp, FILE_64, frame.base_64 + function->size_64);
    grow_stacks(warp, stack_end);
    return true;
}

static uint8_t *stack_of(const Warp *warp, unsigned lane, StackFrame frame) {
    return warp->stacks + (size_t)lane * warp->stack_size + frame.stack_base;
}

static const Call *call_at(const Warp *warp, const Path *path) {
    return &g_array_index(warp->group->grid->program->calls, Call,
                          path_instruction(warp, path)->target);
}

static const Function *function_of(const Warp *warp, const Path *path) {
    return function_at(warp->group->grid->program, path_instruction(warp, path)->function_index);
}

bool stack_call(Warp *warp, Path *path, const Function *callee) {
    const Call *call = call_at(warp, path);
    const Function *caller = function_of(warp, path);
    const StackFrame from = path->frame;
    const StackFrame to = {from.base_32 + caller->size_32, from.base_64 + caller->size_64,
                           from.stack_base + caller->frame_size};
    if (path->depth == MAX_DEPTH || !stack_reserve(warp, to, callee, call->size))
        return false;
    path->frame = to;
    EACH_LANE (lane, path->lanes) {
        ((uint32_t *)path_operand(warp, path, RETURN_ADDRESS))[lane] = path->next;
        for (unsigned i = 0; i < call->arguments->len; i++) {
            const CallSlot slot = g_array_index(call->arguments, CallSlot, i);
            memmove(stack_of(warp, lane, to) + slot.callee_offset,
                    stack_of(warp, lane, from) + slot.caller_offset, slot.size);
        }
    }
    path->calls = path->calls * multiplier + path->next + 1;
    path->depth++;
    path->next = callee->entry;
    return true;
}

bool stack_unwind(const Warp *warp, Path *path) {
    if (path->depth == 0)
        return false;
    path->next =
        ((const uint32_t *)path_operand(warp, path, RETURN_ADDRESS))[first_lane(path->lanes)];
    const Function *caller = function_of(warp, path);
    path->frame.base_32 -= caller->size_32;
    path->frame.base_64 -= caller->size_64;
    path->frame.stack_base -= caller->frame_size;
    path->calls = (path->calls - path->next - 1) * inverse_multiplier;
    path->depth--;
    return true;
}

void stack_return(Warp *warp, Path *path) {
    const StackFrame from = path->frame;
    stack_unwind(warp, path);
    const CallSlot result = call_at(warp, path)->result;
    EACH_LANE (lane, result.size > 0 ? path->lanes : 0)
        memmove(stack_of(warp, lane, path->frame) + result.caller_offset,
                stack_of(warp, lane, from), result.size);
    path->next++;
}

uint16_t path_place(const Warp *warp, const Path *path) {
    Path at = *path;
    while (path_instruction(warp, &at)->place == 0 && stack_unwind(warp, &at))
        continue;
    return path_instruction(warp, &at)->place;
}
