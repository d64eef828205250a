// SPDX-License-Identifier: GPL-3.0-or-later
// Chirp, inverse FFT, detection and decimation in one kernel.
//
// A block has one trial and channel. It forms that chirp once, in shared memory, and its groups of
// threads share out the frames. Blocks of the same channel run side by side, so spectra come from
// the L2 cache.
#include "compute/cuda_queue.h"
#include "dedisperse/detection.cuh"
#include "dedisperse/fused_fft.cuh"

#include <algorithm>

namespace gr::gpudsp::dedisperse {
namespace {

constexpr int most_threads = 512;

//! One channel's H(f), in the order in which fused_fft's threads want it.
template <int Radix>
class shared_filter
{
    using fft = fused_fft<Radix>;
    // The longest leaves room for the phases alone, so their sines are taken at each use.
    static constexpr bool phases_only = Radix == 16;
    //! For the two bins of a first butterfly.
    using entry = std::conditional_t<phases_only, float2, float4>;

public:
    static constexpr int points = fft::points / 2 * sizeof(entry) / sizeof(float2);

    //! The whole block calls this, and synchronises before any use.
    __device__ shared_filter(float2* memory, const chirp& phase, const float* taper)
        : d_entries(reinterpret_cast<entry*>(memory)), d_taper(taper)
    {
#pragma unroll 4
        for (int i = threadIdx.x; i < fft::points / 2; i += blockDim.x) {
            const int bin = bin_of(i % fft::threads, i / fft::threads);
            const float upper = radians(phase.turns(bin));
            const float lower = radians(phase.turns(bin - fft::points / 2));
            if constexpr (phases_only) {
                d_entries[i] = { upper, lower };
            } else {
                const float2 a = from_polar(taper[bin + fft::points / 2], upper);
                const float2 b = from_polar(taper[bin], lower);
                d_entries[i] = { a.x, a.y, b.x, b.y };
            }
        }
    }

