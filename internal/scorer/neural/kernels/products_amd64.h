// The products that only x86-64 has.
#pragma once

#include "kernels.h"

enum { PAIRED_COLUMNS = 48 };

// A tile of split rows has their scales, their sums, and then 48 values of each row at a time.
static inline long paired_tile_floats(long inputs) { return 16 + (inputs + 47) / 48 * 48 * TILE_ROWS; }

void pack_paired(float *panels, float *scales, float *sums, const float *weights, long outputs, long inputs, float *scratch);
void split_rows(float *tiles, const float *in, long in_stride, long rows, long inputs);
void multiply_paired(float *out, long out_stride, const float *tiles, long rows, const float *panels,
	const float *scales, const float *sums, const float *bias, long outputs, long inputs, int activation);

// BLOCK inputs of TILE_ROWS rows. A value stands for scale * (value - 128).
typedef struct {
	uint8_t values[TILE_ROWS][BLOCK];
	float scales[16]; // one a row, and the rest of a cache line
} input_block;

// BLOCK inputs of a panel. A value stands for value * steps * the scale of its output.
typedef struct {
	int16_t sums[TILE_COLUMNS][2]; // of each half of the values, to cancel the inputs' 128
	int16_t steps[TILE_COLUMNS][2];
	int8_t values[BLOCK / 4][TILE_COLUMNS][4];
} weight_block;

void pack_int8(weight_block *panels, float *scales, const float *weights, long outputs, long blocks);
void quantize_rows(input_block *tiles, const float *in, long in_stride, long rows, long blocks);
void multiply_int8(float *out, long out_stride, const input_block *tiles, long rows,
	const weight_block *panels, const float *scales, const float *bias, long outputs, long blocks, int activation);

// The same for VNNI, where a value stands for value * scale.
typedef struct {
	float scales[TILE_COLUMNS];
	int32_t starts[TILE_COLUMNS]; // of the sums, to cancel the inputs' 128
	int8_t values[BLOCK / 4][TILE_COLUMNS][4];
} vnni_block;

void pack_vnni(vnni_block *panels, const float *weights, long outputs, long blocks);
void quantize_vnni(input_block *tiles, const float *in, long in_stride, long rows, long blocks);
void multiply_vnni(float *out, long out_stride, const input_block *tiles, long rows,
	const vnni_block *panels, const float *bias, long outputs, long blocks, int activation);
