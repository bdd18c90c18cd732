// AVX2 multiplies bytes into 16-bit sums, and widening those after every step would halve the speed. So each block is
// scaled until its sums cannot overflow. A 16-bit lane sums half a block: inputs 0 and 1, or 2 and 3, of every four.
// If each half of the inputs and of the weights has a norm of at most 181, Cauchy-Schwarz bounds the sum by 32,761.
#include <float.h>
#include <math.h>

#include "elementwise.h"
#include "products_amd64.h"

// Rounding 32 values adds at most sqrt(32) / 2 to their norm.
#define MOST_NORM (181 - 2.84f)

// least_step returns, in every lane, the least step at which a block keeps to MOST_NORM and to a signed byte.
INLINE __m256 least_step(const float *block) {
	__m256 top = splat(1e-20f), squares = {0}; // a block of zeros gets a step too
#pragma GCC unroll 8
	for (int i = 0; i < BLOCK; i += 8) {
		__m256 v = _mm256_loadu_ps(block + i);
		top = _mm256_max_ps(top, magnitude(v));
		squares = _mm256_fmadd_ps(v, v, squares);
	}
	squares += _mm256_permute2f128_ps(squares, squares, 1);
	squares += _mm256_permute_ps(squares, 0xb1);
	__m256 other = _mm256_permute_ps(squares, 0x4e);
	__m256 larger = _mm256_or_ps(_mm256_max_ps(squares, other), _mm256_cmp_ps(squares, other, _CMP_UNORD_Q)); // or NaN
	return _mm256_max_ps(max_of_lanes(top) * splat(1 / 127.0f), _mm256_sqrt_ps(larger) * splat(1 / MOST_NORM));
}

// round_to_bytes rounds 32 values.
INLINE __m256i round_to_bytes(const float *values, __m256 inverse) {
	__m256i whole[4];
	for (int i = 0; i < 4; i++) whole[i] = _mm256_cvtps_epi32(_mm256_loadu_ps(values + 8 * i) * inverse);
	__m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(whole[0], whole[1]), _mm256_packs_epi32(whole[2], whole[3]));
	return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

void quantize_rows(input_block *tiles, const float *in, long in_stride, long rows, long blocks) {
	for (long first = 0; first < rows; first += TILE_ROWS) {
		for (long block = 0; block < blocks; block++, tiles++) {
			const float *values = in + first * in_stride + block * BLOCK;
			for (int row = 0; row < TILE_ROWS; row++) tiles->scales[row] = _mm256_cvtss_f32(least_step(values + row * in_stride));
			for (int row = 0; row < TILE_ROWS; row++) {
				for (int i = 0; i < BLOCK; i += 32) {
					__m256i bytes = round_to_bytes(values + row * in_stride + i, splat(1 / tiles->scales[row]));
					_mm256_storeu_si256((__m256i *)(tiles->values[row] + i), _mm256_xor_si256(bytes, _mm256_set1_epi8(-128)));
				}
			}
		}
	}
}

// least_weight_step also keeps the sum of two neighbours within 128 once rounded, since one instruction multiplies
// both by up to 255 and saturates.
static float least_weight_step(const float *block) {
	__m256 top = {0};
	for (int i = 0; i < BLOCK; i += 8) {
		__m256 v = _mm256_loadu_ps(block + i);
		top = _mm256_max_ps(top, magnitude(v + _mm256_permute_ps(v, 0xb1)));
	}
	return _mm256_cvtss_f32(_mm256_max_ps(max_of_lanes(top) * splat(1 / 127.0f), least_step(block)));
}

void pack_int8(weight_block *panels, float *scales, const float *weights, long outputs, long blocks) {
	for (long output = 0; output < outputs; output++, weights += blocks * BLOCK) {
		float widest = 0;
		for (long block = 0; block < blocks; block++) {
			float step = least_weight_step(weights + block * BLOCK);
			widest = step <= FLT_MAX ? (step > widest ? step : widest) : NAN;
		}
		const float scale = scales[output] = widest / 32766;
		const int column = output % TILE_COLUMNS;
		for (long block = 0; block < blocks && !isnan(scale); block++) {
			weight_block *to = panels + output / TILE_COLUMNS * blocks + block;
			int steps = (int)(least_weight_step(weights + block * BLOCK) / scale) + 1, sums[2] = {0};
			int8_t bytes[BLOCK];
			for (int i = 0; i < BLOCK; i += 32)
				_mm256_storeu_si256((__m256i *)(bytes + i), round_to_bytes(weights + block * BLOCK + i, splat(1 / (steps * scale))));
			for (int i = 0; i < BLOCK; i += 4) {
				__builtin_memcpy(to->values[i / 4][column], bytes + i, 4);
				sums[0] += bytes[i] + bytes[i + 1];
				sums[1] += bytes[i + 2] + bytes[i + 3];
			}
			for (int half = 0; half < 2; half++) {
				to->steps[column][half] = (int16_t)steps;
				to->sums[column][half] = (int16_t)sums[half];
			}
		}
	}
}
