// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/arithmetic.h"
#include "core/compute/cpu_fft.h"
#include "core/compute/parallel.h"
#include "core/compute/thread_scratch.h"
#include "engines/pulsar/dedisperser/cpu_loops.h"
#include "engines/pulsar/dedisperser/frame_reader.h"
#include "engines/pulsar/dedisperser/unpair.h"

#include <algorithm>
#include <array>

namespace gr::gpudsp::dedisperse {
namespace {

using complex = std::complex<float>;

float* floats(complex* values) { return reinterpret_cast<float*>(values); }

//! Keeps arrays that follow one another aligned.
std::size_t padded(int points) { return compute::round_up<std::size_t>(points, 8); }

class cpu_backend : public backend
{
public:
    cpu_backend(const plan& job, const workspace& cut)
        : d_job(job),
          d_cut(cut),
          d_layout(job.layout()),
          d_taper(job.taper()),
          d_forward(job.fft_size, compute::direction::forward),
          d_inverse(job.bins),
          d_spectra(compute::allocate_on_host(cut.spectrum_points(job) / job.fft_size *
                                                  padded(job.fft_size) * sizeof(complex),
                                              "the spectra"))
    {
        for (int k = 0; job.is_real() && k <= job.fft_size / 2; ++k) {
            const std::complex<double> w = std::polar(1.0, -compute::pi * k / job.fft_size);
            d_unpairing.push_back({ static_cast<float>(w.real()), static_cast<float>(w.imag()) });
        }
    }

    void transform(const history_view& input, const piece& work) override
    {
        const frame_reader reader(d_job, input, work.first_frame);
        const int channels = d_job.settings.channels;
        const int trials = d_job.output.trials;
        for (int first = 0; first < d_job.subbands; first += d_cut.subbands) {
            const int subbands = std::min(d_cut.subbands, d_job.subbands - first);
            for_each(work.frames, subbands, [&](int frame, int subband) {
                samples::with_any_values(d_job.settings.input, input.items, [&](auto items) {
                    forward(reader, items, frame, first + subband);
                });
            });
            // With few channels and trials, the frames are shared out as well. Moments are not
            // shared, since their tasks would add to one place.
            const int tasks = subbands * channels * trials;
            const int shares =
                work.moments != nullptr
                    ? 1
                    : std::clamp(4 * compute::thread_count() / tasks, 1, work.frames);
            for_each(tasks, shares, [&](int task, int share) {
                inverse(work, task % trials, first * channels + task / trials, share, shares);
            });
        }
    }

    void gather(const gathering& work) override
    {
        if (work.per_row == 1) {
            transpose(work, [](const gathering& own, std::size_t series, std::int64_t row) {
                own.rows[row * own.series + series] =
                    own.finish(series, own.sums[series * own.pitch + row]);
            });
        } else {
            transpose(work, [](const gathering& own, std::size_t series, std::int64_t row) {
                own.store(series, row, own.total(series, row, 0, 1));
            });
        }
    }

private:
    //! In tiles that fit the first-level cache.
    template <typename Move>
    static void transpose(const gathering& work, const Move& move)
    {
        constexpr std::size_t tile = 64;
        const std::size_t across = compute::divide_up(work.series, tile);
        const auto rows = static_cast<std::size_t>(work.all_rows());
        const std::size_t tall = tile * std::max<std::size_t>(1, 4 * tile / work.series);
        compute::parallel_for(across * compute::divide_up(rows, tall), [&](std::size_t task) {
            const std::size_t left = task % across * tile;
            const std::size_t right = std::min(left + tile, work.series);
            const auto top = static_cast<std::int64_t>(task / across * tall);
            const auto bottom = static_cast<std::int64_t>(std::min(top + tall, rows));
            const gathering local = work;
            for (std::size_t strip = left; strip < right; strip += 16) {
                for (std::int64_t row = top; row < bottom; ++row) {
                    for (std::size_t series = strip; series < std::min(strip + 16, right);
                         ++series) {
                        move(local, series, row);
                    }
                }
            }
        });
    }

    template <typename Task>
    static void for_each(int outer, int inner, const Task& task)
    {
        compute::parallel_for(static_cast<std::size_t>(outer) * inner, [&](std::size_t index) {
            task(static_cast<int>(index / inner), static_cast<int>(index % inner));
        });
    }

    complex* spectrum(int subband, int frame, int polarisation) const
    {
        const std::size_t index = static_cast<std::size_t>(subband % d_cut.subbands) * d_cut.frames;
        return d_spectra.data<complex>() +
               ((index + frame) * d_job.polarisations + polarisation) * padded(d_job.fft_size);
    }

