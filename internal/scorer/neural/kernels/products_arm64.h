// The int8 product of NEON's dot-product instructions. A value stands for value * scale.
#pragma once

#include "kernels.h"

// BLOCK inputs of TILE_ROWS rows, by fours.
typedef struct {
	int8_t values[BLOCK / 4][TILE_ROWS][4];
	float scales[TILE_ROWS];
} input_block;

// BLOCK inputs of a panel.
typedef struct {
	int8_t values[BLOCK / 4][TILE_COLUMNS][4];
	float scales[TILE_COLUMNS];
} weight_block;

void pack_int8(weight_block *panels, const float *weights, long outputs, long blocks);
void quantize_rows(input_block *tiles, const float *in, long in_stride, long rows, long blocks);
void multiply_int8(float *out, long out_stride, const input_block *tiles, long rows,
	const weight_block *panels, const float *bias, long outputs, long blocks, int activation);
