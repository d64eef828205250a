// SPDX-License-Identifier: GPL-3.0-or-later
#include "compute/pack.cuh"
#include "compute/steps.cuh"
#include "requantise/kernels.h"
#include "requantise/packer.h"

#include <algorithm>

namespace gr::gpudsp::requantise {
namespace {

using compute::pack;

constexpr int threads = 128;

//! A thread adds one series in order, so that where the rows are cut does not change the sums.
__global__ __launch_bounds__(threads) void accumulate(const float* __restrict__ input,
                                                      std::size_t rows,
                                                      std::size_t series,
                                                      accumulator* totals)
{
    const std::size_t which = static_cast<std::size_t>(blockIdx.x) * threads + threadIdx.x;
    if (which >= series) {
        return;
    }
    constexpr int in_flight = 32;
    accumulator total = totals[which];
    for (std::size_t top = 0; top < rows; top += in_flight) {
        float values[in_flight];
#pragma unroll
        for (int i = 0; i < in_flight; ++i) {
            values[i] = top + i < rows ? input[(top + i) * series + which] : NAN;
        }
#pragma unroll
        for (const float value : values) {
            total.add(value);
        }
    }
    totals[which] = total;
}

//! `stride`, in packs, is whole rows, so a thread stays with the same `Width` series.
template <typename Level, int Width>
__global__ __launch_bounds__(threads) void convert(conversion work, std::size_t stride)
{
    const std::size_t first = static_cast<std::size_t>(blockIdx.x) * threads + threadIdx.x;
    if (first >= stride) {
        return;
    }
    const std::size_t left = first * Width % work.series;
    samples::scale scales[Width];
    unsigned clipped[Width] = {};
#pragma unroll
    for (int i = 0; i < Width; ++i) {
        scales[i] = work.scales[left + i];
    }
    const auto* __restrict__ in = reinterpret_cast<const pack<float, Width>*>(work.input);
    auto* __restrict__ out = static_cast<pack<Level, Width>*>(work.output);
    const auto top = static_cast<Level>(work.rule.top);
    const std::size_t packs = work.rows * work.series / Width;
#pragma unroll 4
    for (std::size_t index = first; index < packs; index += stride) {
        const pack<float, Width> values = in[index];
        pack<Level, Width> levels;
#pragma unroll
        for (int i = 0; i < Width; ++i) {
            levels.elements[i] =
                work.rule.quantise<Level>(samples::standard_score(values.elements[i], scales[i]));
            clipped[i] += is_clipped(levels.elements[i], top) ? 1 : 0;
        }
        out[index] = levels;
    }
#pragma unroll
    for (int i = 0; i < Width; ++i) {
        if (clipped[i] > 0) {
            atomicAdd(work.clipped + left + i, static_cast<unsigned long long>(clipped[i]));
        }
    }
}

template <int Width>
void launch_convert(const conversion& work, cudaStream_t stream)
{
    constexpr std::size_t rows_per_thread = 16;
    const std::size_t stride = compute::divide_up(work.rows, rows_per_thread) * work.series / Width;
    const auto kernel =
        work.bits <= 8 ? convert<std::uint8_t, Width> : convert<std::uint16_t, Width>;
    kernel<<<compute::divide_up(stride, threads), threads, 0, stream>>>(work, stride);
}

} // namespace

void accumulate_on_gpu(compute::queue& on,
                       const float* input,
                       std::size_t rows,
                       std::size_t series,
                       accumulator* totals)
{
    accumulate<<<compute::divide_up(series, threads), threads, 0, compute::stream_of(on)>>>(
        input, rows, series, totals);
    compute::check_launch("measuring scales");
}

void convert_on_gpu(compute::queue& on, const conversion& work)
{
    // Rows start at multiples of their own size, so whole packs in a row are aligned packs.
    if (work.series % 4 == 0) {
        launch_convert<4>(work, compute::stream_of(on));
    } else {
        launch_convert<1>(work, compute::stream_of(on));
    }
    compute::check_launch("requantising");
}

} // namespace gr::gpudsp::requantise

template void
gr::gpudsp::compute::run_each_on_gpu(queue&, std::size_t, const requantise::pack_step&);
