// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/radio/spectrum/plan.h"

#include "core/samples/choice.h"
#include "core/samples/decode.h"
#include "core/samples/require_unpacked.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::gpudsp::welch {
namespace {

constexpr int smallest_size = 4;
constexpr int largest_size = 1 << 22;
// Keeps the samples of one average countable in 64 bits.
constexpr std::int64_t most_averages = std::int64_t{ 1 } << 40;

void check(const settings& asked)
{
    samples::require_unpacked(asked.format, "the spectrum");
    require(asked.format.polarisations == 1 && asked.format.trials == 1,
            "format is {}; a spectrum takes one polarisation and one DM, so pick them out first",
            asked.format.to_string());
    require(asked.size >= smallest_size && asked.size <= largest_size,
            "size is {}; give {} to {} samples",
            asked.size,
            smallest_size,
            largest_size);
    require(asked.averages >= 1 && asked.averages <= most_averages,
            "averages is {}; give 1 to 2^40 FFTs",
            asked.averages);
    require(asked.overlap >= 0 && asked.overlap < asked.size,
            "overlap is {}; give 0 to {} samples, which is less than the size",
            asked.overlap,
            asked.size - 1);
    require(asked.channel >= 0 && asked.channel < asked.format.channels,
            "channel is {}, which the input does not have; give 0 to {}",
            asked.channel,
            asked.format.channels - 1);
}

} // namespace

plan::plan(welch::settings asked) : settings(std::move(asked))
{
    choice("scale", settings.scale, { "power", "magnitude", "density" });
    check(settings);
    const int size = settings.size;
    bins = settings.format.is_complex ? size : (size + 1) / 2;
    hop = size - settings.overlap;
    group_size = std::clamp((1 << 16) / size, 1, 64);

    const std::vector<double> values = window_values(settings.window, size);
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    const bool per_hertz = settings.scale == "density";
    require(per_hertz || std::abs(sum) > 1e-6,
            "window sums to 0, so a tone has no level; give other values, or use scale density");
    noise_bandwidth = size * squares / (sum * sum);

    const double gain =
        (per_hertz ? std::sqrt(squares) : sum) * samples::full_scale(settings.format.encoding);
    window.reserve(size);
    for (const double value : values) {
        window.push_back(static_cast<float>(value / gain));
    }
}

double plan::frequency_of(double bin, const stream_description& input) const
{
    const int real_dc = input.lower_sideband ? bins - 1 : 0;
    const int dc = settings.format.is_complex ? bins / 2 : real_dc;
    const std::vector<double>& listed = input.frequencies;
    const bool lists_all = listed.size() == static_cast<std::size_t>(settings.format.channels);
    const double center = listed.empty() ? 0 : listed[lists_all ? settings.channel : 0];
    return center + (bin - dc) * input.sample_rate / settings.size;
}

stream_description plan::describe_output(const stream_description& input) const
{
    require(std::isfinite(input.sample_rate) && input.sample_rate >= 0,
            "the input's rate is {}; mend its tags, or give sample_rate",
            input.sample_rate);
    require(input.sample_rate > 0 || settings.scale != "density",
            "scale density needs the input's rate, which no tag gives; give sample_rate");
    const double middle = frequency_of((bins - 1) / 2.0, input);
    require(std::isfinite(middle),
            "the input's frequency is {}; mend its tags, or give center_freq",
            middle);

    stream_description output = input;
    // Readers rebuild the list from its middle, which saves megabytes of tags at each retune.
    output.frequencies.assign(input.sample_rate > 0 ? 1 : 0, middle);
    output.channel_width = input.sample_rate / settings.size;
    output.sample_rate = input.sample_rate / static_cast<double>(hop * settings.averages);
    output.lower_sideband = false;
    output.product = "I";
    output.fft_size = output.overlap = output.fft_span = 0;
    return output;
}

} // namespace gr::gpudsp::welch
