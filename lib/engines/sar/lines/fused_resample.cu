// SPDX-License-Identifier: GPL-3.0-or-later
// Upsampling in one trip through memory. Outputs p, p + factor, ... are the line moved by
// p / factor, so each such phase is one inverse FFT of the input's own length. That is a circular
// convolution, so a length that is no power of two can be padded to one at least twice as long.
#include "core/compute/cpu_fft.h"
#include "engines/sar/lines/fused_lines.cuh"

#include <climits>

namespace gr::gpudsp::sar {
namespace {

//! The padding is zero.
template <typename Share>
__device__ __forceinline__ void
load(const fused_job& job, const Share& share, float2 (&v)[Share::points])
{
    const int length = job.access.length;
    const float2* line = static_cast<const float2*>(job.input) + share.start(length);
#pragma unroll
    for (int j = 0; j < Share::points; ++j) {
        v[j] = share.point(j) < length ? line[share.point(j) * share.stride()] : float2{};
    }
}

template <typename Share>
__device__ __forceinline__ void
store_phase(const fused_job& job, const Share& share, int phase, const float2 (&v)[Share::points])
{
    float2* line = static_cast<float2*>(job.output) + share.start(job.access.output_length());
    const int end = share.writes() ? job.access.length : 0;
#pragma unroll
    for (int j = 0; j < Share::points; ++j) {
        if (share.point(j) < end) {
            line[(share.point(j) * job.access.factor + phase) * share.stride()] = v[j];
        }
    }
}

//! Both phases of a doubled row. even(j) gives the first, for a point that is in the row.
template <typename Share, typename Even>
__device__ __forceinline__ void store_pairs(const fused_job& job,
                                            const Share& share,
                                            const Even& even,
                                            const float2 (&odd)[Share::points])
{
    // Every tile's size is even, so outputs are aligned for this.
    float4* line = static_cast<float4*>(job.output) + share.start(job.access.length);
    const int end = share.writes() ? job.access.length : 0;
#pragma unroll
    for (int j = 0; j < Share::points; ++j) {
        if (share.point(j) < end) {
            const float2 first = even(j);
            line[share.point(j)] = { first.x, first.y, odd[j].x, odd[j].y };
        }
    }
}

//! Leaves the conjugate of the spectrum.
template <typename Share>
__device__ __forceinline__ void forward(const Share& share, float2 (&v)[Share::points])
{
#pragma unroll
    for (float2& point : v) {
        point.y = -point.y;
    }
    share.inverse(v);
}

template <typename Share>
__device__ __forceinline__ void make_phase(const fused_job& job,
                                           const Share& share,
                                           int phase,
                                           const float2 (&conjugates)[Share::points],
                                           float2 (&v)[Share::points])
{
    const float2* response = job.phases + phase * Share::points * Share::threads;
#pragma unroll
    for (int j = 0; j < Share::points; ++j) {
        v[j] = compute::multiply({ conjugates[j].x, -conjugates[j].y },
                                 __ldg(response + share.point(j)));
    }
    Share::synchronise();
    share.inverse(v);
}

template <typename Share>
constexpr int blocks_at_once = std::max(512 / Share::block_threads, 1);

template <typename Share>
__global__ void __launch_bounds__(Share::block_threads, blocks_at_once<Share>)
    resample_kernel(const __grid_constant__ fused_job job)
{
    const Share share(job.access, job.lines);
    float2 spectrum[Share::points];
    load(job, share, spectrum);
    if (job.access.keeps_originals) {
        store_phase(job, share, 0, spectrum);
    }
    forward(share, spectrum);
#pragma unroll 1
    for (int phase = job.access.keeps_originals ? 1 : 0; phase < job.access.factor; ++phase) {
        float2 v[Share::points];
        make_phase(job, share, phase, spectrum, v);
        store_phase(job, share, phase, v);
    }
}

//! Rows by 2, with both phases stored together.
template <typename Share>
__global__ void __launch_bounds__(Share::block_threads, blocks_at_once<Share>)
    doubling_kernel(const __grid_constant__ fused_job job)
{
    const Share share(job.access, job.lines);
    float2 even[Share::points];
    float2 odd[Share::points];
    load(job, share, even);
#pragma unroll
    for (int j = 0; j < Share::points; ++j) {
        odd[j] = even[j];
    }
    forward(share, odd);
    if (!job.access.keeps_originals) {
        make_phase(job, share, 0, odd, even);
    }
    make_phase(job, share, 1, odd, odd);
    store_pairs(
        job, share, [&](int j) { return even[j]; }, odd);
}

//! From one phase's place in shared memory to the next, such that they begin on different banks.
template <typename Share>
__host__ __device__ int shelf_points(int group)
{
    return Share::lines * Share::pitch + 16 / group;
}

//! Rows by more than 2. A group of phases waits in shared memory, to be stored in the row's order.
template <typename Share>
__global__ void __launch_bounds__(Share::block_threads, blocks_at_once<Share>)
    interleaving_kernel(const __grid_constant__ fused_job job)
{
    const Share share(job.access, job.lines);
    const line_access<float>& access = job.access;
    const float2* row = static_cast<const float2*>(job.input) + share.start(access.length);
    float2* output = static_cast<float2*>(job.output) + share.start(access.output_length());
    const int shelf = shelf_points<Share>(job.group);
    const unsigned reciprocal = UINT_MAX / job.group + 1;

    float2 spectrum[Share::points];
    load(job, share, spectrum);
    forward(share, spectrum);
#pragma unroll 1
    for (int first = 0; first < access.factor; first += job.group) {
        const int originals = first == 0 && access.keeps_originals ? 1 : 0;
#pragma unroll 1
        for (int place = job.group - originals - 1; place >= 0; --place) {
            float2 v[Share::points];
            make_phase(job, share, first + originals + place, spectrum, v);
            if (place == 0) {
                Share::synchronise(); // that place is the exchange
            }
#pragma unroll
            for (int j = 0; j < Share::points; ++j) {
                share.exchange()[place * shelf + share.point(j)] = v[j];
            }
        }
        Share::synchronise();

        const int end = share.writes() ? access.length * job.group : 0;
#pragma unroll 1
        for (int done = 0; done < end; done += Share::points * Share::threads) {
            float2 v[Share::points];
#pragma unroll
            for (int j = 0; j < Share::points; ++j) {
                const int index = min(done + share.point(j), end - 1);
                const auto point = static_cast<int>(__umulhi(index, reciprocal));
                const int place = index - point * job.group - originals;
                v[j] = place < 0 ? __ldg(row + point) : share.exchange()[place * shelf + point];
            }
#pragma unroll
            for (int j = 0; j < Share::points; ++j) {
                const int index = done + share.point(j);
                const auto point = static_cast<int>(__umulhi(index, reciprocal));
                if (index < end) {
                    output[first + index + point * (access.factor - job.group)] = v[j];
                }
            }
        }
    }
}

//! The registers hold the longest rows only once, so these are read again for each phase.
template <typename Share>
__global__ void __launch_bounds__(Share::block_threads, 1)
    rereading_kernel(const __grid_constant__ fused_job job)
{
    const Share share(job.access, job.lines);
    const line_access<float>& access = job.access;
#pragma unroll 1
    for (int phase = 0; phase < access.factor; ++phase) {
        float2 v[Share::points];
        load(job, share, v);
        if (phase > 0 || !access.keeps_originals) {
            Share::synchronise();
            forward(share, v);
            make_phase(job, share, phase, v, v);
        }
        store_phase(job, share, phase, v);
    }
}

//! The same by 2. Inside that loop the compiler would keep every point's index, and spill them.
template <typename Share>
__global__ void __launch_bounds__(Share::block_threads, 1)
    rereading_doubling_kernel(const __grid_constant__ fused_job job)
{
    const Share share(job.access, job.lines);
    const float2* row = static_cast<const float2*>(job.input) + share.start(job.access.length);
    float2 odd[Share::points];
    load(job, share, odd);
    forward(share, odd);
    make_phase(job, share, 1, odd, odd);
    const float2* even = row + share.point(0);
    store_pairs(
        job, share, [&](int j) { return __ldg(even + Share::threads * j); }, odd);
}

template <bool Across>
struct choose {
    int factor;

