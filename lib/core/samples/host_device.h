// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Marks per-sample maths that the CPU and GPU paths share.
#ifdef __CUDACC__
#define GPUDSP_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define GPUDSP_HOST_DEVICE inline
#endif

// A GPU keeps an array in registers only if its loops are unrolled. GPUDSP_EACH is for a loop whose
// turns are independent, which the CPU then vectorises.
#define GPUDSP_PRAGMA(text) _Pragma(#text)
#if defined(__CUDA_ARCH__)
#define GPUDSP_UNROLL(times) GPUDSP_PRAGMA(unroll times)
#define GPUDSP_EACH GPUDSP_PRAGMA(unroll)
#elif defined(__CUDACC__)
#define GPUDSP_UNROLL(times)
#define GPUDSP_EACH
#else
#define GPUDSP_UNROLL(times)
#define GPUDSP_EACH GPUDSP_PRAGMA(omp simd)
#endif
