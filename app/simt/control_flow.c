#include "simt/control_flow.h"

#include "simt/graph.h"

// A basic block: instructions that are entered only at the first and left only after the last.
typedef struct {
    uint32_t first, end; // In the code.
    uint32_t taken;      // The block that its last instruction may branch to, or NO_NODE.
    uint32_t following;  // The block that it may run on into, or NO_NODE.

    // The blocks form a tree, in which a loop's header is the parent of the rest of the loop.
    uint32_t parent, first_child, next_sibling;
    uint32_t back_edges; // How many lead to it. A block that has any is a loop's header.

    uint32_t position; // Of its first instruction in the output.
    uint32_t latch;    // For a header: the position that its back edges go to.
} Block;

typedef struct {
    Instruction *code;
    Block *blocks; // There is one more, with no instructions, that stands for leaving the function.
    uint32_t block_count;
    Graph *graph;
    Search *from_entry, *from_exit;
    GArray *output;
    GArray
        *branches; // For each branch in the output: its position, its block, and the target block.
} Flow;

typedef struct {
    uint32_t position, from, to;
} Branch;

static bool is_plain_return(const Instruction *instruction) {
    return instruction->kind == DO_RETURN && !instruction->has_guard;
}

// A branch to a return becomes a return, so that it keeps the line of the `return` statement.
static void shorten_returns(Instruction *code, uint32_t count) {
    for (int has_guard = 1; has_guard >= 0; has_guard--)
        for (uint32_t i = count; i-- > 0;)
            if (code[i].kind == DO_BRANCH && code[i].has_guard == has_guard &&
                is_plain_return(&code[code[i].target]))
                code[i].kind = DO_RETURN;
}

static bool ends_block(const Instruction *instruction) {
    const InstructionKind kind = instruction->kind;
    return kind == DO_BRANCH || kind == DO_RETURN || kind == DO_EXIT || kind == DO_TRAP ||
           kind == DO_ASSERT;
}

static void find_blocks(Flow *flow, uint32_t count) {
    const Instruction *code = flow->code;
    g_autofree bool *is_target = g_new0(bool, count);
    for (uint32_t i = 0; i < count; i++)
        if (code[i].kind == DO_BRANCH)
            is_target[code[i].target] = true;
    g_autofree uint32_t *block_of = g_new(uint32_t, count);
    flow->blocks = g_new(Block, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || is_target[i] || ends_block(&code[i - 1]))
            flow->blocks[flow->block_count++] =
                (Block){i, i, NO_NODE, NO_NODE, NO_NODE, NO_NODE, NO_NODE};
        block_of[i] = flow->block_count - 1;
        flow->blocks[block_of[i]].end++;
    }

    const uint32_t exit = flow->block_count;
    flow->blocks[exit] = (Block){count, count, NO_NODE, NO_NODE, NO_NODE, NO_NODE, NO_NODE};
    flow->graph = graph_new(exit + 1);
    for (uint32_t index = 0; index < exit; index++) {
        Block *block = &flow->blocks[index];
        const Instruction *last = &code[block->end - 1];
        if (last->kind == DO_BRANCH)
            graph_add_edge(flow->graph, index, block->taken = block_of[last->target]);
        else if (last->kind == DO_RETURN || last->kind == DO_EXIT)
            graph_add_edge(flow->graph, index, exit);
        if (!ends_block(last) || last->has_guard)
            graph_add_edge(flow->graph, index, block->following = index + 1);
    }
}

static bool is_back_edge(const Flow *flow, uint32_t from, uint32_t to) {
    const uint32_t *rank = flow->from_entry->rank;
    return rank[from] != NO_NODE && rank[to] <= rank[from];
}

// A loop is its header, and all the blocks that lead to one of its back edges without passing the
// header. Inner loops have been found already, and join as a whole.
static void find_loop(Flow *flow, uint32_t header) {
    GArray *const *predecessors = flow->graph->neighbours[BACKWARDS];
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof header);
    for (unsigned i = 0; i < predecessors[header]->len; i++)
        if (is_back_edge(flow, g_array_index(predecessors[header], uint32_t, i), header))
            g_array_append_val(pending, g_array_index(predecessors[header], uint32_t, i));
    flow->blocks[header].back_edges = pending->len;
    for (unsigned i = 0; i < pending->len; i++) {
        uint32_t top = g_array_index(pending, uint32_t, i);
        while (flow->blocks[top].parent != NO_NODE)
            top = flow->blocks[top].parent;
        if (top == header || !is_back_edge(flow, top, header))
            continue;
        flow->blocks[top].parent = header;
        g_array_append_vals(pending, predecessors[top]->data, predecessors[top]->len);
    }
}

// Builds the tree of loops, with each block's children in reverse postorder.
static void find_loops(Flow *flow) {
    const GArray *order = flow->from_entry->order;
    for (unsigned i = order->len; i-- > 0;)
        find_loop(flow, g_array_index(order, uint32_t, i));
    uint32_t first_outermost = NO_NODE;
    for (unsigned i = order->len; i-- > 0;) {
        const uint32_t index = g_array_index(order, uint32_t, i);
        Block *block = &flow->blocks[index];
        uint32_t *first =
            block->parent == NO_NODE ? &first_outermost : &flow->blocks[block->parent].first_child;
        block->next_sibling = *first;
        *first = index;
    }
}

