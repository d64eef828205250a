// SPDX-License-Identifier: GPL-3.0-or-later
// Products of matrices of halves, which the lanes of a warp hold between them as PTX's `mma` says.
// A word holds two halves.
#pragma once

#include <cuda_runtime.h>

namespace gr::gpudsp::compute {

//! a (16 x 16) times b (16 x 8), plus `sum`, in half precision.
__device__ __forceinline__ uint2 multiply_add(const uint4& a, uint2 b, uint2 sum)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, "
        "{%0,%1};"
#else
    asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%6}, {%0,%1};"
        "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%4,%5}, {%7}, {%0,%1};"
#endif
        : "+r"(sum.x), "+r"(sum.y)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
    return sum;
}

//! The same, summed in single precision.
__device__ __forceinline__ float4 multiply_add(const uint4& a, uint2 b, float4 sum)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
#else
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, "
        "{%0,%1,%2,%3};"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, "
        "{%0,%1,%2,%3};"
#endif
        : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
    return sum;
}

//! Four matrices of 8 x 8, transposed. Each lane gives the address of a row in shared memory.
__device__ __forceinline__ uint4 load_transposed(unsigned row)
{
    uint4 words;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                 : "r"(row)
                 : "memory");
    return words;
}

//! Stores four matrices of 8 x 8. row(n) is the address of the nth of their rows in shared memory.
template <typename Row>
__device__ __forceinline__ void store_matrices(const uint4& words, const Row& row)
{
    const unsigned lane = threadIdx.x % 32;
#if __CUDA_ARCH__ >= 900
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(row(lane)),
                 "r"(words.x),
                 "r"(words.y),
                 "r"(words.z),
                 "r"(words.w)
                 : "memory");
#else
    const unsigned each[] = { words.x, words.y, words.z, words.w };
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
        asm volatile("st.shared.b32 [%0], %1;" ::"r"(row(8 * i + lane / 4) + lane % 4 * 4),
                     "r"(each[i])
                     : "memory");
    }
#endif
}

} // namespace gr::gpudsp::compute
