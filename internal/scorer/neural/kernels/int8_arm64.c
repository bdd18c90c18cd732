#include "products_arm64.h"
#include "tile.h"

// quantize_block fits a block's largest magnitude to a byte, and returns the step. It writes fours, `apart` bytes apart.
INLINE float quantize_block(int8_t *to, long apart, const float *block) {
	vector top = splat(1e-20f); // a block of zeros gets a step too
	UNROLLED for (int i = 0; i < BLOCK; i += WIDTH) top = at_least(top, magnitude(load(block + i)));
	const float step = max_of_lanes(top)[0] * (1 / 127.0f), inverse = 1 / step;
	UNROLLED for (int i = 0; i < BLOCK; i += 2 * WIDTH, to += 2 * apart) {
		const int32x4_t low = vcvtnq_s32_f32(load(block + i) * inverse), high = vcvtnq_s32_f32(load(block + i + WIDTH) * inverse);
		const int32x2_t fours = vreinterpret_s32_s8(vqmovn_s16(vqmovn_high_s32(vqmovn_s32(low), high)));
		const int32_t first = fours[0], second = fours[1];
		__builtin_memcpy(to, &first, 4), __builtin_memcpy(to + apart, &second, 4);
	}
	return step;
}

void pack_int8(weight_block *panels, const float *weights, long outputs, long blocks) {
	for (long output = 0; output < outputs; output++) {
		weight_block *to = panels + output / TILE_COLUMNS * blocks;
		const long column = output % TILE_COLUMNS;
		for (long block = 0; block < blocks; block++, to++, weights += BLOCK)
			to->scales[column] = quantize_block((int8_t *)to->values + 4 * column, sizeof to->values[0], weights);
	}
}

void quantize_rows(input_block *tiles, const float *in, long in_stride, long rows, long blocks) {
	for (long first = 0; first < rows; first += TILE_ROWS)
		for (long block = 0; block < blocks; block++, tiles++)
			for (int r = 0; r < TILE_ROWS; r++)
				tiles->scales[r] = quantize_block((int8_t *)tiles->values + 4 * r, sizeof tiles->values[0], in + (first + r) * in_stride + block * BLOCK);
}

// A lane must be a constant even before a loop is unrolled.
#define ADD_ROW(r, dot, fours, lane) UNROLLED for (int v = 0; v < VECTORS; v++) sums[r][v] = dot(sums[r][v], weights[v], fours, lane);

// add_block adds the products of one block to a tile of out.
static __attribute__((noinline)) void add_block(float *out, long stride, const input_block *in, const weight_block *w) {
	int32x4_t sums[TILE_ROWS][VECTORS];
	EACH_OF_TILE sums[r][v] = vdupq_n_s32(0);
#pragma GCC unroll 1
	for (int step = 0; step < BLOCK / 4; step++) {
		const int8_t *inputs = (const int8_t *)in->values[step];
		const int8x16_t upper = vld1q_s8(inputs);
		const int8x8_t lower = vld1_s8(inputs + 16);
		int8x16_t weights[VECTORS];
		UNROLLED for (int v = 0; v < VECTORS; v++) weights[v] = vld1q_s8((const int8_t *)w->values[step] + 16 * v);
		ADD_ROW(0, vdotq_laneq_s32, upper, 0) ADD_ROW(1, vdotq_laneq_s32, upper, 1) ADD_ROW(2, vdotq_laneq_s32, upper, 2)
		ADD_ROW(3, vdotq_laneq_s32, upper, 3) ADD_ROW(4, vdotq_lane_s32, lower, 0) ADD_ROW(5, vdotq_lane_s32, lower, 1)
	}
	EACH_OF_TILE {
		float *total = out + r * stride + v * WIDTH;
		store(total, multiply_add(vcvtq_f32_s32(sums[r][v]), load(w->scales + v * WIDTH) * in->scales[r], load(total)));
	}
}

void multiply_int8(float *out, long out_stride, const input_block *tiles, long rows,
	const weight_block *panels, const float *bias, long outputs, long blocks, int activation) {
	const long cached = (CACHED_BYTES / (blocks * sizeof *panels) + 1) * TILE_COLUMNS;
	for (long first = 0; first < outputs; first += cached) {
		const long end = smaller(first + cached, outputs);
		for (long row = 0; row < rows; row += TILE_ROWS) {
			float *strip = out + row * out_stride;
			for (long at = first; at < end; at += TILE_COLUMNS) {
				EACH_OF_TILE store(strip + r * out_stride + at + v * WIDTH, load(bias + at + v * WIDTH));
				for (long block = 0; block < blocks; block++)
					add_block(strip + at, out_stride, tiles + row / TILE_ROWS * blocks + block, panels + at / TILE_COLUMNS * blocks + block);
			}
			activate(strip + first, out_stride, end - first, activation);
		}
	}
}
