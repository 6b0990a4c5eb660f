// A kernel in the form that warps execute. The decoder makes it from PTX, and turns each PTX
// instruction into one or a few of these simpler ones.
#ifndef SIMT_PROGRAM_H
#define SIMT_PROGRAM_H

#include "simt/address_space.h"
#include "simt/operations.h"

enum { MAX_GROUP_THREADS = 1024, MAX_VECTOR = 4, MAX_PLACES = 1 << 15 };

// Every value that an instruction reads or writes is an array with an element for each lane. Such
// arrays lie in four register files. Registers of up to 32 bits, predicates among them, take 32
// bits a lane. The upper bits of a 16-bit register are undefined.
typedef enum { FILE_CONSTANTS, FILE_SPECIAL, FILE_32, FILE_64, REGISTER_FILES } RegisterFile;

// An array's offset in its register file, in bytes, plus the RegisterFile in the lowest bits.
// Operand 0 is all zeros.
typedef uint32_t Operand;

static inline RegisterFile operand_file(Operand operand) {
    return (RegisterFile)(operand % REGISTER_FILES);
}

static inline uint32_t operand_offset(Operand operand) {
    return operand - operand % REGISTER_FILES;
}

// The bytes that one register takes for a whole warp.
enum { ROW_32 = 4 * WARP_SIZE, ROW_64 = 8 * WARP_SIZE };

// The registers of FILE_SPECIAL. Each of the first four stands for three: x, y and z.
typedef enum {
    SPECIAL_THREAD = 0,
    SPECIAL_GROUP_SIZE = 3,
    SPECIAL_GROUP = 6,
    SPECIAL_GROUP_COUNT = 9,
    SPECIAL_LANE = 12,
    SPECIAL_WARP,
    SPECIAL_DYNAMIC_SHARED_SIZE,
    SPECIAL_COUNT
} SpecialRegister;

// The comments give each kind's sources, in order.
typedef enum {
    DO_COMPUTE,         // The operation's sources.
    DO_COMPUTE_ROUNDED, // The same, in the rounding mode `target` of <fenv.h>.
    DO_PARAMETER,       // None. Reads `size` bytes at `offset` in the kernel's parameter `target`.
    DO_PRIVATE_ADDRESS, // None. Gives the address of private array `target`, at `offset` in the
                        // frame.
    DO_BOUND_ARRAY,     // A private address. Gives it the range of private array `target`.
    DO_CLOCK,           // None.
    DO_ACTIVE_MASK,     // None.
    DO_NOTE_VARIABLE,   // The value that local variable `target` now has. Only a trace looks at it.

    DO_LOAD,   // The address.
    DO_STORE,  // The address, and the `count` values.
    DO_ATOMIC, // The address, the value, and for compare-and-swap the new value.
    DO_FENCE,  // None. `mode` is a FenceScope.
    DO_PRINT,  // The addresses of the format and of the values. `mode` is a PrintStyle.

    // The order matters, as code compares kinds. From here on, they may split the lanes, or leave
    // them elsewhere than at the next instruction.
    DO_BRANCH,    // None. Goes to the instruction `target`.
    DO_CALL,      // The function's address. `target` is the index of the Call.
    DO_RETURN,    // None. In the kernel itself, the thread exits.
    DO_EXIT,      // None.
    DO_TRAP,      // None.
    DO_ASSERT,    // The address of the failed condition's text.
    DO_BARRIER,   // The predicate to reduce, and OpenCL's fence flags. `mode` is a BarrierMode.
    DO_COLLECTIVE // The value, two more for a shuffle, and the mask. `mode` is a Collective.
} InstructionKind;

typedef enum { SCOPE_GROUP, SCOPE_DEVICE } FenceScope;
typedef enum { PRINT_CUDA, PRINT_OPENCL } PrintStyle;
typedef enum { BARRIER_PLAIN, BARRIER_COUNT, BARRIER_AND, BARRIER_OR } BarrierMode;
enum {
    FENCE_SHARED = 1,
    FENCE_GLOBAL = 2
}; // OpenCL's CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE.

// Those from ATOMIC_MIN on give the same result if they are repeated.
typedef enum {
    ATOMIC_ADD,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_XOR,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_AND_SWAP
} AtomicMode;

// The instructions in which the lanes of a mask wait for each other.
typedef enum {
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_BUTTERFLY,
    SHUFFLE_INDEX,
    VOTE_ALL,
    VOTE_ANY,
    VOTE_UNIFORM,
    VOTE_BALLOT,
    MATCH_ANY,
    MATCH_ALL,
    WARP_BARRIER
} Collective;
enum { MASK_SOURCE = 3 };

