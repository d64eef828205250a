// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/arithmetic.h"
#include "core/compute/cpu_fft.h"
#include "core/compute/parallel.h"
#include "core/compute/thread_scratch.h"
#include "core/compute/vectorised.h"
#include "core/samples/decode.h"
#include "engines/radio/channelizer/backend.h"

#include <algorithm>
#include <array>

namespace gr::gpudsp::channelize {
namespace {

using complex = std::complex<float>;

// A task of about so many points outweighs the cost of handing it out.
constexpr std::size_t points_per_task = 1 << 15;

// std::complex's own product checks for infinities, which stops loops from vectorising.
complex times(complex a, complex b)
{
    return { a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real() };
}

GPUDSP_VECTORISED void add_products(const complex* __restrict bins,
                                    const complex* __restrict table,
                                    std::int64_t count,
                                    complex* __restrict sums)
{
    for (std::int64_t i = 0; i < count; ++i) {
        sums[i] += times(bins[i], table[i]);
    }
}

//! The same for a real input's negative frequencies, which mirror the bins from `bins` down.
GPUDSP_VECTORISED void add_mirrored_products(const complex* __restrict bins,
                                             const complex* __restrict table,
                                             std::int64_t count,
                                             complex* __restrict sums)
{
    for (std::int64_t i = 0; i < count; ++i) {
        sums[i] += times(std::conj(bins[-i]), table[i]);
    }
}

std::complex<double> phasor(turns angle)
{
    return std::polar(
        1.0, static_cast<double>(static_cast<std::int64_t>(angle)) * (2 * compute::pi * 0x1p-64));
}

GPUDSP_VECTORISED void rotate(const complex* __restrict points,
                              std::size_t count,
                              turns first,
                              turns step,
                              bool real,
                              float* __restrict output)
{
    constexpr std::size_t run = 32;
    std::array<complex, run> within{};
    const std::complex<double> one_step = phasor(step);
    std::complex<double> run_step = 1;
    for (std::size_t i = 0; i < std::min(run, count); ++i) {
        within[i] = complex(run_step);
        run_step *= one_step;
    }
    std::complex<double> run_start = phasor(first);
    for (std::size_t start = 0; start < count; start += run) {
        const complex base(run_start);
        const std::size_t size = std::min(run, count - start);
        if (real) {
            for (std::size_t i = 0; i < size; ++i) {
                output[start + i] = times(points[start + i], times(base, within[i])).real();
            }
        } else {
            auto* samples = reinterpret_cast<complex*>(output) + start;
            for (std::size_t i = 0; i < size; ++i) {
                samples[i] = times(points[start + i], times(base, within[i]));
            }
        }
        run_start *= run_step;
    }
}

template <typename Sample>
void interleave_as(const interleaving& work)
{
    const auto* series = static_cast<const Sample*>(work.series);
    auto* rows = static_cast<Sample*>(work.rows);
    constexpr std::size_t tile = 16;
    compute::parallel_ranges(
        work.length,
        compute::round_up(points_per_task / work.channels, tile),
        [&](std::size_t first, std::size_t count) {
            for (std::size_t top = first; top < first + count; top += tile) {
                for (std::size_t channel = 0; channel < work.channels; ++channel) {
                    for (std::size_t row = top; row < std::min(top + tile, first + count); ++row) {
                        rows[row * work.channels + channel] = series[channel * work.pitch + row];
                    }
                }
            }
        });
}

class cpu_backend : public backend
{
public:
    cpu_backend(const plan& sizes, int most_frames)
        : d_plan(sizes),
          d_stored_bins(sizes.format.is_complex ? sizes.fft_size : sizes.fft_size / 2 + 1),
          d_pitch(compute::round_up(d_stored_bins, 8)),
          d_frames_per_task(std::max<std::size_t>(1, points_per_task / sizes.fft_size)),
          d_batch(static_cast<int>(
              std::min<std::size_t>(most_frames, 2 * d_frames_per_task * compute::thread_count()))),
          d_spectra(compute::allocate_on_host(d_batch * d_pitch * sizeof(complex),
                                              "the channelizer's spectra")),
          d_forward(sizes.fft_size, sizes.format.is_complex)
    {
        for (const channel_plan& one : sizes.channels) {
            d_inverses.try_emplace(one.inverse_size, one.inverse_size, compute::direction::inverse);
        }
    }

    void set_jobs(job_groups groups) override { d_groups = std::move(groups); }

