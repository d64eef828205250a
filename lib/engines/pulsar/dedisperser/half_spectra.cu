// SPDX-License-Identifier: GPL-3.0-or-later
// Rounds spectra to half precision, and finds those whose dynamic range is too great for it.
#include "core/compute/cuda_queue.h"
#include "core/compute/register_fft.cuh"
#include "engines/pulsar/dedisperser/detection.cuh"

#include <cuda_fp16.h>

namespace gr::gpudsp::dedisperse {
namespace {

using half_fft::threads;
using half_fft::warps;
//! A thread has so many neighbouring bins. Their DFT splits the frame into as many times.
constexpr int run = half_fft::points / threads;
//! Rounding spreads a part of the mean power over all times and frequencies. So the mean may be at
//! most this many times the power of the quietest time, and of the median frequency.
constexpr float greatest_range = 4;

__device__ __forceinline__ float power_of(float2 a) { return fmaf(a.x, a.x, a.y * a.y); }

//! A block has one transform of one channel. Its bins are stored by their residue modulo 8.
__global__ __launch_bounds__(threads, 2) void round_spectra(tile part)
{
    __shared__ uint4 rounded[half_fft::packs];
    __shared__ float totals[warps];
    __shared__ float by_time[warps][run];
    const auto thread = static_cast<int>(threadIdx.x);
    const auto transform = static_cast<int>(blockIdx.x % part.transforms());
    const auto channel = static_cast<int>(blockIdx.x / part.transforms());

    float2 v[run];
    float own = 0;
#pragma unroll
    for (int residue = 0; residue < run / 2; ++residue) {
        const float4 two =
            reinterpret_cast<const float4*>(part.bin_of(channel, transform, residue))[thread];
        v[residue] = { two.x, two.y };
        v[residue + run / 2] = { two.z, two.w };
        own += power_of(v[residue]) + power_of(v[residue + run / 2]);
    }
    const float of_warp = warp_sum(own);
    if (thread % 32 == 0) {
        totals[thread / 32] = of_warp;
    }
    __syncthreads();
    const float total = warp_sum(thread % 32 < warps ? totals[thread % 32] : 0.0F);

    // With an rms of about 1, no sum in the transform can pass 4096.
    int exponent = 0;
    frexpf(sqrtf(total / half_fft::points), &exponent);
    const float scale = ldexpf(1, -exponent);
    __half* halves = reinterpret_cast<__half*>(rounded) + half_fft::place_of(run * thread);
#pragma unroll
    for (int i = 0; i < run; ++i) {
        halves[half_fft::place_of(i)] = __float2half(v[i].x * scale);
        halves[half_fft::place_of(i) + 256] = __float2half(v[i].y * scale);
    }

    compute::inverse_dft(v);
#pragma unroll
    for (int i = 0; i < run; ++i) {
        const float power = warp_sum(power_of(v[i]));
        if (thread % 32 == i) {
            by_time[thread / 32][i] = power;
        }
    }
    const int loud_enough = __syncthreads_count(own * (threads * greatest_range) >= total);
    uint4* out = part.halves + std::size_t{ blockIdx.x } * half_fft::packs;
#pragma unroll
    for (int i = thread; i < half_fft::packs; i += threads) {
        out[i] = rounded[i];
    }
    if (thread < 32) {
        float at_time = 0;
        for (int warp = 0; warp < warps; ++warp) {
            at_time += by_time[warp][thread % run];
        }
        const bool is_even = __all_sync(whole_warp, at_time * greatest_range >= total) != 0 &&
                             2 * loud_enough >= threads;
        const bool is_in_range = total == 0 || (total > 1e-25F && total < 1e30F);
        if (thread == 0) {
            part.units[blockIdx.x] = is_even && is_in_range ? ldexpf(1, exponent) : 0.0F;
        }
    }
}

} // namespace

void launch_rounding(const tile& part, cudaStream_t stream)
{
    round_spectra<<<part.all_channels * part.transforms(), threads, 0, stream>>>(part);
    compute::check_launch("rounding spectra");
}

} // namespace gr::gpudsp::dedisperse
