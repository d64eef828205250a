// SPDX-License-Identifier: GPL-3.0-or-later
// Inverse FFTs of 16 to 4096 points by Size / 16 threads of a block, in Stockham's order.
#pragma once

#include "compute/register_fft.cuh"

namespace gr::gpudsp::compute {

template <int Size>
struct block_fft {
    static constexpr int per_thread = 16;
    static constexpr int threads = Size / per_thread;
    //! A point of padding after every 16 keeps the exchange free of bank conflicts.
    static constexpr int exchange_points = Size + Size / 16;

    /*!
     * Element j of a thread is point `thread` + `threads` j, before and after. Every thread of the
     * block must call this, each transform with an exchange of its own.
     */
    template <int Done = 1>
    __device__ __forceinline__ static void
    inverse(float2 (&v)[per_thread], int thread, float2* exchange)
    {
        constexpr int radix = Size / Done < per_thread ? Size / Done : per_thread;
        constexpr int dfts = per_thread / radix;
        float2 w{};
        if constexpr (Done > 1) {
            sincospif(static_cast<float>(thread % Done) * (2.0F / (Done * radix)), &w.y, &w.x);
        }
#pragma unroll
        for (int dft = 0; dft < dfts; ++dft) {
            float2 part[radix];
#pragma unroll
            for (int r = 0; r < radix; ++r) {
                part[r] = v[dft + dfts * r];
            }
            if constexpr (Done == 1) {
                inverse_dft(part);
            } else {
                const float2 turned = dft % 4 == 0 ? w : multiply(w, root_of_32(dft % 4 * 2));
                twiddled_inverse_dft(part,
                                     derived_factors<radix>{ dft < 4 ? turned : times_i(turned) });
            }
#pragma unroll
            for (int r = 0; r < radix; ++r) {
                v[dft + dfts * r] = part[bit_reversed<radix>(r)];
            }
        }
        if constexpr (Done * radix < Size) {
            if constexpr (Done > 1) {
                synchronise();
            }
            float2* to = exchange + padded(thread / Done * Done * radix + thread % Done);
#pragma unroll
            for (int r = 0; r < radix; ++r) {
                to[padded(r * Done)] = v[r];
            }
            synchronise();
            const float2* from = exchange + padded(thread);
#pragma unroll
            for (int j = 0; j < per_thread; ++j) {
                v[j] = from[padded(threads * j)];
            }
            inverse<Done * radix>(v, thread, exchange);
        }
    }

private:
    __host__ __device__ static constexpr int padded(int point) { return point + point / 16; }

    __device__ __forceinline__ static void synchronise()
    {
        if constexpr (threads <= 32) {
            __syncwarp();
        } else {
            __syncthreads();
        }
    }
};

} // namespace gr::gpudsp::compute
