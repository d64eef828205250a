// SPDX-License-Identifier: GPL-3.0-or-later
// A batch is four steps: unpack and window; cuFFT; power and each group's sum; the averages.
#include "core/compute/cuda_fft.h"
#include "core/compute/cuda_queue.h"
#include "core/compute/real_pairs.cuh"
#include "core/samples/decode.h"
#include "engines/radio/spectrum/backend.h"

namespace gr::gpudsp::welch {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned points_per_thread = 4;

//! What one complex point of the FFT holds.
enum class packing : std::uint8_t { complex_sample, real_pair, real_sample };

struct geometry {
    welch::packing packing;
    unsigned points; //!< of the complex FFT
    unsigned hop;
    unsigned bins;
};

geometry geometry_of(const plan& job)
{
    const unsigned size = job.settings.size;
    const unsigned hop = job.hop;
    const unsigned bins = job.bins;
    if (job.settings.format.is_complex) {
        return { packing::complex_sample, size, hop, bins };
    }
    // An even real FFT is a complex one of half the length, whose last step joins the power's.
    return size % 2 == 0 ? geometry{ packing::real_pair, size / 2, hop, bins }
                         : geometry{ packing::real_sample, size, hop, bins };
}

template <typename Value>
__global__ __launch_bounds__(threads) void pick(const Value* __restrict__ first,
                                                std::size_t stride,
                                                unsigned parts,
                                                unsigned count,
                                                Value* __restrict__ picked)
{
    const unsigned index = blockIdx.x * threads + threadIdx.x;
    if (index < count) {
        picked[index] = first[index / parts * stride + index % parts];
    }
}

template <typename Value>
__global__ __launch_bounds__(threads) void apply_window(const Value* __restrict__ values,
                                                        const float* __restrict__ window,
                                                        geometry shape,
                                                        unsigned count,
                                                        float2* __restrict__ points)
{
    using samples::decode;
#pragma unroll
    for (unsigned i = 0; i < points_per_thread; ++i) {
        const unsigned index = (blockIdx.x * points_per_thread + i) * threads + threadIdx.x;
        if (index >= count) {
            return;
        }
        const unsigned start = index / shape.points * shape.hop;
        const unsigned point = index % shape.points;
        if (shape.packing == packing::complex_sample) {
            const Value* parts = values + 2 * (start + point);
            points[index] = { decode(parts[0]) * window[point], decode(parts[1]) * window[point] };
        } else if (shape.packing == packing::real_pair) {
            const Value* pair = values + start + 2 * point;
            points[index] = { decode(pair[0]) * window[2 * point],
                              decode(pair[1]) * window[2 * point + 1] };
        } else {
            points[index] = { decode(values[start + point]) * window[point], 0 };
        }
    }
}

template <bool RealPairs>
__global__ __launch_bounds__(threads) void sum_powers(const float2* __restrict__ points,
                                                      const float2* __restrict__ twiddles,
                                                      geometry shape,
                                                      batch work,
                                                      unsigned count,
                                                      float* __restrict__ group_sums)
{
    const unsigned index = blockIdx.x * threads + threadIdx.x;
    if (index >= count) {
        return;
    }
    const unsigned bin = index % shape.bins;
    const unsigned mirror = compute::mirror_of(bin, shape.points);
    const span ffts = work.ffts_of_group(static_cast<int>(index / shape.bins));
    float sum = 0;
#pragma unroll 8
    for (int i = 0; i < ffts.count; ++i) {
        const float2* fft = points + (ffts.first + i) * shape.points;
        const float2 value =
            RealPairs ? compute::unpaired(fft[bin], fft[mirror], twiddles[bin]) : fft[bin];
        sum = fmaf(value.x, value.x, fmaf(value.y, value.y, sum));
    }
    group_sums[index] = RealPairs ? sum / 4 : sum;
}

__global__ __launch_bounds__(threads) void add_groups(averaging work, unsigned count)
{
    const unsigned index = blockIdx.x * threads + threadIdx.x;
    const unsigned bins = work.calibration.bins;
    if (index < count) {
        work.run(static_cast<int>(index / bins), { static_cast<int>(index % bins), 1 });
    }
}

std::vector<float2> real_twiddles(unsigned bins)
{
    std::vector<float2> twiddles(bins);
    for (unsigned bin = 0; bin < bins; ++bin) {
        const double angle = compute::pi * bin / bins;
        twiddles[bin] = { static_cast<float>(std::cos(angle)),
                          static_cast<float>(std::sin(angle)) };
    }
    return twiddles;
}

// A batch is at most 2^22 points, so 32 bits count everything but the values of whole items.
class gpu_backend : public backend
{
public:
    gpu_backend(const plan& job, compute::queue& on)
        : d_job(job),
          d_stream(compute::stream_of(on)),
          d_shape(geometry_of(job)),
          d_most_ffts(static_cast<int>(compute::gpu_fft_batch(d_shape.points))),
          d_fft(on, d_shape.points),
          d_window(on.upload(job.window, "a spectrum's window")),
          d_points(on.allocate(sizeof(float2) * d_shape.points * d_most_ffts, "a spectrum's FFTs"))
    {
        if (d_shape.packing == packing::real_pair) {
            d_twiddles = on.upload(real_twiddles(d_shape.bins), "a spectrum's FFTs");
        }
        // cuFFT always reads a whole batch. Running it once now also loads its kernels.
        on.zero(d_points.data(), d_points.bytes());
        d_fft.run(d_points.data<float2>(), 1, compute::direction::forward);
        on.wait();
    }

