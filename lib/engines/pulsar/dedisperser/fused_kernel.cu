// SPDX-License-Identifier: GPL-3.0-or-later
// Chirp, inverse FFT, detection and decimation in one kernel.
//
// A block has one trial and channel. It forms that chirp once, and its groups of
// threads share out the frames. Blocks of the same channel run side by side, so spectra come from
// the L2 cache. Where a transform is too long for that, a block has one comb of its bins.
#include "core/compute/cuda_queue.h"
#include "engines/pulsar/dedisperser/fused_filter.cuh"
#include "engines/pulsar/dedisperser/fused_powers.cuh"

#include <algorithm>

namespace gr::gpudsp::dedisperse {
namespace {

//! The compiler would put off a plain load until its value is wanted.
__device__ __forceinline__ float2 load_now(const float2* address)
{
    float2 value;
    asm volatile("ld.relaxed.gpu.global.v2.f32 {%0, %1}, [%2];"
                 : "=f"(value.x), "=f"(value.y)
                 : "l"(address)
                 : "memory");
    return value;
}

//! Loads some of a thread's bins, of which `lowest` is the lowest, with the channel's middle first.
__device__ __forceinline__ void
load_bins(const float2* lowest, float2 (&v)[32], int from = 0, int to = 16)
{
#pragma unroll
    for (int j = from; j < to; ++j) {
        v[j] = load_now(lowest + 512 + 32 * j);
        v[j + 16] = load_now(lowest + 32 * j);
    }
}

//! The kernel stores voltages in place of sums.
constexpr int no_detection = 0;

/*!
 * Which kernel. One that is Crossed makes four products, and holds X while it transforms Y. One
 * that is Lean keeps the filter in registers, for a GPU with little shared memory. Both need so
 * many registers that a block has half the threads.
 */
template <int Radix, bool Crossed, bool Lean>
struct variant {
    using fft = fused_fft<Radix>;
    using filter = fused_filter<Radix, Lean, Radix == 16 || (Lean && Crossed)>;
    static constexpr int radix = Radix;
    static constexpr bool is_crossed = Crossed;
    static constexpr int most_threads = Crossed || Lean ? 256 : 512;

    static std::size_t shared_bytes(int groups)
    {
        return sizeof(float2) *
               (fft::factor_points + filter::points + groups * fft::exchange_points);
    }

