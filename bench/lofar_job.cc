// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/lofar_job.h"

#include "bench/reference.h"
#include "core/compute/parallel.h"
#include "core/samples/require.h"

#include <gnuradio/gpudsp/kernel/dedisperser.h>

#include <algorithm>
#include <numeric>

namespace gr::gpudsp::bench {
namespace {

// Rounding alone moves a value across a step now and then.
constexpr double tolerance_in_levels = 0.1;

stream_description describe_input(const stream_format& format)
{
    stream_description description;
    constexpr double width = 195312.5;
    description.sample_rate = format.is_complex ? width : 2 * width;
    for (int subband = 0; subband < format.channels; ++subband) {
        description.frequencies.push_back(140.625e6 + subband * width);
    }
    return description;
}

} // namespace

lofar_settings::lofar_settings() : settings{ stream_format("cs8", 20, 2), {}, 8, 16 }
{
    spread_dms(80);
    fft_size = 65536;
    overlap = 2048;
}

void lofar_settings::spread_dms(int trials, double top)
{
    dms.resize(trials);
    // As before a requantiser to 8 bits.
    allows_half = dms.size() >= kernel::dedisperser::fewest_dms_for_half;
    for (int trial = 0; trial < trials; ++trial) {
        dms[trial] = (trial + 0.5) * top / trials;
    }
}

lofar_job::lofar_job(const lofar_settings& asked)
    : input(describe_input(asked.input)), job(asked, input), noise(asked.input)
{
}

double lofar_job::sample_dms_per_row() const
{
    return static_cast<double>(job.settings.decimation) * job.output.channels * job.output.trials;
}

double lofar_job::check_levels(const std::vector<std::uint8_t>& rows,
                               const std::vector<samples::scale>& scales,
                               std::int64_t frame,
                               std::int64_t period) const
{
    const signal sample = [&](std::int64_t index, int subband, int polarisation) {
        return index < 0 ? 0
                         : noise.sample(index % period, subband * job.polarisations + polarisation);
    };
    const int channels = job.settings.channels;
    const int decimation = job.settings.decimation;
    const int trials = job.output.trials;
    const int series_checked = std::clamp((1 << 23) / job.fft_size, 2, 16);
    std::vector<double> squares(series_checked);
    compute::parallel_for(series_checked, [&](std::size_t task) {
        const auto probe = static_cast<int>(task);
        const int trial = trials - 1 - probe * trials / series_checked;
        const int channel = 31 * probe % job.output.channels;
        const std::vector<double> powers = reference_powers(job,
                                                            input,
                                                            sample,
                                                            frame,
                                                            channel / channels,
                                                            channel % channels,
                                                            job.settings.dms[trial]);
        const std::size_t series =
            (trial * job.output.polarisations + 1) * job.output.channels - 1 - channel;
        const samples::scale scale = scales.at(series);
        for (std::size_t row = 0; row < rows_per_frame(); ++row) {
            const double* first = &powers[row * decimation];
            const double power = std::accumulate(first, first + decimation, 0.0) / decimation;
            const double level = std::floor(32 * (power - scale.mean) / scale.sigma + 96);
            squares[task] += std::pow(
                rows[row * job.output.values() + series] - std::clamp(level, 0.0, 255.0), 2);
        }
    });
    const double error = std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0) /
                                   static_cast<double>(series_checked * rows_per_frame()));
    if (!(error < tolerance_in_levels)) {
        fail("the benchmark's output is wrong: it is {} levels rms from the reference", error);
    }
    return error;
}

} // namespace gr::gpudsp::bench
