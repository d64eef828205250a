// SPDX-License-Identifier: GPL-3.0-or-later
// Chirp, inverse FFT, detection and decimation of two polarisations, in half precision.
// A block has one trial and channel, and takes the frames in turn.
#include "core/compute/cuda_queue.h"
#include "core/compute/pack.cuh"
#include "core/compute/split_barrier.cuh"
#include "core/compute/tensor_cores.cuh"
#include "engines/pulsar/dedisperser/detection.cuh"

#include <cuda_fp16.h>

namespace gr::gpudsp::dedisperse {
namespace {

using half_fft::fragment;
using half_fft::threads;
using barrier = compute::split_barrier<threads>;

constexpr unsigned transform_bytes = half_fft::packs * sizeof(uint4);
constexpr std::size_t shared_bytes = 2 * transform_bytes + 2 * sizeof(barrier::state);

//! Two complex numbers.
struct pair {
    __half2 re;
    __half2 im;
};

__device__ __forceinline__ __half2 halves(unsigned word)
{
    return reinterpret_cast<const __half2&>(word);
}

__device__ __forceinline__ unsigned word(__half2 both)
{
    return reinterpret_cast<const unsigned&>(both);
}

__device__ __forceinline__ pair pair_at(const fragment& all, int i)
{
    const auto pick = [i](const uint4& a) {
        return i == 0 ? a.x : i == 1 ? a.y : i == 2 ? a.z : a.w;
    };
    return { halves(pick(all.re)), halves(pick(all.im)) };
}

__device__ __forceinline__ pair times(pair a, pair b)
{
    return { __hfma2(a.re, b.re, __hmul2(__hneg2(a.im), b.im)),
             __hfma2(a.re, b.im, __hmul2(a.im, b.re)) };
}

//! a + w b
__device__ __forceinline__ pair plus_times(pair a, pair w, pair b)
{
    return { __hfma2(w.re, b.re, __hfma2(__hneg2(w.im), b.im, a.re)),
             __hfma2(w.re, b.im, __hfma2(w.im, b.re, a.im)) };
}

//! A complex matrix of 16 x 8, or the lane's part of it.
template <typename Part>
struct columns {
    Part re;
    Part im;
};

//! Of inputs k and 15 - k: their sum for the cosines, and i times their difference for the sines.
__device__ __forceinline__ columns<uint2> folded(pair a, pair b)
{
    return { { word(a.re + b.re), word(b.im - a.im) }, { word(a.im + b.im), word(a.re - b.re) } };
}

//! The same of a and w b. Their difference is 2 a less their sum.
__device__ __forceinline__ columns<uint2> folded(pair a, pair w, pair b)
{
    const pair sum = plus_times(a, w, b);
    return { { word(sum.re), word(__hfma2(__float2half2_rn(-2), a.im, sum.im)) },
             { word(sum.im), word(__hfma2(__float2half2_rn(2), a.re, __hneg2(sum.re))) } };
}

template <typename Sum>
__device__ __forceinline__ columns<Sum> dft(const uint4& factors, const columns<uint2>& inputs)
{
    return { compute::multiply_add(factors, inputs.re, Sum{}),
             compute::multiply_add(factors, inputs.im, Sum{}) };
}

//! Where in a transform's exchange the 8 samples lie that warp `from` has for warp `to`.
__device__ __forceinline__ unsigned exchange_row(unsigned from, unsigned to, unsigned imaginary)
{
    return ((to * 2 + imaginary) * 64 + (from ^ to % 8)) * sizeof(uint4);
}

//! From those to the samples of parity `p` in the `side`th half of the rows of t1.
__device__ __forceinline__ unsigned exchange_offset(int side, int p)
{
    return (2 * side + p) * half_fft::warps * sizeof(uint4);
}

//! The steps that a warp takes alone.
class first_steps
{
public:
    __device__ first_steps(const half_fft::factors& table, const chirp& phase)
        : d_first{ table.first[0][threadIdx.x % 32], table.first[1][threadIdx.x % 32] },
          d_twiddles{ table.twiddles[0][threadIdx.x], table.twiddles[1][threadIdx.x] }
    {
        const auto angle = [&](int top, int element) {
            const int bin = half_fft::bin_of(threadIdx.x / 32, top, threadIdx.x % 32, element);
            return radians(phase.turns(bin - half_fft::points / 2));
        };
        float2 taper[8];
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            taper[i] = __ldg(&table.taper[i][threadIdx.x]);
        }
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            const float2 a = from_polar(taper[i].x, angle(i / 4, i % 4 * 2));
            const float2 b = from_polar(taper[i].y, angle(i / 4, i % 4 * 2 + 1));
            d_filter[i / 4][i % 4] = { __floats2half2_rn(a.x, b.x), __floats2half2_rn(a.y, b.y) };
        }
    }