    //! Filters a thread's bins, and does the first butterflies.
    __device__ __forceinline__ void apply(int thread, float2 (&v)[32]) const
    {
#pragma unroll
        for (int j = 0; j < 16; ++j) {
            const entry pair = d_entries[j * fft::threads + thread];
            float2 upper;
            float2 lower;
            if constexpr (phases_only) {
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

    entry* d_entries;
    const float* d_taper;
};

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
#pragma unroll
            for (int r = 0; r < Rows; ++r) {
#pragma unroll
                for (int i = 0; i < run / joined; ++i) {
                    const int place = first + 1024 / Presum * r + i;
                    if (static_cast<unsigned>(place) < count) {
                        sums[place] = values[r][i];
                    }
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

//! Loads a thread's bins, of which `lowest` is the lowest, with the channel's middle first.
__device__ __forceinline__ void load_bins(const float2* lowest, float2 (&v)[32])
{
#pragma unroll
    for (int j = 0; j < 16; ++j) {
        v[j] = __ldg(lowest + 512 + 32 * j);
        v[j + 16] = __ldg(lowest + 32 * j);
    }
}

//! The kernel stores voltages in place of sums.
constexpr int no_detection = 0;

template <int Radix, int Presum>
__global__ __launch_bounds__(most_threads, 1) void fused(tile part, int frames_per_block)
{
    using fft_type = fused_fft<Radix>;
    extern __shared__ float4 shared[];
    auto* factors = reinterpret_cast<float2*>(shared);
    float2* filter_memory = factors + fft_type::factor_points;
    float2* exchanges = filter_memory + shared_filter<Radix>::points;

    const auto trial = static_cast<int>(blockIdx.x % part.trials);
    const auto channel = static_cast<int>(blockIdx.x / part.trials);
    const auto thread = static_cast<int>(threadIdx.x % fft_type::threads);
    const auto group = static_cast<int>(threadIdx.x / fft_type::threads);
    const auto groups = static_cast<int>(blockDim.x / fft_type::threads);

    fft_type::fill_factors(factors);
    const shared_filter<Radix> filter(filter_memory, chirp_of(part, trial, channel), part.taper);
    fft_type fft(group, exchanges + group * fft_type::exchange_points, factors);
    const std::size_t series = part.series(trial, 0, channel);
    __syncthreads();
    fft.start();

    const piece& work = part.work;
    const int begin = part.dropped + work.begin;
    const int end = part.dropped + work.end;
    const float2* lowest_bin = part.spectrum(channel, 0) + thread / 32 * (part.fft_size / Radix) +
                               channel % part.channels * 1024 + thread % 32;
    const int first_frame = static_cast<int>(blockIdx.y) * frames_per_block;
    const int last_frame = min(first_frame + frames_per_block, work.frames);
    // Where the registers allow it, each transform's bins are loaded during the one before.
    constexpr bool loads_ahead = Presum >= 4 && Radix <= 8;
    float2 v[32];
    const auto load = [&](int transform) {
        // Past the last transform any will do.
        load_bins(lowest_bin + static_cast<std::size_t>(min(transform, part.transforms() - 1)) *
                                   part.fft_size,
                  v);
    };
    if constexpr (loads_ahead) {
        load((first_frame + group) * part.polarisations);
    }
    for (int frame = first_frame + group; frame < last_frame; frame += groups) {
        [[maybe_unused]] powers<Radix, Presum == no_detection ? 1 : Presum> power;
#pragma unroll 1
        for (int polarisation = 0; polarisation < part.polarisations; ++polarisation) {
            const int transform = frame * part.polarisations + polarisation;
            const int next = polarisation + 1 < part.polarisations
                                 ? transform + 1
                                 : (frame + groups) * part.polarisations;
            const auto meanwhile = [&] {
                if constexpr (loads_ahead) {
                    load(next);
                }
            };
            if constexpr (!loads_ahead) {
                load(transform);
            }
            filter.apply(thread, v);
            if constexpr (Presum == no_detection) {
                float2* out = part.voltages_of(trial, channel, transform) + fft_type::run * thread;
                float2 even[Radix];
                fft.transform(v, meanwhile, [&](int r, int i, float2 sample) {
                    if (i % 2 == 0) {
                        even[r] = sample;
                    } else {
                        *reinterpret_cast<float4*>(
                            out + 1024 * r + i - 1) = { even[r].x, even[r].y, sample.x, sample.y };
                    }
                });
            } else {
                fft.transform(
                    v, meanwhile, [&](int r, int i, float2 sample) { power.add(r, i, sample); });
            }
        }
        if constexpr (Presum == 1) {
            if (work.moments != nullptr) {
                power.add_moments(work.moments + 2 * series, thread, begin, end);
                continue;
            }
        }
        if constexpr (Presum != no_detection) {
            const std::size_t earlier = static_cast<std::size_t>(frame) * ((end - begin) / Presum);
            power.store(work.sums + series * work.pitch + earlier, thread, begin, end);
        }
    }
}

template <int Radix>
std::size_t shared_bytes(int groups)
{
    using fft = fused_fft<Radix>;
    return sizeof(float2) *
           (fft::factor_points + shared_filter<Radix>::points + groups * fft::exchange_points);
}

//! How many groups of threads fit in a block on `gpu`; it may be none.
template <int Radix>
int most_groups(int gpu)
{
    const std::size_t limit = compute::gpu_attribute(gpu, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    int groups = most_threads / fused_fft<Radix>::threads;
    while (groups > 0 && shared_bytes<Radix>(groups) > limit) {
        groups /= 2;
    }
    return groups;
}

template <int Radix>
auto kernel_for(const tile& part)
{
    if (part.voltages != nullptr) {
        return fused<Radix, no_detection>;
    }
    if (part.work.moments != nullptr || part.presum == 1) {
        return fused<Radix, 1>;
    }
    return part.presum == 4 ? fused<Radix, 4> : fused<Radix, 16>;
}

template <int Radix>
void launch(const tile& part, int gpu, cudaStream_t stream)
{
    const int frames = part.work.frames;
    const int fitting = most_groups<Radix>(gpu);
    const int groups = std::min(fitting, frames);
    // Frames are split among blocks, which repeats the chirp, only to keep the whole GPU busy.
    const int blocks = part.trials * part.all_channels();
    const int wanted = 8 * compute::gpu_attribute(gpu, cudaDevAttrMultiProcessorCount);
    const int frames_per_block =
        compute::round_up(compute::divide_up(frames, compute::divide_up(wanted, blocks)), groups);

    const auto kernel = kernel_for<Radix>(part);
    compute::check(cudaFuncSetAttribute(kernel,
                                        cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(shared_bytes<Radix>(fitting))),
                   "reserving shared memory");
    const dim3 grid(blocks, compute::divide_up(frames, frames_per_block));
    kernel<<<grid, groups * fused_fft<Radix>::threads, shared_bytes<Radix>(groups), stream>>>(
        part, frames_per_block);
    compute::check_launch("dedispersing");
}

} // namespace

int fused_radix(int bins, int gpu)
{
    int served = 0;
    compute::with_radix(bins % 1024 == 0 ? bins / 1024 : 0, [&](auto radix) {
        served = most_groups<decltype(radix)::value>(gpu) > 0 ? radix() : 0;
    });
    return served;
}

void launch_fused(const tile& part, int gpu, cudaStream_t stream)
{
    compute::with_radix(part.bins / 1024,
                        [&](auto radix) { launch<decltype(radix)::value>(part, gpu, stream); });
}

} // namespace gr::gpudsp::dedisperse
