// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/filterbank/reader.h"

#include "core/samples/packed.h"
#include "core/samples/require.h"
#include "formats/common/stretch_reader.h"
#include "formats/filterbank/header.h"
#include "formats/filterbank/notes.h"
#include "formats/filterbank/notes_reader.h"

#include <algorithm>

namespace gr::gpudsp::formats {
namespace {

using nlohmann::ordered_json;

//! The header cannot say what has been done to the spectra.
void add_side_facts(const std::string& path, recording& found)
{
    ordered_json facts;
    try {
        facts = notes::reader(path).facts();
    } catch (const std::runtime_error& problem) {
        found.warnings.emplace_back(problem.what());
    }
    if (facts["dm"].is_number()) {
        found.description.dms = { facts["dm"].get<double>() };
        found.description.aligned = facts["aligned"] == true;
    }
    if (facts["product"] == "IQUV" || facts["product"] == "coherence") {
        found.description.product = facts["product"].get<std::string>();
    }
}

file_layout sigproc_layout(const input_file& file, const recording_options& options)
{
    file_layout layout{ file.path(), describe_filterbank(file, options), {} };
    add_side_facts(file.path(), layout.facts);
    layout.stretches.push_back({ 0, layout.facts.samples, layout.facts.data_offset });
    // tstart resolves 0.6 microseconds at best, and programs round it further.
    layout.time_error = std::max(2e-6, 0.5 / layout.facts.description.sample_rate);
    layout.shares_start = false;
    return layout;
}

bool has_scales(const std::string& path)
{
    notes::reader side_file(path);
    while (const std::optional<ordered_json> event = side_file.next_event()) {
        if (event->contains("mean")) {
            return true;
        }
    }
    return false;
}

//! Turns one file's levels into values, as its side file's events go by.
class restorer
{
public:
    restorer(const std::string& path, const stream_format& stored, bool calibrates)
        : d_side_file(path),
          d_next(d_side_file.next_event()),
          d_rule(samples::level_rule::for_bits(stored.bits())),
          d_calibrates(calibrates),
          d_scales(stored.values(), { NAN, NAN })
    {
    }

    //! Spectra must be asked for in order.
    void restore(std::int64_t spectrum, float* values)
    {
        std::vector<samples::clipped_value> clipped;
        for (; d_next && (*d_next)["spectrum"] <= spectrum; d_next = d_side_file.next_event()) {
            if (d_next->contains("mean")) {
                d_scales = d_side_file.scales_in(*d_next, d_scales.size());
            } else if (d_next->contains("clipped") && (*d_next)["spectrum"] == spectrum) {
                const auto own = d_side_file.clipped_in(*d_next, d_scales.size());
                clipped.insert(clipped.end(), own.begin(), own.end());
            }
        }
        for (std::size_t i = 0; d_calibrates && i < d_scales.size(); ++i) {
            const float score = (values[i] + 0.5F - d_rule.at_mean) / d_rule.per_sigma;
            values[i] = d_scales[i].mean + d_scales[i].sigma * score;
        }
        for (const auto& [place, value] : clipped) {
            const float score = samples::standard_score(value, d_scales[place]);
            values[place] =
                d_calibrates ? value : std::floor(score * d_rule.per_sigma + d_rule.at_mean);
        }
    }

private:
    notes::reader d_side_file;
    std::optional<ordered_json> d_next;
    samples::level_rule d_rule;
    bool d_calibrates;
    std::vector<samples::scale> d_scales;
};

class restoring_reader : public recording_reader
{
public:
    restoring_reader(reader_ptr stored, const std::vector<std::string>& paths, bool calibrates)
        : d_stored(std::move(stored)), d_calibrates(calibrates), d_files(place_filterbanks(paths))
    {
        d_facts = d_stored->facts();
        d_facts.format = d_facts.format.encoded_as(encoding::float32);
        d_place = d_stored->place();
    }

    stream_description description_at(std::int64_t instant) const override
    {
        return d_stored->description_at(instant);
    }

private:
    using file = filterbank_in_sequence;

