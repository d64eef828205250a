// SPDX-License-Identifier: GPL-3.0-or-later
// From series of sums to output rows.
#include "core/compute/gpu_share.h"
#include "core/compute/narrow_launch.cuh"
#include "engines/pulsar/dedisperser/detection.cuh"

namespace gr::gpudsp::dedisperse {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / 32;
constexpr int tile_series = 64;

//! For rows of few sums: lanes read along 32 rows, and write across the series.
template <bool OneSumPerRow>
__global__ __launch_bounds__(threads) void gather_tiles(gathering work,
                                                        std::int64_t whole_rows,
                                                        unsigned tiles_down)
{
    __shared__ float turned[tile_series][33];
    const unsigned lane = threadIdx.x % 32;
    const unsigned warp = threadIdx.x / 32;
    const std::size_t left = static_cast<std::size_t>(blockIdx.x / tiles_down) * tile_series;
    const std::int64_t top = static_cast<std::int64_t>(blockIdx.x % tiles_down) * 32;

    const std::int64_t row = top + lane;
#pragma unroll
    for (unsigned column = warp; column < tile_series; column += warps) {
        const std::size_t series = left + column;
        if (series < work.series && row < whole_rows) {
            turned[column][lane] = OneSumPerRow ? work.sums[series * work.pitch + row]
                                                : static_cast<float>(work.total(series, row, 0, 1));
        } else if (!OneSumPerRow && series < work.series && row == whole_rows) {
            work.next_carry[series] = work.total(series, row, 0, 1);
        }
    }
    __syncthreads();
    const unsigned column = threadIdx.x % tile_series;
    const std::size_t series = left + column;
#pragma unroll
    for (unsigned down = threadIdx.x / tile_series; down < 32; down += threads / tile_series) {
        if (series < work.series && top + down < whole_rows) {
            work.rows[(top + down) * work.series + series] =
                work.finish(series, turned[column][down]);
        }
    }
}

constexpr int turned_rows = 64;
constexpr int turned_series = 128;

//! For rows of one sum, in series that fill whole packs. A tile leaves while the next arrives.
__global__ __launch_bounds__(compute::narrow_threads) void turn_tiles(gathering work,
                                                                      unsigned across,
                                                                      unsigned tiles)
{
    __shared__ float turned[turned_series][turned_rows + 1];
    constexpr int apart = compute::narrow_threads / turned_rows;
    constexpr int packs = turned_series / 4;
    const auto left_of = [&](unsigned tile) {
        return std::size_t{ tile % across } * turned_series;
    };
    const auto top_of = [&](unsigned tile) { return std::int64_t{ tile / across } * turned_rows; };
    const unsigned row = threadIdx.x % turned_rows;
    const unsigned first = threadIdx.x / turned_rows;

    float loaded[turned_series / apart];
    const auto load = [&](unsigned tile) {
        const std::size_t series = left_of(tile) + first;
        const std::int64_t own_row = top_of(tile) + row;
        const float* from = work.sums + series * work.pitch + own_row;
#pragma unroll
        for (int i = 0; i < turned_series / apart; ++i, from += apart * work.pitch) {
            loaded[i] = own_row < work.count && series + i * apart < work.series ? *from : 0;
        }
    };
    load(blockIdx.x);
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
#pragma unroll
        for (int i = 0; i < turned_series / apart; ++i) {
            // Each value of a pack lies in another quarter, which keeps the reads off one bank.
            const unsigned column = first + i * apart;
            turned[column % 4 * packs + column / 4][row] = loaded[i] * work.gain;
        }
        __syncthreads();
        load(tile + gridDim.x);
        const unsigned pack = threadIdx.x % packs;
        const std::size_t series = left_of(tile) + 4 * pack;
#pragma unroll
        for (unsigned i = 0; i < turned_rows * packs / compute::narrow_threads; ++i) {
            const unsigned down = (threadIdx.x + i * compute::narrow_threads) / packs;
            const std::int64_t own_row = top_of(tile) + down;
            if (own_row < work.count && series < work.series) {
                *reinterpret_cast<float4*>(work.rows + own_row * work.series +
                                           series) = { turned[pack][down],
                                                       turned[packs + pack][down],
                                                       turned[2 * packs + pack][down],
                                                       turned[3 * packs + pack][down] };
            }
        }
        __syncthreads();
    }
}

//! For rows of many sums: a warp makes one value.
__global__ __launch_bounds__(threads) void gather_by_warp(gathering work, std::size_t values)
{
    const std::size_t value = static_cast<std::size_t>(blockIdx.x) * warps + threadIdx.x / 32;
    if (value >= values) {
        return;
    }
    const std::size_t series = value % work.series;
    const auto row = static_cast<std::int64_t>(value / work.series);
    const double total = warp_sum(work.total(series, row, static_cast<int>(threadIdx.x % 32), 32));
    if (threadIdx.x % 32 == 0) {
        work.store(series, row, total);
    }
}

} // namespace

void launch_gather(const gathering& work, int products, cudaStream_t stream)
{
    const auto rows = static_cast<std::size_t>(work.all_rows());
    if (work.per_row >= 32) {
        const std::size_t values = rows * work.series;
        gather_by_warp<<<compute::divide_up(values, warps), threads, 0, stream>>>(work, values);
    } else if (work.per_row == 1 && work.scales == nullptr && work.series % 4 == 0 &&
               work.series >= turned_series) {
        const auto across = static_cast<unsigned>(compute::divide_up(work.series, turned_series));
        const auto tiles = static_cast<unsigned>(across * compute::divide_up(rows, turned_rows));
        const int parts = compute::parts_of_gpu(2 / work.gain, products, work.series, 6);
        turn_tiles<<<compute::narrow_blocks(tiles, parts), compute::narrow_threads, 0, stream>>>(
            work, across, tiles);
    } else {
        const auto down = static_cast<unsigned>(compute::divide_up(rows, 32));
        const std::size_t tiles = down * compute::divide_up(work.series, tile_series);
        const auto kernel = work.per_row == 1 ? gather_tiles<true> : gather_tiles<false>;
        kernel<<<tiles, threads, 0, stream>>>(work, work.whole_rows(), down);
    }
    compute::check_launch("gathering spectra");
}

} // namespace gr::gpudsp::dedisperse
