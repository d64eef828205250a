// SPDX-License-Identifier: GPL-3.0-or-later
// Tones between bins, from windowed subsamples at three prime strides.
#include "core/compute/row_fft.h"
#include "engines/radio/sparse/held_out.h"
#include "engines/radio/sparse/leakage.h"
#include "engines/radio/sparse/noise_floor.h"
#include "engines/radio/sparse/selection.h"
#include "engines/radio/sparse/stride_steps.h"

namespace gr::gpudsp::sparse {
namespace {

constexpr const char* for_strides = "the sparse tone finder";

class sparse_tones : public finder
{
public:
    sparse_tones(const settings& asked, const devices& on)
        : d_asked(asked),
          d_on(on),
          d_plan(asked),
          d_cells(stride_count * d_plan.length),
          d_rows(on, d_plan.samples_read(), for_strides),
          d_fft(compute::make_row_fft<float>(
              on.worker, d_plan.length, std::size_t{ stride_count } * shift_count)),
          d_sums(on.worker.allocate(d_cells * sizeof(double), for_strides)),
          d_noise(on.worker, d_cells, median_of_shifts),
          d_peaks(on.worker, d_cells, d_plan.peaks),
          d_held_out(asked, on, [&](unsigned position) { return d_plan.reads(position); })
    {
    }

    answer find(const frame& samples, const bin_ports& /*ports*/) override
    {
        compute::run_each(
            d_on.reader, d_cells, subsample_step{ d_plan, samples, d_rows.destination() }, 1024);
        complex<float>* rows = d_rows.deliver();
        d_fft->run(rows, rows);
        compute::run_each(
            d_on.worker, d_cells, shift_power_step{ rows, d_plan.length, d_sums.data<double>() });

        shortlist& list = d_peaks.list();
        report* result = list.list().result;
        const aliased_peaks source{ d_sums.data<double>(), d_plan.length };
        const unfold_step unfold{
            d_plan, rows, source, false_alarm_limit(d_asked) * d_plan.shared_noise(), result
        };
        const double variance =
            d_peaks
                .run(
                    source,
                    [&] { d_noise.measure(source, result); },
                    [&] { compute::run_teams(d_on.worker, d_plan.peaks, unfold); })
                .totals.noise;

        const double noise =
            variance / window_bandwidth * d_plan.length / static_cast<double>(d_asked.size);
        const double least =
            d_asked.threshold_db ? noise * std::pow(10, *d_asked.threshold_db / 10) : 0;
        const double shortest =
            static_cast<double>(d_plan.length) * d_plan.strides[stride_count - 1];
        std::vector<sighting> peaks;
        for (const tone& line : list.fetched_tones()) {
            if (power(line.coefficient) > least) {
                peaks.push_back({ line, noise });
            }
        }
        answer found = answer_of(d_asked, method::sparse, std::move(peaks), shortest);
        found.noise = { noise };
        // A bucket is followed up from a tone of the noise's power on, so this leaves 8 dB.
        found.weakest_seen = 6 * variance;
        d_held_out.measure(samples, found, list);
        return found;
    }

private:
    settings d_asked;
    devices d_on;
    stride_plan d_plan;
    unsigned d_cells;
    gathering<complex<float>> d_rows;
    std::unique_ptr<compute::row_fft<float>> d_fft;
    compute::buffer d_sums;
    noise_floor d_noise;
    selection d_peaks;
    held_out d_held_out;
};

} // namespace

std::unique_ptr<finder> make_sparse_tones(const settings& asked, const devices& on)
{
    return std::make_unique<sparse_tones>(asked, on);
}

} // namespace gr::gpudsp::sparse
