// random_batch() in AVX2 intrinsics, for the `cpu` backend on x86. It returns the same bits as the
// portable version in random.h.
//
// The processor multiplies 32 bits by 32 into lanes of 64. A compiler packs the results back into
// lanes of 32 after every round, which costs more than the round. Here each word stays in the low
// half of a 64-bit lane throughout, and the high half may hold anything.
#ifndef RANDOM_AVX2_H
#define RANDOM_AVX2_H

#include <immintrin.h>

typedef struct {
    __m256i a, b, c, d;
} FourBlocks;

static inline FourBlocks philox_round_avx2(FourBlocks in, __m256i key_0, __m256i key_1) {
    const __m256i product_0 = _mm256_mul_epu32(in.a, _mm256_set1_epi64x(PHILOX_MULTIPLIER_0));
    const __m256i product_1 = _mm256_mul_epu32(in.c, _mm256_set1_epi64x(PHILOX_MULTIPLIER_1));
    return (FourBlocks){_mm256_srli_epi64(product_1, 32) ^ (in.b ^ key_0), product_1,
                        _mm256_srli_epi64(product_0, 32) ^ (in.d ^ key_1), product_0};
}

static inline RandomBatch random_batch(KsRandom key, ulong element) {
    FourBlocks even = {_mm256_set1_epi32((int)element),
                       _mm256_set1_epi32((int)key.stream) | _mm256_set_epi64x(6, 4, 2, 0),
                       _mm256_set1_epi32((int)key.step), _mm256_set1_epi32((int)(element >> 32))};
    FourBlocks odd = even;
    odd.b |= 1;
#pragma unroll
    for (int i = 0; i < KS_PHILOX_ROUNDS; i++) {
        const __m256i key_0 = _mm256_set1_epi32((int)key.round_key[i][0]);
        const __m256i key_1 = _mm256_set1_epi32((int)key.round_key[i][1]);
        even = philox_round_avx2(even, key_0, key_1);
        odd = philox_round_avx2(odd, key_0, key_1);
    }
    const __m256i evens[4] = {even.a, even.b, even.c, even.d};
    const __m256i odds[4] = {odd.a, odd.b, odd.c, odd.d};
    RandomBatch batch;
    enum { ODD_LANES = 0xAA };
#pragma unroll
    for (int i = 0; i < 4; i++)
        _mm256_storeu_si256(
            (__m256i *)batch.word[i],
            _mm256_blend_epi32(evens[i], _mm256_slli_epi64(odds[i], 32), ODD_LANES));
    return batch;
}

#endif