    template <typename Size>
    fused_kernel operator()(Size /*size*/) const
    {
        if constexpr (!Across) {
            if (factor == 2) {
                // With more threads, a short row's stores fill whole lines of the cache.
                using row = line_share<Size::value, false, (Size::value <= 64 ? 8 : 16)>;
                return fused_kernel::of<row>(doubling_kernel<row>);
            }
        }
        using share = line_share<Size::value, Across>;
        return fused_kernel::of<share>(resample_kernel<share>);
    }
};

constexpr int longest_row = 16384;

int padded_length(int length)
{
    constexpr int shortest = 32;
    const bool fits = length >= shortest && compute::power_of_two_from(length) == length;
    return fits ? length : std::max(shortest, compute::power_of_two_from(2 * length - 1));
}

line_pass::table transformed(const line_pass::table& values, compute::direction way)
{
    using point = std::complex<double>;
    const std::size_t bytes = values.size() * sizeof(point);
    const compute::buffer from = compute::allocate_on_host(bytes, "a filter");
    const compute::buffer to = compute::allocate_on_host(bytes, "a filter");
    std::copy(values.begin(), values.end(), from.data<point>());
    compute::cpu_fft<double>(values.size(), way).run(from.data<point>(), to.data<point>());
    return { to.data<point>(), to.data<point>() + values.size() };
}

//! [phase][bin], for transforms of `size` points.
line_pass::table phase_responses(const line_pass& pass, int size)
{
    const line_pass::table impulse = transformed(pass.response, compute::direction::inverse);
    line_pass::table phases;
    for (int phase = 0; phase < pass.factor; ++phase) {
        line_pass::table taps(size);
        for (int lag = 1 - pass.length; lag < pass.length; ++lag) {
            const int wrapped = (lag + pass.length) % pass.length;
            taps[(lag + size) % size] =
                impulse[wrapped * pass.factor + phase] / static_cast<double>(size);
        }
        const line_pass::table response = transformed(taps, compute::direction::forward);
        phases.insert(phases.end(), response.begin(), response.end());
    }
    return phases;
}

fused_kernel kernel_of(const line_pass& pass, int size)
{
    if (pass.across) {
        return kernel_for<32, 2048>(size, choose<true>{ pass.factor });
    }
    if (size != longest_row) {
        return kernel_for<32, longest_row / 2>(size, choose<false>{ pass.factor });
    }
    using longest = line_share<longest_row, false, 32>;
    const bool pairs = pass.keeps_originals && pass.factor == 2;
    return fused_kernel::of<longest>(pairs ? rereading_doubling_kernel<longest>
                                           : rereading_kernel<longest>);
}

//! One that does not fit if there is none for the pass.
fused_kernel interleaving_kernel_of(const line_pass& pass, int gpu)
{
    if (pass.is_double || pass.across || pass.factor <= 2 || pass.length > longest_row) {
        return {};
    }
    const int padded = padded_length(pass.length);
    const auto with_group = [&](int group) {
        return kernel_for<32, longest_row / 2>(padded, [&](auto size) {
            using share = line_share<decltype(size)::value, false>;
            const int places = group == pass.factor && pass.keeps_originals ? group - 1 : group;
            fused_kernel kernel = fused_kernel::of<share>(interleaving_kernel<share>);
            kernel.shared_bytes = places * shelf_points<share>(group) * sizeof(float2);
            kernel.group = group;
            return kernel;
        });
    };
    constexpr int sector_points = 4;
    constexpr int largest_group = 8;
    if (pass.factor <= largest_group && with_group(pass.factor).fits(gpu)) {
        return with_group(pass.factor);
    }
    if (pass.factor % sector_points == 0 && with_group(sector_points).fits(gpu)) {
        return with_group(sector_points);
    }
    // Pairs fill half a sector, and beat separate doublings only for these.
    const bool suits_pairs = padded >= 4096 && pass.factor > 4 && pass.factor < 16;
    return suits_pairs && pass.factor % 2 == 0 ? with_group(2) : fused_kernel{};
}

} // namespace

bool can_fuse_all_phases(const line_pass& pass, int gpu)
{
    return interleaving_kernel_of(pass, gpu).fits(gpu);
}

bool can_fuse_doubling(int length)
{
    return length <= longest_row && padded_length(length) <= longest_row;
}

std::unique_ptr<line_transform> make_fused_resample(compute::queue& on, const line_pass& pass)
{
    if (pass.is_double || pass.length > longest_row) {
        return nullptr;
    }
    const int size = padded_length(pass.length);
    fused_kernel kernel = interleaving_kernel_of(pass, on.device().gpu);
    // The other kernels store each phase by itself: too far apart along a row, past this factor.
    constexpr int largest_range_factor = 4;
    if (!kernel.fits(on.device().gpu) && (pass.across || pass.factor <= largest_range_factor)) {
        kernel = kernel_of(pass, size);
    }
    if (!kernel.prepare(on.device().gpu)) {
        return nullptr;
    }
    return std::make_unique<fused_lines>(on, pass, kernel, phase_responses(pass, size));
}

} // namespace gr::gpudsp::sar