    //! How many groups of threads fit in a block on `gpu`; it may be none.
    static int most_groups(int gpu)
    {
        const std::size_t limit = compute::shared_memory_limit(gpu);
        int groups = most_threads / fft::threads;
        while (groups > 0 && shared_bytes(groups) > limit) {
            groups /= 2;
        }
        return groups;
    }
};

//! The first of every `step`th frame from this one on that was not done in half precision.
__device__ __forceinline__ int
next_frame(const tile& part, int channel, int frame, int step, int end)
{
    for (; part.units != nullptr && frame < end; frame += step) {
        const float2 unit =
            reinterpret_cast<const float2*>(part.units)[channel * part.work.frames + frame];
        if (unit.x == 0 || unit.y == 0) {
            break;
        }
    }
    return frame;
}

template <typename Variant, int Presum>
__global__ __launch_bounds__(Variant::most_threads, 1) void fused(tile part, int frames_per_block)
{
    using fft_type = typename Variant::fft;
    constexpr int radix = Variant::radix;
    extern __shared__ float4 shared[];
    auto* factors = reinterpret_cast<float2*>(shared);
    float2* filter_memory = factors + fft_type::factor_points;
    float2* exchanges = filter_memory + Variant::filter::points;

    const auto trial = static_cast<int>(blockIdx.x % part.trials);
    const int combs = Presum == no_detection ? part.route.combs : 1;
    const auto comb = static_cast<int>(blockIdx.x / part.trials % combs);
    const auto channel = static_cast<int>(blockIdx.x / part.trials / combs);
    const auto thread = static_cast<int>(threadIdx.x % fft_type::threads);
    const auto group = static_cast<int>(threadIdx.x / fft_type::threads);
    const auto groups = static_cast<int>(blockDim.x / fft_type::threads);

    const piece& work = part.work;
    const int lowest_frame = static_cast<int>(blockIdx.y) * frames_per_block;
    const int last_frame = min(lowest_frame + frames_per_block, work.frames);
    constexpr bool follows_halves = radix * 1024 == half_fft::points && Presum != no_detection;
    const auto from = [&](int frame, int step) {
        return follows_halves ? next_frame(part, channel, frame, step, last_frame) : frame;
    };
    if (follows_halves && part.units != nullptr &&
        __syncthreads_or(from(lowest_frame + threadIdx.x, blockDim.x) < last_frame) == 0) {
        return;
    }
    int frame = from(lowest_frame + group, groups);
    // Where the registers allow it, each transform's bins are loaded during the one before.
    constexpr bool loads_ahead =
        Variant::is_crossed
            ? Presum == 16 || radix < 8
            : (Presum >= 4 || Presum == no_detection || Variant::most_threads < 512) && radix <= 8;
    float2 v[32];
    const float2* bins = part.bin_of(channel,
                                     min(frame, work.frames - 1) * part.polarisations,
                                     thread / 32 * combs + comb) +
                         thread % 32;
    if constexpr (loads_ahead) {
        load_bins(bins, v);
    }

    fft_type::fill_factors(factors);
    const typename Variant::filter filter(
        filter_memory, chirp_of(part, trial, channel), part.taper, comb, combs);
    fft_type fft(group, exchanges + group * fft_type::exchange_points, factors);
    const std::size_t series = part.series(trial, 0, channel);
    __syncthreads();
    fft.start();

    const int begin = part.dropped + work.begin;
    const int end = part.dropped + work.end;
    const auto meanwhile = [&](int first, int last) {
        if constexpr (loads_ahead) {
            load_bins(bins, v, first, last);
        }
    };
    while (frame < last_frame) {
        const int following = from(frame + groups, groups);
        const auto transform = [&](int polarisation, const auto& take) {
            if constexpr (!loads_ahead) {
                load_bins(bins, v);
            }
            // After the last transform any bins will do.
            const int to_next = polarisation + 1 < part.polarisations ? 1
                                : following < last_frame
                                    ? (following - frame - 1) * part.polarisations + 1
                                    : 0;
            bins += static_cast<std::ptrdiff_t>(to_next) * part.fft_size;
            filter.apply(thread, v);
            fft.transform(v, meanwhile, take);
        };
        const auto store = [&](auto& power, std::size_t which) {
            const std::size_t earlier =
                static_cast<std::size_t>(frame) * ((end - begin) / max(Presum, 1));
            power.store(work.sums + which * work.pitch + earlier, thread, begin, end);
        };
        if constexpr (Presum == no_detection) {
#pragma unroll 1
            for (int polarisation = 0; polarisation < part.polarisations; ++polarisation) {
                float2* out =
                    part.voltages_of(trial, channel, frame * part.polarisations + polarisation) +
                    comb * fft_type::points + 2 * thread;
                float2 even[radix];
                transform(polarisation, [&](int r, int i, float2 sample) {
                    if (i % 2 == 0) {
                        even[r] = sample;
                    } else {
                        *reinterpret_cast<float4*>(out + 1024 * r + (i - 1) * fft_type::threads) = {
                            even[r].x, even[r].y, sample.x, sample.y
                        };
                    }
                });
            }
        } else if constexpr (Variant::is_crossed) {
            using sums = powers<radix, Presum>;
            float2 x[radix][fft_type::run];
            cross_powers crossed[radix][fft_type::run / sums::joined] = {};
            transform(0, [&](int r, int i, float2 sample) { x[r][i] = sample; });
            transform(1, [&](int r, int i, float2 y) {
                crossed[r][i / sums::joined].add({ x[r][i].x, x[r][i].y, y.x, y.y });
            });
#pragma unroll
            for (int index = 0; index < 4; ++index) {
                sums power;
                power.pick(crossed, part.layout.kind, index);
                store(power, part.series(trial, index, channel));
            }
        } else {
            powers<radix, Presum> power;
#pragma unroll 1
            for (int polarisation = 0; polarisation < part.polarisations; ++polarisation) {
                transform(polarisation,
                          [&](int r, int i, float2 sample) { power.add(r, i, sample); });
            }
            if (Presum != 1 || work.moments == nullptr) {
                store(power, series);
            } else if constexpr (Presum == 1) {
                power.add_moments(work.moments + 2 * series, thread, begin, end);
            }
        }
        frame = following;
    }
}

template <typename Variant, bool CanStoreVoltages>
auto kernel_for(const tile& part)
{
    if constexpr (CanStoreVoltages) {
        if (part.route.stores_voltages) {
            return fused<Variant, no_detection>;
        }
    }
    if (part.work.moments != nullptr || part.presum == 1) {
        return fused<Variant, 1>;
    }
    return part.presum == 16  ? fused<Variant, 16>
           : part.presum == 4 ? fused<Variant, 4>
                              : fused<Variant, 2>;
}

//! Calls use(variant, whether it can store voltages), if there is one for this on `gpu`.
template <typename Use>
void with_variant(int length, product kind, int gpu, const Use& use)
{
    compute::with_radix(length, [&](auto constant) {
        constexpr int radix = decltype(constant)::value;
        using plain = variant<radix, false, false>;
        if (kind == product::stokes || kind == product::coherence) {
            if constexpr (radix >= 2 && radix <= 8) {
                use(variant<radix, true, radix == 8>(), std::false_type());
            }
        } else if (radix == 8 && kind == product::intensity && plain::most_groups(gpu) == 0) {
            use(variant<8, false, true>(), std::false_type());
        } else if (radix <= 8 || kind == product::intensity) {
            use(plain(), std::bool_constant<radix <= 8>());
        }
    });
}

} // namespace

bool can_fuse(int radix, product kind, int gpu)
{
    bool fits = false;
    with_variant(radix, kind, gpu, [&](auto chosen, auto) { fits = chosen.most_groups(gpu) > 0; });
    return fits;
}

void launch_fused(const tile& part, int gpu, cudaStream_t stream)
{
    const product kind = part.route.stores_voltages ? product::voltages : part.layout.kind;
    with_variant(part.route.radix, kind, gpu, [&](auto chosen, auto can_store_voltages) {
        using chosen_type = decltype(chosen);
        const int frames = part.work.frames;
        const int fitting = chosen.most_groups(gpu);
        const int groups = std::min(fitting, frames);
        const int blocks = part.trials * part.all_channels * part.route.combs;
        const int frames_per_block = frames_for_each_block(frames, groups, 0.4, blocks, gpu);

        const auto kernel = kernel_for<chosen_type, decltype(can_store_voltages)::value>(part);
        compute::allow_shared_memory(kernel, chosen.shared_bytes(fitting));
        const dim3 grid(blocks, compute::divide_up(frames, frames_per_block));
        kernel<<<grid, groups * chosen_type::fft::threads, chosen.shared_bytes(groups), stream>>>(
            part, frames_per_block);
    });
    compute::check_launch("dedispersing");
}

} // namespace gr::gpudsp::dedisperse
