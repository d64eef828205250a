// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engines/pulsar/dedisperser/detection.cuh"
#include "engines/pulsar/dedisperser/fused_fft.cuh"

namespace gr::gpudsp::dedisperse {

/*!
 * One comb of one channel's H(f), in the order in which fused_fft's threads want it. It lies in
 * shared memory, or in the registers of a block that has only one group of threads.
 *
 * With PhasesOnly it takes half the room, and the sines are taken at each use. It is then no comb.
 */
template <int Radix, bool InRegisters, bool PhasesOnly>
class fused_filter
{
    using fft = fused_fft<Radix>;
    //! For the two bins of a first butterfly.
    using entry = std::conditional_t<PhasesOnly, float2, float4>;

public:
    static constexpr int points =
        InRegisters ? 0 : fft::points / 2 * sizeof(entry) / sizeof(float2);

    //! The whole block calls this, and synchronises before any use.
    __device__ __forceinline__
    fused_filter(float2* memory, const chirp& phase, const float* taper, int comb, int combs)
        : d_shared(reinterpret_cast<entry*>(memory)), d_taper(taper)
    {
        const int half = fft::points / 2 * combs;
        const auto entry_at = [&](int i) -> entry {
            const int bin = bin_of(i % fft::threads, i / fft::threads) * combs + comb;
            const float upper = radians(phase.turns(bin));
            const float lower = radians(phase.turns(bin - half));
            if constexpr (PhasesOnly) {
                return { upper, lower };
            } else {
                const float2 a = from_polar(taper[bin + half], upper);
                const float2 b = from_polar(taper[bin], lower);
                return { a.x, a.y, b.x, b.y };
            }
        };
        if constexpr (InRegisters) {
#pragma unroll
            for (int j = 0; j < 16; ++j) {
                d_own[j] = entry_at(j * fft::threads + threadIdx.x);
            }
        } else {
#pragma unroll 4
            for (int i = threadIdx.x; i < fft::points / 2; i += blockDim.x) {
                d_shared[i] = entry_at(i);
            }
        }
    }

    //! Filters a thread's bins, and does the first butterflies.
    __device__ __forceinline__ void apply(int thread, float2 (&v)[32]) const
    {
#pragma unroll
        for (int j = 0; j < 16; ++j) {
            entry pair = InRegisters ? d_own[j] : d_shared[j * fft::threads + thread];
            float2 upper;
            float2 lower;
            if constexpr (PhasesOnly) {
                asm volatile("" : "+f"(pair.x), "+f"(pair.y)); // or the sines would be kept
                // In a float the taper is 1 but for the outer eighth at each edge.
                const float* taper = d_taper + bin_of(thread, j);
                upper = from_polar(j >= 12 ? __ldg(taper + fft::points / 2) : 1.0F, pair.x);
                lower = from_polar(j < 4 ? __ldg(taper) : 1.0F, pair.y);
            } else {
                upper = { pair.x, pair.y };
                lower = { pair.z, pair.w };
            }
            v[j] = compute::multiply(v[j], upper);
            compute::butterfly(v[j], v[j + 16], lower);
        }
    }

private:
    __device__ static int bin_of(int thread, int j)
    {
        return thread / 32 + Radix * (thread % 32 + 32 * j);
    }

    entry d_own[16];
    entry* d_shared;
    const float* d_taper;
};

} // namespace gr::gpudsp::dedisperse
