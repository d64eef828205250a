// SPDX-License-Identifier: GPL-3.0-or-later
// Device code that the fused kernel and the separate ones share.
#pragma once

#include "core/compute/arithmetic.h"
#include "engines/pulsar/dedisperser/chirp.h"
#include "engines/pulsar/dedisperser/gpu_kernels.h"

namespace gr::gpudsp::dedisperse {

constexpr unsigned whole_warp = ~0U;

__device__ __forceinline__ chirp chirp_of(const tile& part, int trial, int channel)
{
    return { part.dms[part.first_trial + trial],
             part.centres_mhz[part.in_band(channel)],
             part.bin_mhz };
}

__device__ __forceinline__ float radians(float turns)
{
    return turns * static_cast<float>(2 * compute::pi);
}

//! The fast sine is good to 4e-7 for angles within pi.
__device__ __forceinline__ float2 from_polar(float magnitude, float angle)
{
    return { magnitude * __cosf(angle), magnitude * __sinf(angle) };
}

template <typename Value>
__device__ __forceinline__ Value warp_sum(Value value)
{
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(whole_warp, value, distance);
    }
    return value;
}

//! Adds the totals of a whole warp to moments[0] and moments[1].
__device__ __forceinline__ void add_warp_moments(float sum, float squares, double* moments)
{
    sum = warp_sum(sum);
    squares = warp_sum(squares);
    // Floats of like size add exactly in a double, so the order of arrival does not show.
    if (threadIdx.x % 32 == 0) {
        atomicAdd(moments, static_cast<double>(sum));
        atomicAdd(moments + 1, static_cast<double>(squares));
    }
}

} // namespace gr::gpudsp::dedisperse
