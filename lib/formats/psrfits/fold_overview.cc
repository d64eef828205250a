// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/psrfits/fold_overview.h"

#include "core/samples/dispersion.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::gpudsp::formats {
namespace {

double middle_value(std::vector<double> values)
{
    const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

void add_to(std::vector<double>& sum, const std::vector<double>& more)
{
    std::transform(sum.begin(), sum.end(), more.begin(), sum.begin(), std::plus());
}

//! Nothing if it is constant.
std::vector<double>
weighted_intensity(const folded_profiles& folded, std::size_t channel, bool has_two_powers)
{
    std::vector<double> values(folded.profile(0, channel),
                               folded.profile(0, channel) + folded.bins);
    for (std::size_t bin = 0; has_two_powers && bin < folded.bins; ++bin) {
        values[bin] += folded.profile(1, channel)[bin];
    }
    const auto bins = static_cast<double>(folded.bins);
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / bins;
    double variance = 0;
    for (double& value : values) {
        value -= mean;
        variance += value * value / bins;
    }
    if (!(variance > 0)) {
        return {};
    }
    // In units of the channel's own noise, so that neither its gain nor interference counts.
    const double gain = std::sqrt(folded.weight(channel) / variance);
    for (double& value : values) {
        value *= gain;
    }
    return values;
}

} // namespace

void fold_overview::add(const folded_profiles& folded, const stream_description& description)
{
    const kernel::subintegration& facts = folded.facts;
    const std::size_t channels = facts.channels;
    const std::size_t most_rows = std::clamp<std::size_t>((1 << 20) / folded.bins, 1, 64) * 2;
    const std::vector<double> blank(folded.bins);
    d_by_frequency.resize(std::min(channels, most_rows), blank);
    if (d_subints == most_rows * d_subints_in_row) {
        for (std::size_t row = 0; row < most_rows / 2; ++row) {
            add_to(d_by_time[2 * row], d_by_time[2 * row + 1]);
            d_by_time[row].swap(d_by_time[2 * row]);
        }
        d_by_time.resize(most_rows / 2);
        d_subints_in_row *= 2;
    }
    d_by_time.resize(d_subints++ / d_subints_in_row + 1, blank);
    d_seconds += facts.seconds;

    const bool has_two_powers = facts.products > 1 && description.product != "IQUV";
    for (std::size_t channel = 0; channel < channels; ++channel) {
        std::vector<double> values = weighted_intensity(folded, channel, has_two_powers);
        const double own =
            description.aligned ? description.aligned_frequency : description.frequencies[channel];
        const double turns =
            (dispersion_delay(facts.dm, own) - dispersion_delay(facts.dm, facts.frequency)) /
            facts.period;
        if (values.empty() || !std::isfinite(turns)) {
            continue;
        }
        const auto bins = static_cast<std::int64_t>(folded.bins);
        const std::int64_t late =
            std::llround((turns - std::floor(turns)) * static_cast<double>(bins));
        std::rotate(values.begin(), values.begin() + late % bins, values.end());
        add_to(d_by_frequency[channel * d_by_frequency.size() / channels], values);
        add_to(d_by_time.back(), values);
    }
}

std::vector<float> fold_overview::profile() const
{
    if (d_by_frequency.empty()) {
        return {};
    }
    std::vector<double> sum(d_by_frequency[0].size());
    for (const std::vector<double>& row : d_by_frequency) {
        add_to(sum, row);
    }
    const double level = middle_value(sum);
    std::vector<double> apart(sum.size());
    std::transform(
        sum.begin(), sum.end(), apart.begin(), [&](double v) { return std::abs(v - level); });
    const double deviation = 1.4826 * middle_value(apart);
    std::vector<float> scores(sum.size());
    std::transform(sum.begin(), sum.end(), scores.begin(), [&](double value) {
        return static_cast<float>((value - level) / (deviation > 0 ? deviation : 1));
    });
    return scores;
}

} // namespace gr::gpudsp::formats
