// SPDX-License-Identifier: GPL-3.0-or-later
// The steps on either side of cuFFT's inverse transforms, for what the fused kernel does not serve.
#include "compute/cuda_queue.h"
#include "compute/register_fft.cuh"
#include "dedisperse/detection.cuh"

#include <algorithm>

namespace gr::gpudsp::dedisperse {
namespace {

constexpr int threads = 256;
constexpr int transforms_per_chirp = 16;
constexpr int most_blocks_in_z = 65535;

//! A thread has one bin of one channel (x), some transforms (y) and its share of the trials (z).
__global__ __launch_bounds__(threads) void apply_chirp(tile part)
{
    const std::size_t index = static_cast<std::size_t>(blockIdx.x) * threads + threadIdx.x;
    const auto channel = static_cast<int>(index / part.bins);
    const auto bin = static_cast<int>(index % part.bins);
    if (channel >= part.all_channels()) {
        return;
    }
    const int half = part.bins / 2;
    const int from = channel % part.channels * part.bins + bin;
    const int to = bin < half ? bin + half : bin - half;
    const int first = static_cast<int>(blockIdx.y) * transforms_per_chirp;
    const int last = min(first + transforms_per_chirp, part.transforms());
    for (int trial = blockIdx.z; trial < part.trials; trial += gridDim.z) {
        const float2 filter =
            from_polar(part.taper[bin], radians(chirp_of(part, trial, channel).turns(bin - half)));
        const float2* __restrict__ in = part.spectrum(channel, first) + from;
        float2* __restrict__ out = part.voltages_of(trial, channel, first) + to;
#pragma unroll 4
        for (int transform = first; transform < last; ++transform) {
            *out = compute::multiply(*in, filter);
            in += part.fft_size;
            out += part.bins;
        }
    }
}

//! A warp has 32 samples of one channel (x), one frame (y) and its share of the trials (z).
__global__ __launch_bounds__(threads) void detect(tile part, unsigned warps_per_channel)
{
    const unsigned warp = blockIdx.x * (threads / 32) + threadIdx.x / 32;
    const auto channel = static_cast<int>(warp / warps_per_channel);
    if (channel >= part.all_channels()) {
        return;
    }
    const piece& work = part.work;
    const int count = work.end - work.begin;
    const auto sample = static_cast<int>(warp % warps_per_channel * 32 + threadIdx.x % 32);
    const auto frame = static_cast<int>(blockIdx.y);
    const std::size_t place = (static_cast<std::size_t>(frame) * count + sample) / part.presum;

    for (int trial = blockIdx.z; trial < part.trials; trial += gridDim.z) {
        const float2* voltage = part.voltages_of(trial, channel, frame * part.polarisations) +
                                part.dropped + work.begin + sample;
        const float2 x = sample < count ? voltage[0] : float2{};
        const float2 y = sample < count && part.polarisations == 2 ? voltage[part.bins] : float2{};
        for (int index = 0; index < part.layout.floats; ++index) {
            float value = product_value(part.layout.kind, index, { x.x, x.y, y.x, y.y });
            const std::size_t series = part.series(trial, index, channel);
            if (work.moments != nullptr) {
                add_warp_moments(value, value * value, work.moments + 2 * series);
                continue;
            }
            for (int distance = 1; distance < part.presum; distance *= 2) {
                value += __shfl_xor_sync(whole_warp, value, distance);
            }
            if (sample < count && (sample & (part.presum - 1)) == 0) {
                work.sums[series * work.pitch + place] = value;
            }
        }
    }
}

} // namespace

void launch_chirp(const tile& part, cudaStream_t stream)
{
    const std::size_t bins = static_cast<std::size_t>(part.all_channels()) * part.bins;
    const dim3 grid(compute::divide_up(bins, threads),
                    compute::divide_up(part.transforms(), transforms_per_chirp),
                    std::min(part.trials, most_blocks_in_z));
    apply_chirp<<<grid, threads, 0, stream>>>(part);
    compute::check_launch("applying the chirp");
}

void launch_detect(const tile& part, cudaStream_t stream)
{
    const unsigned warps_per_channel = compute::divide_up(part.work.end - part.work.begin, 32);
    const std::size_t warps = static_cast<std::size_t>(part.all_channels()) * warps_per_channel;
    const dim3 grid(compute::divide_up(warps, threads / 32),
                    part.work.frames,
                    std::min(part.trials, most_blocks_in_z));
    detect<<<grid, threads, 0, stream>>>(part, warps_per_channel);
    compute::check_launch("detecting");
}

} // namespace gr::gpudsp::dedisperse
