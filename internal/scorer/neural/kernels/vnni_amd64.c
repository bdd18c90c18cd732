// The int8 product for CPUs with AVX-512 VNNI. Its sums are the same integers as those of AVX2, and are rounded in the
// same places, so it gives the same bits.
#include "tile_amd64.h"

#define VNNI __attribute__((target("avx512f,avx512bw,avx512vnni")))

// multiply_panels takes two panels, or one twice.
static VNNI void multiply_panels(int8_strip s, long column, long other) {
	const weight_block *left = s.panels + column / TILE_COLUMNS * s.blocks, *right = s.panels + other / TILE_COLUMNS * s.blocks;
#define CLEAR(r) __m512 left_total##r = _mm512_setzero_ps(), right_total##r = _mm512_setzero_ps();
	EACH_ROW(CLEAR)
	for (const input_block *in = s.in; in < s.in + s.blocks; in++, left++, right++, s.ahead += 128) {
		_mm_prefetch(s.ahead, _MM_HINT_T1);
		_mm_prefetch(s.ahead + 64, _MM_HINT_T1);
#define START_OF(w) _mm512_madd_epi16(_mm512_loadu_si512(w->sums), _mm512_set1_epi16(-128))
#define START(r) __m512i left##r = START_OF(left), right##r = START_OF(right);
		EACH_ROW(START)
#pragma GCC unroll 16
		for (long step = 0; step < BLOCK / 4; step++) {
			const __m512i left_weights = _mm512_loadu_si512(left->values[step]), right_weights = _mm512_loadu_si512(right->values[step]);
#define ADD(r) { \
				int32_t four; \
				__builtin_memcpy(&four, in->values[r] + 4 * step, 4); \
				left##r = _mm512_dpbusd_epi32(left##r, _mm512_set1_epi32(four), left_weights); \
				right##r = _mm512_dpbusd_epi32(right##r, _mm512_set1_epi32(four), right_weights); \
			}
			EACH_ROW(ADD)
		}
#define WIDEN(sum, w, total, r) total = _mm512_fmadd_ps( \
			_mm512_mul_ps(_mm512_cvtepi32_ps(sum), _mm512_cvtepi32_ps(_mm512_srli_epi32(_mm512_loadu_si512(w->steps), 16))), \
			_mm512_set1_ps(in->scales[r]), total);
#define FINISH(r) WIDEN(left##r, left, left_total##r, r) WIDEN(right##r, right, right_total##r, r)
		EACH_ROW(FINISH)
	}
#define STORE(total, at, r) \
	_mm512_storeu_ps(s.out + r * s.stride + at, _mm512_fmadd_ps(total, _mm512_loadu_ps(s.scales + at), _mm512_loadu_ps(s.bias + at)));
#define HAND_OVER(r) STORE(left_total##r, column, r) STORE(right_total##r, other, r)
	EACH_ROW(HAND_OVER)
}

void multiply_strip_vnni(int8_strip s) {
	for (long column = 0; column < s.width; column += 2 * TILE_COLUMNS, s.ahead += 128 * s.blocks)
		multiply_panels(s, column, smaller(column + TILE_COLUMNS, s.width - TILE_COLUMNS));
}
