// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/iq/header.h"

#include "core/samples/require.h"
#include "formats/iq/names.h"

#include <algorithm>
#include <cmath>

namespace gr::gpudsp::formats {
namespace {

sample_coding coding_named(const std::string& sample_type)
{
    if (const std::optional<sample_coding> coding = sample_coding::named(sample_type)) {
        return *coding;
    }
    reject("sample type '{}' is unknown; write c (complex) or r (real), then s8, u8, s16, "
           "u16, s24, s32, u32, f32 or f64, and _be if it is big-endian, such as 'cs16'",
           sample_type);
}

void choose_channels(iq_header& header, std::optional<int> channel)
{
    sample_coding& coding = header.coding;
    if (!channel) {
        if (header.kind == "wav" && coding.channels == 2) {
            coding.is_complex = true;
            coding.channels = 1;
        }
        return;
    }
    require(*channel >= 0 && *channel < coding.channels,
            "channel (--input-channel) is {}, but {} has {}; choose one from 0 to {}",
            *channel,
            header.name,
            coding.channels,
            coding.channels - 1);
    coding.picked = channel;
    for (capture& each : header.captures) {
        if (each.frequencies.size() > 1) {
            each.frequencies = { each.frequencies.at(*channel) };
        }
    }
}

void set_center(iq_header& header, double center_freq)
{
    const std::vector<double> first = header.captures[0].frequencies;
    bool retunes = false;
    for (capture& each : header.captures) {
        retunes = retunes || (!first.empty() && each.frequencies != first);
        stream_description band;
        band.frequencies = each.frequencies;
        if (each.frequencies.size() <= 1) {
            each.frequencies = { center_freq };
            continue;
        }
        const double shift = center_freq - band.center_frequency();
        for (double& frequency : each.frequencies) {
            frequency += shift;
        }
    }
    if (retunes) {
        header.warnings.push_back(
            fmt::format("{} changes its frequency, and the given centre frequency hides that; "
                        "leave it out to follow the recording",
                        header.name));
    }
}

void set_rates(iq_header& header, double stated)
{
    std::vector<capture>& captures = header.captures;
    const auto rated = std::find_if(
        captures.begin(), captures.end(), [](const capture& each) { return each.sample_rate > 0; });
    // Where the recording has no rate of its own, each capture's holds until the next.
    double rate = rated == captures.end() ? 0 : rated->sample_rate;
    bool changes = false;
    for (capture& each : captures) {
        const double own = each.sample_rate > 0 ? each.sample_rate : header.sample_rate;
        changes = changes || (own > 0 && own != rate && &each != captures.data());
        rate = own > 0 ? own : rate;
        each.sample_rate = stated > 0 ? stated : rate;
    }
    header.sample_rate = captures[0].sample_rate;
    if (changes && stated > 0) {
        header.warnings.push_back(
            fmt::format("{} changes its sample rate, and the given rate hides that; leave it out "
                        "to follow the recording",
                        header.name));
    }
}

void mark_changes(std::vector<capture>& captures)
{
    for (std::size_t index = 1; index < captures.size(); ++index) {
        capture& now = captures[index];
        const capture& before = captures[index - 1];
        now.is_change = now.time || now.frequencies != before.frequencies ||
                        now.sample_rate != before.sample_rate ||
                        now.counted - before.counted != now.first - before.first;
    }
}

void fill_in_times(iq_header& header)
{
    std::vector<capture>& captures = header.captures;
    const bool has_gaps = std::any_of(captures.begin(), captures.end(), [&](const capture& each) {
        return each.counted - each.first != captures[0].counted;
    });
    if (header.sample_rate == 0) {
        if (has_gaps) {
            header.warnings.push_back(fmt::format(
                "{} has gaps, which cannot be timed without a sample rate; give one", header.name));
        }
        return;
    }
    const auto timed = std::find_if(
        captures.begin(), captures.end(), [](const capture& each) { return each.time; });
    if (timed == captures.end() && !has_gaps) {
        return;
    }
    // Only rx_time can show a gap, so a recording without a date counts from 0, as a radio does.
    const auto first = timed == captures.end() ? captures.begin() : timed;
    first->time = first->time.value_or(timestamp());
    for (auto each = first; each != captures.begin(); --each) {
        capture& before = *(each - 1);
        before.time = each->time.value_or(timestamp())
                          .advanced(before.counted - each->counted, before.sample_rate);
    }
    // Counting from the last stated time or new rate keeps roundings from adding up.
    auto known = first;
    for (auto each = first + 1; each != captures.end(); ++each) {
        const bool is_stated = each->time.has_value();
        if (!is_stated) {
            each->time = known->time.value_or(timestamp())
                             .advanced(each->counted - known->counted, known->sample_rate);
        }
        if (is_stated || each->sample_rate != known->sample_rate) {
            known = each;
        }
    }
}

} // namespace

void iq_header::settle(const recording_options& options)
{
    choose_channels(*this, options.channel);
    if (!options.sample_type.empty()) {
        const std::string given = coding_named(options.sample_type).name();
        const bool is_stereo = kind == "wav" && coding.is_complex;
        require(
            given == coding.name() || given == coding.format().sample_type(),
            "the sample type is given as {}, but the header of {} says {}; leave the type out{}",
            options.sample_type,
            name,
            coding.name(),
            is_stereo && given[0] == 'r' ? ", and choose a channel to get real samples" : "");
    }
    set_rates(*this, options.sample_rate);
    if (const std::optional<double> center = options.stated_center()) {
        set_center(*this, *center);
    }
    mark_changes(captures);
    fill_in_times(*this);
}

std::size_t iq_header::capture_at(std::int64_t sample) const
{
    const auto after =
        std::partition_point(captures.begin(), captures.end(), [&](const capture& each) {
            return each.first <= sample;
        });
    return after - captures.begin() - 1;
}

stream_description iq_header::description_at(std::int64_t sample) const
{
    const capture& current = captures[capture_at(sample)];
    stream_description description;
    description.origin = name;
    description.sample_rate = current.sample_rate;
    description.lower_sideband = lower_sideband;
    description.frequencies = current.frequencies;
    if (current.frequencies.size() == 1) {
        description.frequencies.assign(coding.format().channels, current.frequencies[0]);
    }
    if (sample == current.first) {
        description.start_time = current.time;
    } else if (current.time && sample_rate > 0) {
        description.start_time =
            current.time->advanced(sample - current.first, current.sample_rate);
    }
    return description;
}

std::optional<sample_coding> raw_coding(const std::string& name, const recording_options& options)
{
    if (!options.sample_type.empty()) {
        return coding_named(options.sample_type);
    }
    return coding_of_extension(name);
}

iq_header raw_header(const std::string& name, const recording_options& options)
{
    if (const std::optional<sample_coding> coding = raw_coding(name, options)) {
        iq_header header;
        header.name = name;
        header.kind = "raw";
        header.coding = *coding;
        return header;
    }
    reject("{} has no header or metadata, and its name gives no sample type; give "
           "sample_type (--format), such as cu8, cs16 or cf32",
           name);
}

std::string partial_sample_warning(const iq_header& header, std::int64_t bytes)
{
    return fmt::format(
        "{} ends with a partial sample, {} of {} bytes, which is left out; it is cut "
        "short, or its type is not {}",
        header.name,
        bytes,
        header.coding.frame_size(),
        header.coding.name());
}

} // namespace gr::gpudsp::formats
