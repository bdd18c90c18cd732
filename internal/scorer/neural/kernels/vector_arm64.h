// Four floats in a register of NEON. vector_amd64.h says what each function does.
#pragma once

#include <arm_neon.h>

typedef float32x4_t vector;
enum { WIDTH = 4 };

INLINE vector load(const float *from) { return vld1q_f32(from); }
INLINE void store(float *to, vector x) { vst1q_f32(to, x); }
INLINE vector splat(float x) { return vdupq_n_f32(x); }
INLINE vector magnitude(vector x) { return vabsq_f32(x); }
INLINE vector square_root(vector x) { return vsqrtq_f32(x); }
INLINE vector multiply_add(vector a, vector b, vector sum) { return vfmaq_f32(sum, a, b); }
INLINE vector multiply_subtract(vector a, vector b, vector sum) { return vfmsq_f32(sum, a, b); }
INLINE vector into_exponent(vector x) { return vreinterpretq_f32_s32(vshlq_n_s32(vreinterpretq_s32_f32(x), 23)); }
INLINE vector at_least(vector bound, vector x) { return vmaxq_f32(bound, x); }
INLINE vector at_most(vector bound, vector x) { return vminq_f32(bound, x); }
INLINE vector sum_of_lanes(vector x) { return splat(vaddvq_f32(x)); }
INLINE vector max_of_lanes(vector x) { return splat(vmaxvq_f32(x)); }

INLINE vector keep_first(vector x, long count, float rest) {
	return vbslq_f32(vcgtq_s32(vdupq_n_s32((int)count), (int32x4_t){0, 1, 2, 3}), x, splat(rest));
}

INLINE vector load_first(const float *from, long count) {
	if (count >= WIDTH) return load(from);
	return (vector){count > 0 ? from[0] : 0, count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
}

INLINE void store_first(float *to, long count, vector x) {
	for (long i = 0; i < smaller(count, WIDTH); i++) to[i] = x[i];
}

INLINE void turn_four(vector *columns, const float *rows, long stride) {
	const float32x4x2_t even = vzipq_f32(load(rows), load(rows + 2 * stride));
	const float32x4x2_t odd = vzipq_f32(load(rows + stride), load(rows + 3 * stride));
	UNROLLED for (int i = 0; i < 2; i++)
		columns[2 * i] = vzip1q_f32(even.val[i], odd.val[i]), columns[2 * i + 1] = vzip2q_f32(even.val[i], odd.val[i]);
}
