// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/filterbank_writer.h"

#include "samples/require.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>
#include <set>

namespace gr::gpudsp::formats {
namespace {

// Writes this long cost little more than longer ones, and stay in the second-level cache.
constexpr std::size_t bytes_per_write = std::size_t{ 256 } << 10;
constexpr double most_channels = 1 << 22;
constexpr const char* side_file_extension = ".json";
constexpr int side_file_version = 1;
// A side file is whole JSON after every event, so it can be read while it grows.
constexpr std::string_view side_file_end = "\n]}\n";

std::vector<double> dms_of(const stream_description& description, const stream_format& format)
{
    if (description.dms.empty() && format.trials == 1) {
        return { 0.0 };
    }
    if (description.dms.size() != static_cast<std::size_t>(format.trials)) {
        fail("the stream's tags list {} DMs for its {} trials; feed the sink from a dedisperser",
             description.dms.size(),
             format.trials);
    }
    return description.dms;
}

channel_grid grid_of(const stream_description& description, const stream_format& format)
{
    std::vector<double> sorted = description.frequencies;
    const auto finite = [](double value) { return std::isfinite(value); };
    if (!(description.sample_rate > 0) ||
        sorted.size() != static_cast<std::size_t>(format.channels) ||
        !std::all_of(sorted.begin(), sorted.end(), finite)) {
        fail(
            "a filterbank header needs the sample rate and each channel's frequency, and the "
            "stream's tags lack them; feed the sink from a dedisperser, or add description_tags()");
    }
    std::sort(sorted.rbegin(), sorted.rend());
    channel_grid grid{ sorted.front(), description.channel_width };
    if (!(grid.width > 0)) {
        grid.width = sorted.size() > 1 ? sorted[0] - sorted[1] : description.sample_rate;
    }
    double previous = -1;
    for (const double frequency : sorted) {
        const double place = (grid.top - frequency) / grid.width;
        if (!(std::abs(place - std::round(place)) < 1e-3 && std::round(place) > previous &&
              place < most_channels)) {
            fail("a filterbank holds evenly spaced channels, but the one at {} MHz has no place "
                 "of its own among steps of {} MHz down from {} MHz; write such bands separately",
                 frequency / 1e6,
                 grid.width / 1e6,
                 grid.top / 1e6);
        }
        previous = std::round(place);
    }
    grid.channels = static_cast<int>(previous) + 1;
    return grid;
}

//! The side files come first, so that a filterbank with its final name has its side file.
std::vector<std::string> all_paths(const filterbank_options& options,
                                   const stream_format& format,
                                   const stream_description& description)
{
    const std::vector<std::string> names =
        filterbank_names(options.prefix,
                         dms_of(description, format),
                         options.part < 0 ? description.part : options.part);
    std::vector<std::string> paths;
    for (std::size_t trial = 0; options.side_files && trial < names.size(); ++trial) {
        paths.push_back(names[trial] + side_file_extension);
    }
    paths.insert(paths.end(), names.begin(), names.end());
    return paths;
}

template <typename Value>
std::vector<std::byte> repeated(Value value, std::size_t count)
{
    const std::vector<Value> values(count, value);
    const auto* bytes = reinterpret_cast<const std::byte*>(values.data());
    return { bytes, bytes + count * sizeof(Value) };
}

std::vector<std::byte> dead_values(encoding stored, std::size_t count)
{
    if (stored == encoding::uint8) {
        return repeated(samples::quantise<std::uint8_t>(0), count);
    }
    return stored == encoding::uint16 ? repeated(samples::quantise<std::uint16_t>(0), count)
                                      : repeated(0.0F, count);
}

//! Keeps floats as floats, so that they are printed with no more digits than they have.
using float_json = nlohmann::basic_json<nlohmann::ordered_map,
                                        std::vector,
                                        std::string,
                                        bool,
                                        std::int64_t,
                                        std::uint64_t,
                                        float>;

} // namespace

std::vector<std::string>
filterbank_names(const std::string& prefix, const std::vector<double>& dms, int part)
{
    for (int decimals = 2; decimals <= 17; ++decimals) {
        std::vector<std::string> names;
        for (const double dm : dms) {
            names.push_back(fmt::format(
                "{}_cDM{:0{}.{}f}_P{:03}.fil", prefix, dm + 0.0, decimals + 4, decimals, part));
        }
        if (std::set(names.begin(), names.end()).size() == names.size()) {
            return names;
        }
    }
    fail("the list of DMs holds one DM twice, and both would have the same file; give each once");
}

filterbank_writer::filterbank_writer(const filterbank_options& options,
                                     const stream_format& format,
                                     const stream_description& description,
                                     task_runner run)
    : d_format(format),
      d_run(std::move(run)),
      d_grid(grid_of(description, format)),
      d_dead_spectrum(dead_values(format.encoding, values_in_spectrum())),
      d_side_files(options.side_files),
      d_overwrite(options.overwrite),
      d_files(all_paths(options, format, description), options.overwrite),
      d_first_filterbank(options.side_files ? trials() : 0)
{
    find_stretches(description.frequencies);
    const std::vector<double> dms = dms_of(description, format);
    for (std::size_t trial = 0; trial < trials(); ++trial) {
        const auto refdm = options.write_refdm ? std::optional(dms[trial]) : std::nullopt;
        d_files.append(d_first_filterbank + trial,
                       filterbank_header(description, format, d_grid, refdm));
        if (d_side_files) {
            std::string opening = nlohmann::ordered_json{
                { "format", "gpudsp-filterbank-notes" },
                { "version", side_file_version },
                { "dm", dms[trial] },
                { "fft_size", description.fft_size },
                { "overlap", description.overlap },
                { "product", description.product }
            }.dump();
            opening.pop_back();
            d_files.append(trial, opening.append(",\"events\":[").append(side_file_end));
        }
    }
}

std::size_t filterbank_writer::values_in_spectrum() const
{
    return static_cast<std::size_t>(d_grid.channels) * d_format.polarisations;
}

std::vector<std::string> filterbank_writer::paths() const
{
    return { d_files.paths().end() - d_format.trials, d_files.paths().end() };
}

void filterbank_writer::find_stretches(const std::vector<double>& frequencies)
{
    std::size_t from = 0;
    for (std::size_t start = 0; start < values_in_spectrum(); start += d_grid.channels) {
        for (const double frequency : frequencies) {
            const std::size_t to = start + std::lround((d_grid.top - frequency) / d_grid.width);
            if (d_stretches.empty() || d_stretches.back().to + d_stretches.back().values != to) {
                d_stretches.push_back({ from, to, 0 });
            }
            ++d_stretches.back().values;
            ++from;
        }
    }
}

void filterbank_writer::write(const void* rows, std::size_t count)
{
    d_run(trials(), [&](std::size_t trial) {
        write_trial(trial, static_cast<const std::byte*>(rows), count);
    });
    d_spectra += static_cast<std::int64_t>(count);
}

void filterbank_writer::write_trial(std::size_t trial, const std::byte* rows, std::size_t count)
{
    const std::size_t value_size = d_format.value_size();
    const std::size_t row_size = d_format.item_size();
    const std::size_t trial_size = row_size / trials();
    const std::size_t spectrum_size = d_dead_spectrum.size();
    if (rows != nullptr && spectrum_size == row_size && trials() == 1 && d_stretches.size() == 1) {
        d_files.append(d_first_filterbank, rows, count * row_size);
        return;
    }

    const std::size_t per_write = std::max<std::size_t>(1, bytes_per_write / spectrum_size);
    thread_local std::vector<std::byte> gathered;
    gathered.resize(std::max(gathered.size(), per_write * spectrum_size));
    // A short piece of each long row defeats the processor's own prefetching.
    const std::size_t rows_ahead = 2048 / trial_size;
    for (std::size_t first = 0; first < count; first += per_write) {
        const std::size_t last = std::min(first + per_write, count);
        std::byte* to = gathered.data();
        for (std::size_t row = first; row < last; ++row, to += spectrum_size) {
            if (rows == nullptr || spectrum_size != trial_size) {
                std::memcpy(to, d_dead_spectrum.data(), spectrum_size);
            }
            if (rows == nullptr) {
                continue;
            }
            const std::byte* from = rows + row * row_size + trial * trial_size;
            for (std::size_t line = 0;
                 rows_ahead > 0 && row + rows_ahead < count && line < trial_size + 32;
                 line += 64) {
                __builtin_prefetch(from + rows_ahead * row_size + line);
            }
            for (const stretch& part : d_stretches) {
                std::memcpy(to + part.to * value_size,
                            from + part.from * value_size,
                            part.values * value_size);
            }
        }
        d_files.append(d_first_filterbank + trial, gathered.data(), (last - first) * spectrum_size);
    }
}

void filterbank_writer::complete()
{
    d_files.complete(d_run);
    if (d_overwrite && !d_side_files) {
        // The side file of a replaced filterbank would give wrong scales for the new one.
        for (const std::string& path : paths()) {
            const std::string side_file = path + side_file_extension;
            if (unlink(side_file.c_str()) != 0 && errno != ENOENT) {
                fail("{} describes a file that has been replaced, and cannot be removed: {}",
                     side_file,
                     last_system_error());
            }
        }
    }
}

void filterbank_writer::add_event(std::size_t trial, const std::string& json)
{
    d_files.append(trial,
                   (d_has_events ? ",\n" : "\n") + json + std::string(side_file_end),
                   side_file_end.size());
}

void filterbank_writer::note_scales(std::int64_t spectrum,
                                    const std::vector<samples::scale>& scales)
{
    if (scales.size() != d_format.values()) {
        fail("a gpudsp_scales tag holds {} scales for rows of {} values; connect the sink straight "
             "to its requantiser",
             scales.size(),
             d_format.values());
    }
    d_run(d_side_files ? trials() : 0, [&](std::size_t trial) {
        const samples::scale* own = scales.data() + trial * (scales.size() / trials());
        std::vector<float> means(values_in_spectrum());
        std::vector<float> sigmas(values_in_spectrum());
        for (const stretch& part : d_stretches) {
            for (std::size_t i = 0; i < part.values; ++i) {
                means[part.to + i] = own[part.from + i].mean;
                sigmas[part.to + i] = own[part.from + i].sigma;
            }
        }
        add_event(
            trial,
            float_json{ { "spectrum", spectrum }, { "mean", means }, { "sigma", sigmas } }.dump());
    });
    d_has_events = true;
}

void filterbank_writer::note_gap(std::int64_t spectra, const std::optional<timestamp>& resumes)
{
    nlohmann::ordered_json gap{ { "filled", spectra }, { "resumes_mjd", nullptr } };
    if (resumes) {
        gap["resumes_mjd"] = resumes->mjd();
    }
    const std::string event =
        nlohmann::ordered_json{ { "spectrum", d_spectra }, { "gap", gap } }.dump();
    d_run(trials(), [&](std::size_t trial) {
        write_trial(trial, nullptr, spectra);
        if (d_side_files) {
            add_event(trial, event);
        }
    });
    d_has_events = true;
    d_spectra += spectra;
}

} // namespace gr::gpudsp::formats
