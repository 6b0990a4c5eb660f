// A counter-based random number generator: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
//
// Philox keeps no state. It scrambles a counter under a key, and our counter is made of the
// element, the step and the draw. So a number depends only on what it is for, and never on which
// thread or device asks for it, or when.
#ifndef RANDOM_H
#define RANDOM_H

#define PHILOX_MULTIPLIER_0 0xD2511F53U
#define PHILOX_MULTIPLIER_1 0xCD9E8D57U

typedef struct {
    uint word[4];
} RandomBlock;

static inline RandomBlock philox(uint a, uint b, uint c, uint d, const KsRandom *key) {
#pragma unroll
    for (int i = 0; i < KS_PHILOX_ROUNDS; i++) {
        const ulong product_0 = (ulong)a * PHILOX_MULTIPLIER_0;
        const ulong product_1 = (ulong)c * PHILOX_MULTIPLIER_1;
        a = (uint)(product_1 >> 32) ^ b ^ key->round_key[i][0];
        b = (uint)product_1;
        c = (uint)(product_0 >> 32) ^ d ^ key->round_key[i][1];
        d = (uint)product_0;
    }
    const RandomBlock block = {{a, b, c, d}};
    return block;
}

// Returns 128 random bits for an element. An element that needs more asks again with another
// `draw`, from 0 to 255.
//
// The draw sits in a word of the counter that the first round does not multiply. So when a thread
// takes several blocks, the compiler shares five of the twenty multiplications among them.
static inline RandomBlock random_block(KsRandom key, ulong element, uint draw) {
    return philox((uint)element, key.stream | draw, key.step, (uint)(element >> 32), &key);
}

enum { BATCH_BLOCKS = 8 };

typedef struct {
    uint word[4][BATCH_BLOCKS];
} RandomBatch;

// random_batch() returns an element's blocks for draws 0 to 7, as word[word in block][draw]. That
// layout lets a CPU compute all eight at once, in SIMD vectors.
#if defined(__AVX2__) && !defined(KS_KERNEL_BUILD)
#include "random_avx2.h"
#else
static inline RandomBatch random_batch(KsRandom key, ulong element) {
    RandomBatch batch;
    KS_SIDE_BY_SIDE
    for (uint draw = 0; draw < BATCH_BLOCKS; draw++) {
        const RandomBlock block = random_block(key, element, draw);
        batch.word[0][draw] = block.word[0];
        batch.word[1][draw] = block.word[1];
        batch.word[2][draw] = block.word[2];
        batch.word[3][draw] = block.word[3];
    }
    return batch;
}
#endif

#endif
