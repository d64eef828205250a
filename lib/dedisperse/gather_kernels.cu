// SPDX-License-Identifier: GPL-3.0-or-later
// From series of sums to output rows.
#include "compute/cuda_queue.h"
#include "dedisperse/detection.cuh"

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

//! For rows of many sums: a warp makes one value.
__global__ __launch_bounds__(threads) void gather_by_warp(gathering work, std::size_t values)
{
    const std::size_t value = static_cast<std::size_t>(blockIdx.x) * warps + threadIdx.x / 32;
    if (value >= values) {
        return;
    }
    const std::size_t series = value % work.series;
    const auto row = static_cast<std::int64_t>(value / work.series);
    double total = work.total(series, row, static_cast<int>(threadIdx.x % 32), 32);
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        total += __shfl_xor_sync(whole_warp, total, distance);
    }
    if (threadIdx.x % 32 == 0) {
        work.store(series, row, total);
    }
}

} // namespace

void launch_gather(const gathering& work, cudaStream_t stream)
{
    const auto rows = static_cast<std::size_t>(work.all_rows());
    if (work.per_row >= 32) {
        const std::size_t values = rows * work.series;
        gather_by_warp<<<compute::divide_up(values, warps), threads, 0, stream>>>(work, values);
    } else {
        const auto down = static_cast<unsigned>(compute::divide_up(rows, 32));
        const std::size_t tiles = down * compute::divide_up(work.series, tile_series);
        const auto kernel = work.per_row == 1 ? gather_tiles<true> : gather_tiles<false>;
        kernel<<<tiles, threads, 0, stream>>>(work, work.whole_rows(), down);
    }
    compute::check_launch("gathering spectra");
}

} // namespace gr::gpudsp::dedisperse