    //! The chirp, and the butterflies that give each parity.
    __device__ __forceinline__ void filter(const fragment (&bins)[2], pair (&out)[2][4]) const
    {
        const __half2 two = __float2half2_rn(2);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const pair a = times(pair_at(bins[0], i), d_filter[0][i]);
            const pair sum = plus_times(a, d_filter[1][i], pair_at(bins[1], i));
            out[0][i] = sum;
            out[1][i] = { __hfma2(two, a.re, __hneg2(sum.re)),
                          __hfma2(two, a.im, __hneg2(sum.im)) };
        }
    }

    //! Both products for one parity. Each side has half of the rows of t1.
    __device__ __forceinline__ void transform(int p, const pair (&in)[4], uint4 (&sides)[2]) const
    {
        const auto low = dft<uint2>(d_first[p], folded(in[0], in[1]));
        const auto high = dft<uint2>(d_first[p], folded(in[2], in[3]));
#pragma unroll
        for (int side = 0; side < 2; ++side) {
            const auto of_side = [side](const columns<uint2>& both) -> pair {
                return { halves(side == 0 ? both.re.x : both.re.y),
                         halves(side == 0 ? both.im.x : both.im.y) };
            };
            const auto made = dft<uint2>(d_first[0],
                                         folded(times(of_side(low), pair_at(d_twiddles[p], side)),
                                                pair_at(d_twiddles[p], 2 + side),
                                                of_side(high)));
            sides[side] = { made.re.x, made.re.y, made.im.x, made.im.y };
        }
    }

private:
    uint4 d_first[2];
    fragment d_twiddles[2];
    pair d_filter[2][4];
};

//! The sums over a thread's samples, which are 8 in a run in each of two rows of u.
template <int Presum, int Products>
class sums
{
public:
    static constexpr int joined = Presum < 8 ? Presum : 8;
    //! That are stored at once.
    static constexpr int width = Presum == 1 ? 4 : 8 / joined;

    //! The samples of one parity and side.
    __device__ __forceinline__ void
    add(int side, int p, const columns<float4>& x, const columns<float4>& y)
    {
        const int first = 4 * side + p;
        add_one(0, first, { x.re.x, x.im.x, y.re.x, y.im.x });
        add_one(0, first + 2, { x.re.y, x.im.y, y.re.y, y.im.y });
        add_one(1, first, { x.re.z, x.im.z, y.re.z, y.im.z });
        add_one(1, first + 2, { x.re.w, x.im.w, y.re.w, y.im.w });
    }

    //! Calls put(index, sample, values) for each product, from sum number `from` of the runs.
    template <typename Put>
    __device__ __forceinline__ void
    finish(int from, product kind, float2 units, float2 gains, const Put& put) const
    {
        const int lane = threadIdx.x % 32;
        const int first = lane % 4 * 8 + 32 * half_fft::time_of(threadIdx.x / 32) + lane / 4 * 512;
#pragma unroll
        for (int index = 0; index < Products; ++index) {
            compute::pack<float, width> rows[2];
#pragma unroll
            for (int i = 0; i < 2 * width; ++i) {
                const cross_powers& own = d_sums[i / width][from + i % width];
                const float both = units.x * units.y;
                const cross_powers scaled = { own.xx * (units.x * units.x),
                                              own.yy * (units.y * units.y),
                                              own.re * both,
                                              own.im * both };
                rows[i / width].elements[i % width] =
                    scaled.value(Products == 1 ? product::intensity : kind, index) *
                    (i < width ? gains.x : gains.y);
            }
            if constexpr (Presum == 16) {
                const bool lower = lane % 2 != 0;
                const float a = rows[0].elements[0];
                const float b = rows[1].elements[0];
                rows[0].elements[0] =
                    (lower ? b : a) + __shfl_xor_sync(whole_warp, lower ? a : b, 1);
                put(index, first + (lower ? 4096 - 8 : 0), rows[0]);
            } else {
                put(index, first + from * joined, rows[0]);
                put(index, first + from * joined + 4096, rows[1]);
            }
        }
    }

private:
    __device__ __forceinline__ void add_one(int row, int sample, const voltage_pair& v)
    {
        d_sums[row][sample / joined].add(v);
    }

    cross_powers d_sums[2][8 / joined] = {};
};

//! The compiler would put off a plain load until its value is wanted.
__device__ __forceinline__ uint4 load_now(const uint4* address)
{
    uint4 value;
    asm volatile("ld.relaxed.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
                 : "l"(address)
                 : "memory");
    return value;
}