    int most_ffts() const override { return d_most_ffts; }

    void pick_channel(const void* items, std::size_t count, void* picked) override
    {
        samples::with_values(d_job.settings.format.encoding, items, [&](auto values) {
            launch_pick(values, count, picked);
        });
        compute::check_launch("picking a channel");
    }

    void sum_groups(const void* picked, const batch& work, float* group_sums) override
    {
        samples::with_values(d_job.settings.format.encoding, picked, [&](auto values) {
            launch_window(values, work.ffts);
        });
        compute::check_launch("windowing samples");

        d_fft.run(d_points.data<float2>(), work.ffts, compute::direction::forward);

        const unsigned count = work.groups() * d_shape.bins;
        const auto kernel =
            d_shape.packing == packing::real_pair ? sum_powers<true> : sum_powers<false>;
        kernel<<<compute::divide_up(count, threads), threads, 0, d_stream>>>(
            d_points.data<float2>(), d_twiddles.data<float2>(), d_shape, work, count, group_sums);
        compute::check_launch("summing powers");
    }

    void average(const averaging& work) override
    {
        const unsigned count = work.batch.averages_touched() * d_shape.bins;
        add_groups<<<compute::divide_up(count, threads), threads, 0, d_stream>>>(work, count);
        compute::check_launch("averaging spectra");
    }

private:
    template <typename Value>
    void launch_pick(const Value* items, std::size_t item_count, void* picked) const
    {
        const stream_format& format = d_job.settings.format;
        const unsigned parts = format.is_complex ? 2 : 1;
        const unsigned count = static_cast<unsigned>(item_count) * parts;
        pick<<<compute::divide_up(count, threads), threads, 0, d_stream>>>(
            items + d_job.settings.channel * parts,
            format.values(),
            parts,
            count,
            static_cast<Value*>(picked));
    }

    template <typename Value>
    void launch_window(const Value* values, int ffts) const
    {
        const unsigned count = ffts * d_shape.points;
        const unsigned blocks = compute::divide_up(count, threads * points_per_thread);
        apply_window<<<blocks, threads, 0, d_stream>>>(
            values, d_window.data<float>(), d_shape, count, d_points.data<float2>());
    }

    const plan& d_job;
    cudaStream_t d_stream;
    geometry d_shape;
    int d_most_ffts;
    compute::cuda_fft d_fft;
    compute::buffer d_window;
    compute::buffer d_points;
    compute::buffer d_twiddles;
};

} // namespace

std::unique_ptr<backend> make_gpu_backend(const plan& job, compute::queue& on)
{
    return std::make_unique<gpu_backend>(job, on);
}

} // namespace gr::gpudsp::welch
