// SPDX-License-Identifier: GPL-3.0-or-later
// A whole correlation in one block's shared memory. In separate steps, the GPU's memory is the
// limit.
//
// A line of 16 k points is transformed in place, by DFTs of k points and then of 16, and back by
// the same steps in reverse order. Both ways have one sign, so the result comes out end over end.
#include "core/compute/cuda_queue.h"
#include "core/compute/register_fft.cuh"
#include "core/compute/teams.cuh"
#include "engines/sar/offset_tracker/correlator.h"

namespace gr::gpudsp::sar {
namespace {

constexpr int threads = 768;
constexpr int radix = 16;
constexpr int most_parts = 10;
//! Bytes of shared memory, which its sums take.
constexpr std::size_t for_team = 1024;

//! The roots of unity of a line's length.
struct roots {
    const float2* of_length;
    int parts;
};

//! Some lines of the tile. Lanes take neighbouring ones, and an odd pitch keeps rows off one bank.
struct lines {
    float2* first;
    int count;
    int apart;
    int stride; //!< from point to point

    //! Calls use(line, i) for each line and each i under `tasks`, and waits for the block.
    template <typename Use>
    __device__ __forceinline__ void share_out(int tasks, const Use& use) const
    {
        for (unsigned task = threadIdx.x; task < count * tasks; task += threads) {
            use(first + task % count * apart, static_cast<int>(task / count));
        }
        __syncthreads();
    }
};

//! Of any small size. Inputs j and Size - j have conjugate factors, and so have such outputs.
template <int Size>
__device__ __forceinline__ void short_dft(float2 (&v)[Size], const float2 (&factors)[Size])
{
    constexpr int pairs = (Size - 1) / 2;
    float2 in[Size];
#pragma unroll
    for (int j = 0; j < Size; ++j) {
        in[j] = v[j];
    }
#pragma unroll
    for (int j = 1; j <= pairs; ++j) {
        compute::butterfly(in[j], in[Size - j]);
    }
#pragma unroll
    for (int k = 0; k <= Size / 2; ++k) {
        float2 even = in[0];
        float2 odd{};
#pragma unroll
        for (int j = 1; j <= Size / 2; ++j) {
            const float2 w = factors[j * k % Size];
            even = { fmaf(w.x, in[j].x, even.x), fmaf(w.x, in[j].y, even.y) };
            if (j <= pairs && k > 0 && k <= pairs) {
                odd = { fmaf(-w.y, in[Size - j].y, odd.x), fmaf(w.y, in[Size - j].x, odd.y) };
            }
        }
        v[(Size - k) % Size] = { even.x - odd.x, even.y - odd.y };
        v[k] = { even.x + odd.x, even.y + odd.y };
    }
}

//! The DFTs of points 16 apart, with the twiddles after them or, on the way back, before.
template <int Parts = 1>
__device__ __forceinline__ void join_parts(const lines& some, const roots& turns, bool is_back)
{
    if (turns.parts != Parts) {
        if constexpr (Parts < most_parts) {
            join_parts<Parts + 1>(some, turns, is_back);
        }
        return;
    }
    float2 factors[Parts];
#pragma unroll
    for (int j = 0; j <= Parts / 2; ++j) {
        factors[j] = turns.of_length[radix * j];
        factors[(Parts - j) % Parts] = { factors[j].x, -factors[j].y };
    }
    some.share_out(radix, [&](float2* line, int point) {
        float2 v[Parts];
        const auto twiddle = [&] {
#pragma unroll
            for (int j = 1; j < Parts; ++j) {
                v[j] = compute::multiply(v[j], turns.of_length[point * j]);
            }
        };
#pragma unroll
        for (int j = 0; j < Parts; ++j) {
            v[j] = line[(point + radix * j) * some.stride];
        }
        if (is_back) {
            twiddle();
        }
        short_dft(v, factors);
        if (!is_back) {
            twiddle();
        }
#pragma unroll
        for (int j = 0; j < Parts; ++j) {
            line[(point + radix * j) * some.stride] = v[j];
        }
    });
}

//! The DFTs of 16 neighbouring points. In the middle of the way, the square and the same again.
__device__ __forceinline__ void transform_parts(const lines& some, int parts, bool is_middle)
{
    some.share_out(parts, [&](float2* line, int part) {
        float2* points = line + radix * part * some.stride;
        float2 v[radix];
#pragma unroll
        for (int i = 0; i < radix; ++i) {
            v[i] = points[i * some.stride];
        }
        compute::inverse_dft(v);
        if (is_middle) {
            float2 squares[radix];
#pragma unroll
            for (int i = 0; i < radix; ++i) {
                squares[i] = compute::square(v[compute::bit_reversed<radix>(i)]);
            }
            compute::inverse_dft(squares);
#pragma unroll
            for (int i = 0; i < radix; ++i) {
                v[i] = squares[i];
            }
        }
#pragma unroll
        for (int i = 0; i < radix; ++i) {
            points[i * some.stride] = v[compute::bit_reversed<radix>(i)];
        }
    });
}

__device__ roots fill_roots(float2* memory, int length)
{
    for (int i = threadIdx.x; i < length; i += threads) {
        sincospif(
            2.0F * static_cast<float>(i) / static_cast<float>(length), &memory[i].y, &memory[i].x);
    }
    return { memory, length / radix };
}

std::size_t shared_bytes(const correlation& sizes)
{
    const extent padded = sizes.padded;
    return sizeof(moments) * sizes.lags().rows * sizes.area.cols +
           sizeof(float2) * (padded.rows * (padded.cols + 1) + padded.rows + padded.cols);
}

__global__ __launch_bounds__(threads, 1) void correlate(pack_step step)
{
    extern __shared__ moments sums[];
    const extent padded = step.padded;
    const extent lags = step.lags();
    const int pitch = padded.cols + 1;
    auto* tile = reinterpret_cast<float2*>(sums + lags.rows * step.area.cols);
    const roots down = fill_roots(tile + padded.rows * pitch, padded.rows);
    const roots along = fill_roots(tile + padded.rows * pitch + padded.rows, padded.cols);
    compute::team_of<threads> team;
    step.pack(team, blockIdx.x, reinterpret_cast<pixel*>(tile), pitch, sums);

    const lines columns{ tile, padded.cols, 1, pitch };
    // One loop, so that there is one copy of the code.
#pragma unroll 1
    for (int pass = 0; pass < 4; ++pass) {
        const bool is_down = pass == 1 || pass == 2;
        const lines wanted_rows{
            tile + (padded.rows + 1 - step.area.rows) * pitch, lags.rows, pitch, 1
        };
        const lines some = is_down     ? columns
                           : pass == 0 ? lines{ tile, step.area.rows, pitch, 1 }
                                       : wanted_rows;
        const roots turns = is_down ? down : along;
        if (pass >= 2) {
            transform_parts(some, turns.parts, pass == 2);
        }
        join_parts(some, turns, pass >= 2);
        if (pass == 0) {
            transform_parts(some, turns.parts, false);
        }
    }
    each_place(team, lags, [&](int row, int col) {
        const int place = (padded.rows + 1 - step.window.rows - row) * pitch + padded.cols + 1 -
                          step.window.cols - col;
        step.unscaled(blockIdx.x, row, col) = tile[place].y;
    });
}

} // namespace

std::optional<extent> fused_padding(extent window, extent area, int gpu)
{
    const extent padded{ compute::round_up(area.rows, radix), compute::round_up(area.cols, radix) };
    const bool fits = std::max(padded.rows, padded.cols) <= radix * most_parts &&
                      shared_bytes({ window, area, padded }) + for_team <=
                          static_cast<std::size_t>(compute::shared_memory_limit(gpu));
    return fits ? std::optional(padded) : std::nullopt;
}

void correlate_fused(compute::queue& on, int count, const pack_step& step)
{
    // Always the same, since trackers on other threads launch it too.
    compute::allow_shared_memory(correlate,
                                 compute::shared_memory_limit(on.device().gpu) - for_team);
    correlate<<<count, threads, shared_bytes(step), compute::stream_of(on)>>>(step);
    compute::check_launch("correlating");
}

} // namespace gr::gpudsp::sar