    void run(const frame_run& work) override
    {
        for (int first = 0; first < work.frames; first += d_batch) {
            const std::size_t frames = std::min(d_batch, work.frames - first);
            compute::parallel_ranges(
                frames, d_frames_per_task, [&](std::size_t start, std::size_t count) {
                    for (std::size_t frame = start; frame < start + count; ++frame) {
                        transform(work, work.first_frame + first + frame, spectrum(frame));
                    }
                });
            for (const auto& entry : d_groups) {
                const job_group& group = entry.second;
                const std::size_t jobs = group.jobs.size();
                const std::size_t per_task = std::max<std::size_t>(
                    1, points_per_task / std::max({ group.inverse_size, group.jobs[0].bins, 64 }));
                compute::parallel_ranges(
                    frames * jobs, per_task, [&](std::size_t start, std::size_t count) {
                        for (std::size_t i = start; i < start + count; ++i) {
                            filter(group,
                                   group.jobs[i % jobs],
                                   spectrum(i / jobs),
                                   work.first_frame,
                                   first + i / jobs);
                        }
                    });
            }
        }
    }

    void interleave(const interleaving& work) override
    {
        work.real ? interleave_as<float>(work) : interleave_as<complex>(work);
    }

private:
    complex* spectrum(std::size_t frame) const
    {
        return d_spectra.data<complex>() + frame * d_pitch;
    }

    void transform(const frame_run& work, std::int64_t frame, complex* bins) const
    {
        const std::int64_t parts = d_plan.format.is_complex ? 2 : 1;
        auto* values = compute::thread_scratch<float, cpu_backend>(d_plan.fft_size * parts);
        const std::int64_t start = frame * d_plan.hop - d_plan.overlap;
        const std::int64_t first = std::max<std::int64_t>(start, 0);
        const std::int64_t end = std::min(start + d_plan.fft_size, work.end_sample);
        if (end - first < d_plan.fft_size) {
            std::fill_n(values, d_plan.fft_size * parts, 0.0F);
        }
        samples::with_values(d_plan.format.encoding, work.ring, [&](auto ring) {
            for (std::int64_t sample = first; sample < end;) {
                const std::int64_t place = (sample - work.origin) & work.ring_mask;
                const std::int64_t count = std::min(end - sample, work.ring_mask + 1 - place);
                std::transform(ring + place * parts,
                               ring + (place + count) * parts,
                               values + (sample - start) * parts,
                               [](auto value) { return samples::decode(value); });
                sample += count;
            }
        });
        d_forward.run(values, bins);
    }

    void fold(const job& one, const complex* bins, std::int64_t size, complex* points) const
    {
        std::fill_n(points, size, 0);
        std::int64_t bin = one.first_bin;
        std::int64_t point = 0;
        for (std::int64_t done = 0; done < one.bins;) {
            const bool stored = bin < d_stored_bins;
            const std::int64_t count =
                std::min({ one.bins - done,
                           size - point,
                           (stored ? d_stored_bins : d_plan.fft_size) - bin });
            if (stored) {
                add_products(bins + bin, one.table + done, count, points + point);
            } else {
                add_mirrored_products(
                    bins + d_plan.fft_size - bin, one.table + done, count, points + point);
            }
            done += count;
            bin = bin + count == d_plan.fft_size ? 0 : bin + count;
            point = point + count == size ? 0 : point + count;
        }
    }

    //! `frame` counts within the round.
    void filter(const job_group& group,
                const job& one,
                const complex* bins,
                std::int64_t first_frame,
                std::int64_t frame) const
    {
        const std::int64_t frame_output = (first_frame + frame) * group.kept;
        const std::int64_t first = std::max(frame_output, one.first_output);
        const std::int64_t end = std::min(frame_output + group.kept, one.end_output);
        if (first >= end) {
            return;
        }
        const std::size_t pitch = compute::round_up(group.inverse_size, 8);
        auto* folded = compute::thread_scratch<complex, cpu_backend>(2 * pitch);
        complex* points = folded + pitch;
        fold(one, bins, group.inverse_size, folded);
        d_inverses.at(group.inverse_size).run(folded, points);
        const auto point = static_cast<int>(group.inverse_size - group.kept + first - frame_output);
        rotate(points + point,
               end - first,
               one.rotation(first, point),
               one.point_step - one.step,
               one.real,
               one.output + (first - first_frame * group.kept) * (one.real ? 1 : 2));
    }

    const plan& d_plan;
    std::int64_t d_stored_bins;
    std::size_t d_pitch;
    std::size_t d_frames_per_task;
    int d_batch;
    compute::buffer d_spectra;
    compute::cpu_forward_fft d_forward;
    std::map<int, compute::cpu_fft<float>> d_inverses;
    job_groups d_groups;
};

} // namespace

std::unique_ptr<backend> make_cpu_backend(const plan& sizes, int most_frames)
{
    return std::make_unique<cpu_backend>(sizes, most_frames);
}

} // namespace gr::gpudsp::channelize
