// Package kernels holds the arithmetic of a transformer's layers, in C, for x86-64 CPUs with AVX2 and FMA, and
// for Arm's with the dot-product instructions. Where there is AVX-512 they use that, and offer two further ways to
// multiply.
//
// A row's result depends only on that row, and is summed in a fixed order. So it has the same bits in any batch.
package kernels
