// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/survey.h"

#include "bench/reference.h"
#include "samples/require.h"
#include "simulate/noise.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace gr::gpudsp::bench {
namespace {

constexpr int subbands = 20;
constexpr int channels = 8;
constexpr int trials = 80;
constexpr int decimation = 16;
constexpr std::size_t noise_bytes = std::size_t{ 128 } << 20;
constexpr int series_checked = 16;
// Rounding alone moves a value across a step now and then.
constexpr double tolerance_in_levels = 0.1;

stream_description describe_input()
{
    stream_description description;
    description.sample_rate = 195312.5;
    for (int subband = 0; subband < subbands; ++subband) {
        description.frequencies.push_back(140.625e6 + subband * description.sample_rate);
    }
    return description;
}

dedisperse::settings survey_settings()
{
    dedisperse::settings asked{
        stream_format("cs8", subbands, 2), std::vector<double>(trials), channels, decimation
    };
    std::iota(asked.dms.begin(), asked.dms.end(), 0.5);
    asked.fft_size = 65536;
    asked.overlap = 2048;
    return asked;
}

} // namespace

survey::survey() : input(describe_input()), job(survey_settings(), input), noise(noise_bytes)
{
    for (std::size_t i = 0; i < noise_bytes; i += sizeof(std::uint64_t)) {
        const std::uint64_t bits = simulate::random_bits(1, i);
        std::memcpy(&noise[i], &bits, sizeof bits);
    }
}

double survey::sample_dms_per_row() const { return channels * decimation * subbands * trials; }

double survey::check_levels(const std::vector<std::uint8_t>& rows,
                            const std::vector<samples::scale>& scales,
                            std::int64_t frame,
                            std::int64_t period) const
{
    const signal sample = [&](std::int64_t index, int subband, int polarisation) {
        const std::byte* value =
            &noise[((index % period * subbands + subband) * 2 + polarisation) * 2];
        return std::complex<double>(static_cast<std::int8_t>(value[0]),
                                    static_cast<std::int8_t>(value[1]));
    };
    double squares = 0;
    for (int probe = 0; probe < series_checked; ++probe) {
        const int trial = trials - 1 - 5 * probe;
        const int channel = 31 * probe % job.output.channels;
        const std::vector<double> powers = reference_powers(job,
                                                            input,
                                                            sample,
                                                            frame,
                                                            channel / channels,
                                                            channel % channels,
                                                            job.settings.dms[trial]);
        const std::size_t series = (trial + 1) * job.output.channels - 1 - channel;
        const samples::scale scale = scales.at(series);
        for (std::size_t row = 0; row < rows_per_frame(); ++row) {
            const double* first = &powers[row * decimation];
            const double power = std::accumulate(first, first + decimation, 0.0) / decimation;
            const double level = std::floor(32 * (power - scale.mean) / scale.sigma + 96);
            squares += std::pow(
                rows[row * job.output.values() + series] - std::clamp(level, 0.0, 255.0), 2);
        }
    }
    const double error =
        std::sqrt(squares / static_cast<double>(series_checked * rows_per_frame()));
    if (!(error < tolerance_in_levels)) {
        fail("the benchmark's output is wrong: it is {} levels rms from the reference", error);
    }
    return error;
}

} // namespace gr::gpudsp::bench