    template <typename Values>
    void forward(const frame_reader& reader, Values items, int frame, int subband) const
    {
        const std::size_t stride = padded(d_job.fft_size);
        const int polarisations = d_job.polarisations;
        auto* unpacked =
            compute::thread_scratch<complex, cpu_backend>((polarisations + 1) * stride);
        const auto unpack = [&](auto is_whole) {
            const frame_reader local = reader;
            for (int sample = 0, size = d_job.fft_size; sample < size; ++sample) {
                for (int p = 0; p < polarisations; ++p) {
                    unpacked[p * stride + sample] = local.read<complex, decltype(is_whole)::value>(
                        items, frame, sample, subband, p);
                }
            }
        };
        if (reader.is_whole(frame, d_job.fft_size)) {
            unpack(std::true_type());
        } else {
            unpack(std::false_type());
        }
        // The second polarisation's bins take the place of the first one's samples.
        const std::array<complex*, 2> whole{ unpacked + polarisations * stride, unpacked };
        for (int p = 0; p < polarisations; ++p) {
            d_forward.run(unpacked + p * stride, whole[p]);
            if (d_job.is_real()) {
                unpair_all(reinterpret_cast<point*>(whole[p]));
            }
        }
        if (d_job.settings.rm != 0) {
            derotate(
                subband, reinterpret_cast<point*>(whole[0]), reinterpret_cast<point*>(whole[1]));
        }
        for (int p = 0; p < polarisations; ++p) {
            for (int first_bin = 0; first_bin < d_job.fft_size; first_bin += d_job.bins) {
                d_inverse.arrange(whole[p] + first_bin, spectrum(subband, frame, p) + first_bin);
            }
        }
    }

    void derotate(int subband, point* first, point* second) const
    {
        const derotation turn = d_job.faraday();
        const double centre =
            d_job.centres_mhz[std::size_t{ 1 } * subband * d_job.settings.channels];
        for (int bin = 0, half = d_job.bins / 2; bin < d_job.fft_size; ++bin) {
            turn(centre + (bin - half) * d_job.bin_mhz, first[bin], second[bin]);
        }
    }

    void unpair_all(point* bins) const
    {
        unpair_dc(bins[0]);
        for (int k = 1, size = d_job.fft_size; k <= size / 2; ++k) {
            unpair(bins[k], bins[size - k], d_unpairing[k]);
        }
    }

    //! Does every `shares`th frame of one trial and channel. `channel` counts across subbands.
    void inverse(const piece& work, int trial, int channel, int share, int shares) const
    {
        const int bins = d_job.bins;
        auto* filter = compute::thread_scratch<complex, cpu_backend>(4 * padded(bins));
        complex* spare = filter + padded(bins);
        complex* voltages = spare + padded(bins);
        fill_filter(chirp(d_job.settings.dms[trial], d_job.centres_mhz[channel], d_job.bin_mhz),
                    d_taper.data(),
                    bins,
                    floats(spare));
        d_inverse.arrange(spare, filter);

        const int channels = d_job.settings.channels;
        const std::size_t first_bin = static_cast<std::size_t>(channel % channels) * bins;
        for (int frame = share; frame < work.frames; frame += shares) {
            for (int p = 0; p < d_job.polarisations; ++p) {
                d_inverse.run(spectrum(channel / channels, frame, p) + first_bin,
                              filter,
                              voltages + p * padded(bins));
            }
            complex* x = voltages + d_job.dropped + work.begin;
            const float* y = d_job.polarisations == 2 ? floats(x + padded(bins)) : nullptr;
            store(work, frame, trial, d_job.columns[channel], { floats(x), y }, floats(spare));
        }
    }

    //! Detects the kept voltages of one frame. `spare` has room for one float of each.
    void store(const piece& work,
               int frame,
               int trial,
               int column,
               voltage_arrays kept,
               float* spare) const
    {
        const int count = work.end - work.begin;
        const std::size_t earlier = static_cast<std::size_t>(frame) * count / d_job.presum;
        for (int index = 0; index < d_layout.floats; ++index) {
            const std::size_t series = d_layout.series(trial, index, column);
            if (work.moments != nullptr) {
                detect(d_layout.kind, index, kept, count, spare);
                add_moments(spare, count, work.moments + 2 * series);
                continue;
            }
            float* sums = work.sums + series * work.pitch + earlier;
            if (d_job.presum == 1) {
                detect(d_layout.kind, index, kept, count, sums);
            } else if (d_layout.kind == product::intensity && d_job.presum == 16) {
                add_intensities(kept, count, sums);
            } else {
                detect(d_layout.kind, index, kept, count, spare);
                add_runs(spare, count, d_job.presum, sums);
            }
        }
    }

    const plan& d_job;
    const workspace& d_cut;
    row_layout d_layout;
    std::vector<float> d_taper;
    compute::cpu_fft<float> d_forward;
    compute::cpu_product_fft d_inverse;
    compute::buffer d_spectra;
    std::vector<point> d_unpairing;
};

} // namespace

std::unique_ptr<backend> make_cpu_backend(const plan& job, const workspace& cut)
{
    return std::make_unique<cpu_backend>(job, cut);
}

} // namespace gr::gpudsp::dedisperse
