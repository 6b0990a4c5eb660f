// Random numbers without state: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
//
// Philox scrambles a counter under a key. Ours is made of the element, the step and the draw, so a
// number depends on what it is for, and never on which thread or device asks for it, or when.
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
        const ulong first = (ulong)a * PHILOX_MULTIPLIER_0;
        const ulong second = (ulong)c * PHILOX_MULTIPLIER_1;
        a = (uint)(second >> 32) ^ b ^ key->round_key[i][0];
        b = (uint)second;
        c = (uint)(first >> 32) ^ d ^ key->round_key[i][1];
        d = (uint)first;
    }
    const RandomBlock block = {{a, b, c, d}};
    return block;
}

// 128 random bits for an element. `draw`, from 0 to 255, tells that element's blocks apart.
//
// The draw sits in a word that the first round does not multiply. So when a thread takes several
// blocks, the compiler shares five of the twenty multiplications among them.
static inline RandomBlock random_block(KsRandom key, ulong element, uint draw) {
    return philox((uint)element, key.stream | draw, key.step, (uint)(element >> 32), &key);
}

enum { BATCH_BLOCKS = 8 };

typedef struct {
    uint word[4][BATCH_BLOCKS];
} RandomBatch;

// An element's first eight blocks, side by side. A CPU makes them all at once, in vectors.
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