// Appends a branch that the PTX did not have. Its target is filled in later.
static void append_branch(Flow *flow, uint32_t from, uint32_t to) {
    const Instruction *last = &flow->code[flow->blocks[from].end - 1];
    const Instruction branch = {DO_BRANCH, .join = NO_JOIN, .place = last->place,
                                .function_index = last->function_index};
    g_array_append_val(flow->output, branch);
    if (to != NO_NODE)
        g_array_append_vals(flow->branches, &(Branch){flow->output->len - 1, from, to}, 1);
}

// Ends a loop whose last block was `last`. All of its back edges go through one latch, where the
// lanes wait for each other. If only that block has one, it is the latch itself.
static void append_latch(Flow *flow, uint32_t header, uint32_t last) {
    Block *block = &flow->blocks[header];
    block->latch = block->position;
    const bool ends_inner_loop = last != header && (flow->blocks[last].parent != header ||
                                                    flow->blocks[last].back_edges > 0);
    if (block->back_edges == 1 && !ends_inner_loop &&
        (flow->blocks[last].taken == header || flow->blocks[last].following == header))
        return;
    block->latch = flow->output->len;
    append_branch(flow, header, NO_NODE);
    g_array_index(flow->output, Instruction, block->latch).target = block->position;
}

// Appends a block, and the latches of the loops that it ends. Returns the block to come next.
static uint32_t append_block(Flow *flow, uint32_t index) {
    Block *block = &flow->blocks[index];
    block->position = flow->output->len;
    g_array_append_vals(flow->output, flow->code + block->first, block->end - block->first);
    if (block->taken != NO_NODE)
        g_array_append_vals(flow->branches, &(Branch){flow->output->len - 1, index, block->taken},
                            1);
    const uint32_t adjacent = block->back_edges > 0 ? block->first_child : block->next_sibling;
    if (block->following != NO_NODE && block->following != adjacent)
        append_branch(flow, index, block->following);
    if (block->first_child != NO_NODE)
        return block->first_child;
    for (uint32_t at = index; at != NO_NODE; at = flow->blocks[at].parent) {
        if (flow->blocks[at].back_edges > 0)
            append_latch(flow, at, index);
        if (flow->blocks[at].next_sibling != NO_NODE)
            return flow->blocks[at].next_sibling;
    }
    return NO_NODE;
}

// Returns the first block that always follows this one, but can also be reached without it. The
// header of a loop round it does not count, and nor does a block that only returns.
static uint32_t find_join(const Flow *flow, uint32_t index) {
    const uint32_t *always_next = flow->from_exit->dominator;
    for (uint32_t at = always_next[index]; at < flow->block_count; at = always_next[at])
        if (!search_dominates(flow->from_entry, index, at) &&
            !search_dominates(flow->from_entry, at, index))
            return is_plain_return(&flow->code[flow->blocks[at].first]) ? NO_NODE : at;
    return NO_NODE;
}

static void mark_watched(const Flow *flow, uint32_t index) {
    const Block *block = &flow->blocks[index];
    Instruction *output = (Instruction *)flow->output->data;
    for (uint32_t i = 0; i < block->end - block->first; i++) {
        Instruction *instruction = &output[block->position + i];
        const InstructionKind kind = instruction->kind;
        if (kind == DO_RETURN || kind == DO_EXIT)
            instruction->watch_flags |= WATCH_RETURN;
        const uint32_t join = kind == DO_BARRIER || kind == DO_COLLECTIVE || kind == DO_CALL
                                  ? find_join(flow, index)
                                  : NO_NODE;
        if (join != NO_NODE) {
            instruction->join = flow->blocks[join].position;
            output[instruction->join].watch_flags |= WATCH_JOIN;
        }
    }
}

void control_flow_arrange(GArray *code, GArray *output) {
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(Branch));
    Flow flow = {(Instruction *)code->data, .output = output, .branches = branches};
    shorten_returns(flow.code, code->len);
    find_blocks(&flow, code->len);
    g_autofree Block *blocks = flow.blocks;
    g_autoptr(Graph) graph = flow.graph;
    g_autoptr(Search) from_entry = flow.from_entry = graph_search(graph, 0, FORWARDS);
    G_GNUC_UNUSED g_autoptr(Search) from_exit = flow.from_exit =
        graph_search(graph, flow.block_count, BACKWARDS);
    find_loops(&flow);

    for (uint32_t index = 0; index != NO_NODE;)
        index = append_block(&flow, index);
    for (unsigned i = 0; i < branches->len; i++) {
        const Branch branch = g_array_index(branches, Branch, i);
        g_array_index(output, Instruction, branch.position).target =
            is_back_edge(&flow, branch.from, branch.to) ? blocks[branch.to].latch
                                                        : blocks[branch.to].position;
    }
    for (unsigned i = 0; i < from_entry->order->len; i++)
        mark_watched(&flow, g_array_index(from_entry->order, uint32_t, i));
}