// The instructions that an observer may ask to be told of.
enum {
    WATCH_ISSUED = 1, // The last of those that one PTX instruction became.
    WATCH_JOIN = 2,   // One that is the `join` of another.
    WATCH_RETURN = 4, // A return or an exit.
    WATCH_ALL = 8
};

#define NO_JOIN UINT32_MAX

typedef struct {
    uint8_t kind; // An InstructionKind.
    uint8_t watch_flags;
    bool has_guard, is_guard_negated; // With a guard, only lanes where it is true take part.
    uint8_t mode;
    uint8_t size;  // The bytes of one value.
    uint8_t count; // The values that a load or a store moves in each lane.
    char type;     // An atomic's PtxType kind.
    Operand guard;
    Operand results[MAX_VECTOR];
    Operand sources[MAX_VECTOR + 1];
    LaneFunction *function;
    uint64_t offset; // What a memory access adds to its address.
    uint32_t target;

    // For a barrier, a collective or a call: the first instruction that a thread reaches whether it
    // executes this one or branches round it. NO_JOIN if such a thread can simply return.
    uint32_t join;

    uint16_t place;          // The index of its line of source. 0 if it is in a library's function.
    uint16_t function_index; // The function that it belongs to.
    uint8_t flops;           // For each lane.
    bool is_volatile;
    bool is_update;      // It is part of a statement such as `*total += x` (volatile_updates.h).
    bool is_sum;         // The update only adds or multiplies.
    bool is_result_used; // For an atomic.
    bool may_be_global;  // The access does not name shared or private memory.
} Instruction;

// A line of the user's source.
typedef struct {
    const char *file;
    unsigned line;
} SourceLine;

typedef struct {
    uint32_t entry;            // Its first instruction.
    uint32_t size_32, size_64; // The bytes of its registers in the two register files.
    uint32_t frame_size;       // The bytes of each thread's private memory.
} Function;

// A named local variable of the source, which holds a number.
typedef struct {
    const char *name;
    PtxType type;
    unsigned first_line, last_line; // Where it is in scope.
} LocalVariable;

// Register 0 of FILE_32 holds the index of the call that a function returns to.
enum { RETURN_ADDRESS = FILE_32 };

// A function's frame begins with its result and then its parameters, each at a multiple of this.
enum { SLOT_ALIGNMENT = 16 };

typedef struct {
    uint32_t caller_offset, callee_offset, size;
} CallSlot;

// What a call copies between the two frames.
typedef struct {
    CallSlot result;
    GArray *arguments; // Of CallSlot.
    uint32_t size;     // Where the slots end in the callee's frame.
} Call;

typedef struct {
    const char *name;
    uint32_t max_threads;
    GArray *instructions; // Of Instruction.
    GArray *functions;    // Of Function. The first is the kernel.
    GArray *calls;        // Of Call.
    GByteArray *constants;
    const GArray *places; // The module's Places.

    // A function's address is its number in the module. This maps those to indices in `functions`.
    GHashTable *function_indices;

    // The regions below 2^32, each with a range of 2^`range_bits` addresses. The first stands for
    // the null pointer, the next `parameter_count` are the parameters, and the rest are shared
    // arrays. One of size 0 is `extern __shared__`.
    GArray *group_regions;
    unsigned range_bits;
    unsigned parameter_count;
    uint32_t parameters_size, shared_size;
    GArray *private_arrays; // Of Region, with only a size and a declaration.
    GArray *variables;      // Of LocalVariable. Only code that is built for traces has any.

    // The order of the groups can show in the results, as they use atomics or volatile global
    // memory.
    bool is_ordered;
    bool may_wait;    // It is ordered and has a loop, so one group may wait for another.
    bool has_atomics; // Of any kind.
    bool has_volatile_updates;
} Program;

// Returns the address of the region with that index in `group_regions`, or after its end.
static inline uint64_t group_region_address(const Program *program, unsigned index) {
    return (2 * (uint64_t)index + 1) << (program->range_bits - 1);
}

static inline const Instruction *instruction_at(const Program *program, uint32_t index) {
    return &g_array_index(program->instructions, Instruction, index);
}

static inline const Function *function_at(const Program *program, unsigned index) {
    return &g_array_index(program->functions, Function, index);
}

#endif