    std::vector<lost_run> read_granules(std::int64_t first,
                                        std::int64_t instants,
                                        std::byte* items,
                                        const task_runner& run) override
    {
        const stream_format& stored = d_stored->facts().format;
        const std::size_t row = stored.values();
        const std::int64_t item = stored.instants();
        const std::int64_t begin = first / item * item;
        const std::int64_t count = (first + instants - begin + item - 1) / item;
        d_levels.resize(count * stored.item_size());
        std::vector<lost_run> lost = d_stored->read(begin, count * item, d_levels.data(), run);
        auto* values = reinterpret_cast<float*>(items);
        samples::with_any_values(stored, d_levels.data(), [&](const auto& levels) {
            for (std::size_t i = 0; i < instants * row; ++i) {
                values[i] = samples::count_of(levels[(first - begin) * row + i]);
            }
        });
        for (std::int64_t spectrum = first; spectrum < first + instants; ++spectrum) {
            restore(spectrum, values + (spectrum - first) * row);
        }
        for (lost_run& each : lost) {
            each.first = std::max(each.first, first);
            each.end = std::min(each.end, first + instants);
        }
        return lost;
    }

    void restore(std::int64_t spectrum, float* values)
    {
        const auto is_before = [&](const file& each) { return each.first <= spectrum; };
        const file& own =
            *std::prev(std::partition_point(d_files.begin(), d_files.end(), is_before));
        if (spectrum >= own.first + own.header.samples) {
            return; // between two files
        }
        if (!d_restorer || d_open != &own || spectrum <= d_last) {
            d_restorer.emplace(own.path, d_stored->facts().format, d_calibrates);
            d_open = &own;
        }
        d_last = spectrum;
        d_restorer->restore(spectrum - own.first, values);
    }

    reader_ptr d_stored;
    bool d_calibrates;
    std::vector<file> d_files;
    std::vector<std::byte> d_levels;
    const file* d_open = nullptr;
    std::int64_t d_last = -1;
    std::optional<restorer> d_restorer;
};

} // namespace

bool is_filterbank(probe& named) { return looks_like_filterbank(named.head()); }

reader_ptr open_filterbank(const std::vector<std::string>& paths, const recording_options& options)
{
    return read_stretches(paths, sigproc_layout, options);
}

std::vector<filterbank_in_sequence> place_filterbanks(const std::vector<std::string>& paths)
{
    std::vector<filterbank_in_sequence> files;
    for (const std::string& path : paths) {
        files.push_back({ path, describe_filterbank(input_file(path)), 0 });
        const stream_description& first = files[0].header.description;
        const timestamp start = files.back().header.description.start_time.value_or(timestamp());
        files.back().first = std::llround(
            start.seconds_since(first.start_time.value_or(timestamp())) * first.sample_rate);
    }
    std::sort(files.begin(), files.end(), [](auto& a, auto& b) { return a.first < b.first; });
    const std::int64_t earliest = files[0].first;
    for (filterbank_in_sequence& each : files) {
        each.first -= earliest;
    }
    return files;
}

reader_ptr
with_values(reader_ptr stored, const std::vector<std::string>& paths, values_wanted wanted)
{
    const recording& facts = stored->facts();
    if (wanted == values_wanted::stored || facts.kind != "filterbank" || facts.bits == 32 ||
        facts.samples == 0) {
        return stored;
    }
    if (wanted == values_wanted::unclipped &&
        (facts.bits < 8 || std::none_of(paths.begin(), paths.end(), has_scales))) {
        return stored;
    }
    for (const std::string& path : paths) {
        if (wanted == values_wanted::calibrated && !has_scales(path)) {
            fail("{} cannot be calibrated, because no side file gives its scales; put {}{} beside "
                 "it, or read its levels as they are",
                 path,
                 path,
                 notes::extension);
        }
    }
    return std::make_unique<restoring_reader>(
        std::move(stored), paths, wanted == values_wanted::calibrated);
}

} // namespace gr::gpudsp::formats
