// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/compute/pack.cuh"
#include "engines/pulsar/dedisperser/detection.cuh"
#include "engines/pulsar/dedisperser/fused_fft.cuh"

namespace gr::gpudsp::dedisperse {

//! The power of a thread's samples, over both polarisations and as much of a sum as it holds.
template <int Radix, int Presum>
struct powers {
    static constexpr int run = fused_fft<Radix>::run;
    static constexpr int joined = Presum < run ? Presum : run;
    float values[Radix][run / joined] = {};

    __device__ __forceinline__ void add(int r, int i, float2 sample)
    {
        float& value = values[r][i / joined];
        value = fmaf(sample.x, sample.x, fmaf(sample.y, sample.y, value));
    }

    __device__ __forceinline__ void
    pick(const cross_powers (&all)[Radix][run / joined], product kind, int index)
    {
#pragma unroll
        for (int i = 0; i < 32 / joined; ++i) {
            values[i % Radix][i / Radix] = all[i % Radix][i / Radix].value(kind, index);
        }
    }

    /*!
     * Finishes the sums among neighbouring lanes, and stores those of samples [begin, end). At
     * each step a lane keeps half of its values and trades away the rest.
     */
    template <int Rows = Radix, int Distance = 1>
    __device__ __forceinline__ void
    store(float* sums, int thread, int begin, int end, int first_row = 0)
    {
        if constexpr (Distance * joined < Presum) {
            const bool upper = (thread & Distance) != 0;
#pragma unroll
            for (int r = 0; r < Rows / 2; ++r) {
                const float low = values[r][0];
                const float high = values[r + Rows / 2][0];
                values[r][0] = (upper ? high : low) +
                               __shfl_xor_sync(whole_warp, upper ? low : high, Distance);
            }
            store<Rows / 2, 2 * Distance>(
                sums, thread, begin, end, first_row + (upper ? Rows / 2 : 0));
        } else {
            const int first = (run * thread + 1024 * first_row) / Presum - begin / Presum;
            const auto count = static_cast<unsigned>(end - begin) / Presum;
            constexpr int widest = run / joined < 4 ? run / joined : 4;
            if (widest > 1 && (begin | end) % (Presum * widest) == 0) {
                store_rows<Rows, widest>(sums, first, count);
            } else {
                store_rows<Rows, 1>(sums, first, count);
            }
        }
    }

    template <int Rows, int Width>
    __device__ __forceinline__ void store_rows(float* sums, int first, unsigned count) const
    {
#pragma unroll
        for (int r = 0; r < Rows; ++r) {
#pragma unroll
            for (int i = 0; i < run / joined; i += Width) {
                compute::pack<float, Width> some;
#pragma unroll
                for (int k = 0; k < Width; ++k) {
                    some.elements[k] = values[r][i + k];
                }
                const int place = first + 1024 / Presum * r + i;
                if (static_cast<unsigned>(place) < count) {
                    *reinterpret_cast<decltype(some)*>(sums + place) = some;
                }
            }
        }
    }

    __device__ __forceinline__ void
    add_moments(double* moments, int thread, int begin, int end) const
    {
        float sum = 0;
        float squares = 0;
#pragma unroll
        for (int r = 0; r < Radix; ++r) {
#pragma unroll
            for (int i = 0; i < run; ++i) {
                const int sample = run * thread + 1024 * r + i;
                const float value = sample >= begin && sample < end ? values[r][i] : 0.0F;
                sum += value;
                squares = fmaf(value, value, squares);
            }
        }
        add_warp_moments(sum, squares, moments);
    }
};

} // namespace gr::gpudsp::dedisperse
