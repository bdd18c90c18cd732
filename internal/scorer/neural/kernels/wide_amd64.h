// What the kernels for AVX-512 share.
#pragma once

#include "elementwise.h"
#include "products_amd64.h"

#define WIDE __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))

// spread fills a register with four bytes. A compiler would take vbroadcastss, which on Zen 4 also occupies an adder.
INLINE WIDE __m512 spread(const void *from) {
	__m512 all;
	__asm__("vpbroadcastd %1, %0" : "=v"(all) : "m"(*(const char(*)[4])from));
	return all;
}

// lanes_below is a mask of the first `count` lanes, which may be none or all.
INLINE WIDE __mmask16 lanes_below(long count) { return count >= 16 ? 0xffff : count > 0 ? (1 << count) - 1 : 0; }

// multiply_wide is multiply_tile for one to four panels, which lie b_apart floats apart. It gives the same bits.
void multiply_wide(float *out, long out_stride, const float *start, long start_stride, const float *a, long a_stride,
	const float *b, long b_apart, long panels, long depth, const char *ahead);

// activate_wide gives the bits of activate.
void activate_wide(float *tile, long stride, long width, int activation);
