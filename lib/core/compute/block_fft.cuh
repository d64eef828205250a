// SPDX-License-Identifier: GPL-3.0-or-later
// Inverse FFTs of a power of two, by Size / PerThread threads of a block, in Stockham's order.
#pragma once

#include "core/compute/register_fft.cuh"

namespace gr::gpudsp::compute {

//! A thread's part in one of its block's transforms, each of which has an exchange of its own.
struct fft_thread {
    int thread;
    float2* exchange;
};

//! `PerThread` is 8, 16 or 32. `WithinWarp` says that a transform's threads all lie in one warp.
template <int Size, int PerThread, bool WithinWarp = false>
class block_fft
{
public:
    static constexpr int threads = Size / PerThread;
    //! A point of padding after each thread's run keeps the exchange free of bank conflicts.
    static constexpr int exchange_points = Size + threads;

    /*!
     * Element j of a thread is point `thread` + `threads` j, before and after. Every thread of the
     * block must call this. It may change transforms at the first exchange, which transposes the
     * block's transforms at no cost.
     */
    template <int Done = 1>
    __device__ __forceinline__ static void
    inverse(float2 (&v)[PerThread], fft_thread before, fft_thread after)
    {
        constexpr int radix = Size / Done < PerThread ? Size / Done : PerThread;
        butterflies<Done, radix>(v, before.thread);
        if constexpr (Done * radix < Size) {
            if constexpr (Done > 1) {
                synchronise();
            }
            float2* to = before.exchange +
                         padded(before.thread / Done * Done * radix + before.thread % Done);
#pragma unroll
            for (int r = 0; r < radix; ++r) {
                to[padded(r * Done)] = v[r];
            }
            synchronise();
            const float2* from = after.exchange + padded(after.thread);
#pragma unroll
            for (int j = 0; j < PerThread; ++j) {
                v[j] = from[padded(threads * j)];
            }
            inverse<Done * radix>(v, after, after);
        }
    }

private:
    __host__ __device__ static constexpr int padded(int point) { return point + point / PerThread; }

    __device__ __forceinline__ static void synchronise()
    {
        if constexpr (WithinWarp) {
            __syncwarp();
        } else {
            __syncthreads();
        }
    }

    //! Joins transforms of `Done` points by `Radix`. Only the last step has several for a thread.
    template <int Done, int Radix>
    __device__ __forceinline__ static void butterflies(float2 (&v)[PerThread], int thread)
    {
        constexpr int dfts = PerThread / Radix;
        float2 w{};
        if constexpr (Done > 1) {
            sincospif(static_cast<float>(thread % Done) * (2.0F / (Done * Radix)), &w.y, &w.x);
        }
#pragma unroll
        for (int dft = 0; dft < dfts; ++dft) {
            float2 part[Radix];
#pragma unroll
            for (int r = 0; r < Radix; ++r) {
                part[r] = v[dft + dfts * r];
            }
            if constexpr (Done == 1) {
                inverse_dft(part);
            } else {
                const int step = dft * 32 / PerThread;
                const float2 turned = step % 8 == 0 ? w : multiply(w, root_of_32(step % 8));
                twiddled_inverse_dft(part,
                                     derived_factors<Radix>{ step < 8 ? turned : times_i(turned) });
            }
#pragma unroll
            for (int r = 0; r < Radix; ++r) {
                v[dft + dfts * r] = part[bit_reversed<Radix>(r)];
            }
        }
    }
};

} // namespace gr::gpudsp::compute