template <int Presum, int Products>
__global__ __launch_bounds__(threads, 1) void fused_halves(tile part, int frames_per_block)
{
    extern __shared__ uint4 shared[];
    const auto exchange = static_cast<unsigned>(__cvta_generic_to_shared(shared));
    auto* states = reinterpret_cast<barrier::state*>(shared + 2 * half_fft::packs);
    const barrier vacant(states, 0);
    const barrier filled(states + 1, 0);

    const auto trial = static_cast<int>(blockIdx.x % part.trials);
    const auto channel = static_cast<int>(blockIdx.x / part.trials);
    const unsigned warp = threadIdx.x / 32;
    const unsigned lane = threadIdx.x % 32;
    const piece& work = part.work;
    const int first_frame = static_cast<int>(blockIdx.y) * frames_per_block;
    const int frames = min(frames_per_block, work.frames - first_frame);

    const std::size_t earlier = std::size_t{ 1 } * channel * work.frames + first_frame;
    const auto* units = reinterpret_cast<const float2*>(part.units) + earlier;
    const uint4* source = part.halves + 2 * earlier * half_fft::packs + warp * 128 + lane;
    fragment bins[2];
    const auto load = [&] {
        bins[0] = { load_now(source), load_now(source + 32) };
        bins[1] = { load_now(source + 64), load_now(source + 96) };
    };
    load();

    const first_steps steps(*part.half_factors, chirp_of(part, trial, channel));
    const uint4 last = part.half_factors->last[threadIdx.x];
    const float2 gains = part.half_factors->gains[threadIdx.x];
    const int begin = part.dropped + work.begin;
    const auto count = static_cast<unsigned>(work.end - work.begin) / Presum;
    float* series[Products];
#pragma unroll
    for (int index = 0; index < Products; ++index) {
        series[index] = work.sums + part.series(trial, index, channel) * work.pitch +
                        static_cast<std::size_t>(first_frame) * count;
    }
    __syncthreads();
    vacant.arrive();

#pragma unroll 1
    for (int frame = 0; frame < frames; ++frame) {
#pragma unroll
        for (int polarisation = 0; polarisation < 2; ++polarisation) {
            pair filtered[2][4];
            steps.filter(bins, filtered);
            // After the last transform any bins will do.
            source += polarisation == 0 || frame + 1 < frames ? half_fft::packs : 0;
            load();
#pragma unroll
            for (int p = 0; p < 2; ++p) {
                uint4 sides[2];
                steps.transform(p, filtered[p], sides);
                if (polarisation == 0 && p == 0) {
                    vacant.wait(frame);
                }
#pragma unroll
                for (int side = 0; side < 2; ++side) {
                    compute::store_matrices(sides[side], [&](unsigned row) {
                        return exchange + exchange_row(warp, row % 16, row / 16) +
                               polarisation * transform_bytes + exchange_offset(side, p);
                    });
                }
            }
        }
        filled.arrive();
        const float2 unit = __ldg(units + frame);
        filled.wait(frame);

        using totals = sums<Presum, Products>;
        const auto put = [&](int index, int sample, const auto& some) {
            const auto place = static_cast<unsigned>(sample / Presum - begin / Presum);
            float* to = series[index] + (frame * count + place);
            if (totals::width > 1 && (begin / Presum | count) % totals::width != 0) {
#pragma unroll
                for (int i = 0; i < totals::width; ++i) {
                    if (place + i < count) {
                        series[index][frame * count + place + i] = some.elements[i];
                    }
                }
            } else if (place < count) {
                *reinterpret_cast<compute::pack<float, totals::width>*>(to) = some;
            }
        };
        totals total;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const unsigned row = exchange +
                                 exchange_row(half_fft::mirrored(lane % 16), warp, lane / 16) +
                                 exchange_offset(i / 2, i % 2);
            const uint4 x = compute::load_transposed(row);
            const uint4 y = compute::load_transposed(row + transform_bytes);
            if (i == 3) {
                vacant.arrive();
            }
            const auto finish = [&](const uint4& rows) {
                return dft<float4>(
                    last,
                    folded({ halves(rows.x), halves(rows.z) }, { halves(rows.y), halves(rows.w) }));
            };
            total.add(i / 2, i % 2, finish(x), finish(y));
            if (i == 3 || (Presum == 1 && i == 1)) {
                total.finish(Presum == 1 ? i / 2 * 4 : 0, part.layout.kind, unit, gains, put);
            }
        }
    }
}

template <int Products>
auto kernel_for(int presum)
{
    return presum == 16  ? fused_halves<16, Products>
           : presum == 4 ? fused_halves<4, Products>
           : presum == 2 ? fused_halves<2, Products>
                         : fused_halves<1, Products>;
}

} // namespace

void launch_fused_halves(const tile& part, int gpu, cudaStream_t stream)
{
    const int blocks = part.trials * part.all_channels;
    const int frames_per_block = frames_for_each_block(part.work.frames, 1, 1.5, blocks, gpu);
    const auto kernel =
        part.layout.floats == 1 ? kernel_for<1>(part.presum) : kernel_for<4>(part.presum);
    compute::allow_shared_memory(kernel, shared_bytes);
    const dim3 grid(blocks, compute::divide_up(part.work.frames, frames_per_block));
    kernel<<<grid, threads, shared_bytes, stream>>>(part, frames_per_block);
    compute::check_launch("dedispersing in half precision");
}

} // namespace gr::gpudsp::dedisperse
