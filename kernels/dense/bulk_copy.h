// Wrappers for Hopper's copy engine (TMA), which moves a block from global to shared memory while
// the threads do other work. Places in shared memory are given as its own 32-bit addresses.
#ifndef DENSE_BULK_COPY_H
#define DENSE_BULK_COPY_H

// Returns the address of the launch's dynamic shared memory. Only that can be larger than 48 KiB,
// and OpenCL C has no way to declare it.
static inline uint dynamic_shared_memory(void) {
    ulong address = 0;
#ifdef __CUDACC_RTC__
    extern __shared__ float4 dynamic_memory[];
    asm("cvta.to.shared.u64 %0, %1;" : "=l"(address) : "l"(dynamic_memory));
#endif
    return (uint)address;
}

// An mbarrier is 8 bytes of shared memory, through which a copy tells that it has arrived. One
// thread sets it up, and a barrier must follow before any other uses it.
static inline void mbarrier_init(uint mbarrier) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async.shared::cta;"
                 :
                 : "r"(mbarrier)
                 : "memory");
}

// One thread starts a copy. The mbarrier's last one must have arrived.
static inline void begin_bulk_copy(uint to, global const void *from, uint bytes, uint mbarrier) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];"
                 :
                 : "r"(to), "l"(from), "r"(bytes), "r"(mbarrier)
                 : "memory");
}

// Waits for the copy that follows `earlier_copies` others through this mbarrier.
static inline void await_bulk_copy(uint mbarrier, uint earlier_copies) {
    for (uint has_arrived = 0; !has_arrived;)
        asm volatile("{ .reg .pred done; mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;"
                     "selp.u32 %0, 1, 0, done; }"
                     : "=r"(has_arrived)
                     : "r"(mbarrier), "r"(earlier_copies % 2)
                     : "memory");
}

// Starts bringing an address into the second-level cache.
static inline void prefetch_to_l2(global const void *address) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

#endif
