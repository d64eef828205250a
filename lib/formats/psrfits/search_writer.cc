// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/psrfits/search_writer.h"

#include "formats/filterbank/packer.h"
#include "formats/psrfits/big_endian.h"
#include "formats/psrfits/primary_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace gr::gpudsp::formats {
namespace {

//! A row's frequencies, scales and weights then add 2% to it, unless it would be very large.
std::int64_t spectra_in_a_row(std::size_t values, int bits)
{
    std::int64_t spectra = 8192 / bits;
    while (spectra > 8 && spectra * values * bits / 8 > std::size_t{ 16 } << 20) {
        spectra /= 2;
    }
    return spectra;
}

//! The values of 8 bits or more that wait in a row, in the machine's order.
struct waiting_values {
    std::uint8_t* bytes;
    int bits;

    float get(std::size_t index) const
    {
        return bits == 8    ? static_cast<float>(bytes[index])
               : bits == 16 ? static_cast<float>(load<std::uint16_t>(index))
                            : load<float>(index);
    }

    void set(std::size_t index, double value) const
    {
        if (bits == 32) {
            return store(index, static_cast<float>(value));
        }
        const long level = std::clamp(std::lround(value), 0L, (1L << bits) - 1);
        bits == 8 ? store(index, static_cast<std::uint8_t>(level))
                  : store(index, static_cast<std::uint16_t>(level));
    }

    template <typename Value>
    Value load(std::size_t index) const
    {
        Value value;
        std::memcpy(&value, bytes + index * sizeof value, sizeof value);
        return value;
    }

    template <typename Value>
    void store(std::size_t index, Value value) const
    {
        std::memcpy(bytes + index * sizeof value, &value, sizeof value);
    }
};

} // namespace

search_writer::search_writer(output_files& files,
                             std::size_t file,
                             const stream_description& description,
                             const stream_format& format,
                             const filterbank_layout& layout)
    : d_files(files),
      d_file(file),
      d_bits(format.bits()),
      d_values(layout.values_in_spectrum()),
      d_row_spectra(spectra_in_a_row(d_values, d_bits)),
      d_data_bytes(d_row_spectra * d_values * d_bits / 8),
      d_row_seconds(static_cast<double>(d_row_spectra) / description.sample_rate)
{
    const channel_grid& grid = layout.grid();
    for (int channel = 0; channel < grid.channels; ++channel) {
        d_megahertz.push_back((grid.top - channel * grid.width) / 1e6);
    }
    // The channels that only fill the band keep a scale of 0, and so get no weight.
    const std::vector<line> plain(format.values() / format.trials, { 1, 0 });
    d_spans.push_back({ 0, std::vector<line>(d_values, { 0, 0 }) });
    layout.place(plain.data(), d_spans[0].lines.data(), sizeof(line));
    make_header(description, grid);
    d_files.append(d_file, d_header);
}

void search_writer::make_header(const stream_description& description, const channel_grid& grid)
{
    const std::int64_t channels = grid.channels;
    const auto products = static_cast<std::int64_t>(d_values) / channels;
    const double dm = description.dms.at(0);
    fits_file fits = fits_file::in_memory(d_files.paths()[d_file]);
    const double middle = grid.top - grid.width * (grid.channels - 1) / 2;
    write_primary_header(
        fits, description, { "SEARCH", middle, -grid.width * grid.channels, grid.channels, dm });

    const auto form = [](auto count, char type) { return fmt::format("{}{}", count, type); };
    const std::int64_t depth = d_row_spectra * std::min(d_bits, 8) / 8;
    const char type = d_bits == 32 ? 'E' : d_bits == 16 ? 'I' : 'B';
    fits.add_table("SUBINT",
                   { { "TSUBINT", "1D", "s" },
                     { "OFFS_SUB", "1D", "s" },
                     { "DAT_FREQ", form(channels, 'D'), "MHz" },
                     { "DAT_WTS", form(channels, 'E') },
                     { "DAT_OFFS", form(d_values, 'E') },
                     { "DAT_SCL", form(d_values, 'E') },
                     { "DATA", form(depth * d_values, type), "", { channels, products, depth } } });
    fits.set_text("INT_TYPE", "TIME");
    fits.set_text("INT_UNIT", "SEC");
    fits.set_text("SCALE", "FluxDen");
    fits.set_text("POL_TYPE", polarisation_type(description.product, static_cast<int>(products)));
    fits.set_integer("NPOL", products);
    fits.set_real("TBIN", 1 / description.sample_rate, "[s]");
    fits.set_integer("NBIN", 1);
    fits.set_integer("NBIN_PRD", 0);
    fits.set_real("PHS_OFFS", 0);
    fits.set_integer("NBITS", d_bits);
    // Not every reader subtracts it, so DAT_OFFS holds all of the offset.
    fits.set_real("ZERO_OFF", 0);
    fits.set_integer("SIGNINT", d_bits == 16 ? 1 : 0);
    fits.set_integer("NSUBOFFS", 0);
    fits.set_integer("NCHAN", channels);
    fits.set_real("CHAN_BW", -grid.width / 1e6, "[MHz]");
    fits.set_real("DM", dm, "[pc/cm^3]");
    fits.set_real("RM", 0, "[rad/m^2]");
    fits.set_integer("NCHNOFFS", 0);
    fits.set_integer("NSBLK", d_row_spectra);
    fits.set_integer("NSTOT", 0, "spectra, without the last row's padding");
    if (description.aligned) {
        fits.set_integer("ALIGNED", 1, "the delays between channels are removed");
    }
    d_header = fits.bytes();
}

//! A card's integer ends in column 30.
void search_writer::set_count(const char* key, std::int64_t count)
{
    d_header.replace(
        d_header.rfind(fmt::format("{:8}= ", key)) + 10, 20, fmt::format("{:20}", count));
}

std::int64_t search_writer::spectra() const
{
    return first_in_row() + static_cast<std::int64_t>(d_waiting.size() * 8 / d_bits / d_values);
}

void search_writer::note_scales(std::int64_t spectrum, const std::vector<samples::scale>& scales)
{
    if (d_bits == 32) {
        return;
    }
    const auto rule = samples::level_rule::for_bits(d_bits);
    scaled_span next{ spectrum, {} };
    for (const samples::scale& each : scales) {
        // A level stands for the middle of the values that it holds.
        const float step = each.sigma / rule.per_sigma;
        next.lines.push_back({ step, each.mean + step * (0.5F - rule.at_mean) });
    }
    if (d_spans.back().first >= spectrum) {
        d_spans.back().lines = std::move(next.lines);
    } else {
        d_spans.push_back(std::move(next));
    }
}

void search_writer::note_gap(std::int64_t first, std::int64_t end)
{
    d_gap = { d_gap.second == first ? d_gap.first : first, end };
}

void search_writer::append(const void* data, std::size_t bytes)
{
    const auto* next = static_cast<const std::uint8_t*>(data);
    d_waiting.reserve(d_data_bytes);
    for (const std::uint8_t* end = next + bytes; next < end;) {
        const std::size_t count =
            std::min<std::size_t>(end - next, d_data_bytes - d_waiting.size());
        d_waiting.insert(d_waiting.end(), next, next + count);
        next += count;
        if (d_waiting.size() == d_data_bytes) {
            write_row(d_waiting);
            d_waiting.clear();
            ++d_rows;
        }
    }
}

void search_writer::complete()
{
    d_size_before_end = d_files.size(d_file);
    if (std::vector<std::uint8_t> last = d_waiting; !last.empty()) {
        write_row(last);
    }
    d_files.append(d_file, std::string(fits_padding(d_files.size(d_file)), '\0'));
}

void search_writer::reopen()
{
    set_count("NAXIS2", d_rows);
    set_count("NSTOT", first_in_row());
    d_files.rewrite_start(d_file, d_header);
    d_files.shorten(d_file, d_files.size(d_file) - d_size_before_end);
}

void search_writer::write_row(std::vector<std::uint8_t>& data)
{
    while (d_spans.size() > 1 && d_spans[1].first <= first_in_row()) {
        d_spans.pop_front();
    }
    const std::int64_t end = spectra();
    const std::vector<line> lines = lines_for_row(data, end - first_in_row());
    pad(data, end - first_in_row());
    to_fits_order(data);

    const std::size_t channels = d_megahertz.size();
    std::vector<std::uint8_t> start(16 + 12 * channels + 8 * d_values);
    std::uint8_t* to = store_big(d_row_seconds, start.data());
    to = store_big((static_cast<double>(d_rows) + 0.5) * d_row_seconds, to);
    for (const double frequency : d_megahertz) {
        to = store_big(frequency, to);
    }
    const bool is_gap = d_gap.first <= first_in_row() && end <= d_gap.second;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        bool is_alive = false;
        for (std::size_t i = channel; i < d_values; i += channels) {
            is_alive = is_alive || lines[i].scale != 0;
        }
        to = store_big(is_alive && !is_gap ? 1.0F : 0.0F, to);
    }
    for (const line& each : lines) {
        to = store_big(each.offset + (d_bits == 16 ? 32768 * each.scale : 0), to);
    }
    for (const line& each : lines) {
        to = store_big(each.scale, to);
    }
    d_files.append(d_file, start.data(), start.size());
    d_files.append(d_file, data.data(), data.size());
    // So that the .part file of a run that died can be read.
    set_count("NAXIS2", d_rows + 1);
    set_count("NSTOT", end);
    d_files.rewrite_start(d_file, d_header);
}

std::vector<search_writer::line> search_writer::lines_for_row(std::vector<std::uint8_t>& data,
                                                              std::int64_t count) const
{
    std::vector<line> lines = d_spans[0].lines;
    std::vector<bool> changes(d_values);
    for (std::size_t k = 1; k < d_spans.size() && d_spans[k].first < first_in_row() + count; ++k) {
        const std::vector<line>& later = d_spans[k].lines;
        for (std::size_t i = 0; i < d_values; ++i) {
            changes[i] = changes[i] || later[i].scale != lines[i].scale ||
                         later[i].offset != lines[i].offset;
        }
    }
    for (std::size_t i = 0; i < d_values; ++i) {
        lines[i] = changes[i] ? one_line_for(i, data, count) : lines[i];
    }
    return lines;
}

search_writer::line search_writer::one_line_for(std::size_t value,
                                                std::vector<std::uint8_t>& data,
                                                std::int64_t count) const
{
    std::vector<line> each(count);
    for (const scaled_span& span : d_spans) {
        const std::int64_t from = std::clamp<std::int64_t>(span.first - first_in_row(), 0, count);
        std::fill(each.begin() + from, each.end(), span.lines[value]);
    }
    if (d_bits < 8) {
        // So few levels cannot be rounded again. They stay, under the mean of the living scales.
        std::array<double, 3> sums{};
        for (const line& own : each) {
            if (own.scale != 0) {
                sums = { sums[0] + own.scale, sums[1] + own.offset, sums[2] + 1 };
            }
        }
        return sums[2] == 0 ? each[0]
                            : line{ static_cast<float>(sums[0] / sums[2]),
                                    static_cast<float>(sums[1] / sums[2]) };
    }

    const waiting_values levels{ data.data(), d_bits };
    std::vector<double> values(count);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = double{ levels.get(i * d_values + value) } * each[i].scale + each[i].offset;
    }
    // The range of the values themselves clips none, and is mostly far finer than the old levels.
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    const line common{ static_cast<float>((*most - *least) / ((1 << d_bits) - 1)),
                       static_cast<float>(*least) };
    for (std::size_t i = 0; i < values.size(); ++i) {
        levels.set(i * d_values + value,
                   common.scale > 0 ? (values[i] - common.offset) / common.scale : 0);
    }
    return common;
}

//! With each channel's mean, since readers that ignore NSTOT would take a step for a pulse.
void search_writer::pad(std::vector<std::uint8_t>& data, std::int64_t count) const
{
    const std::size_t real = count * d_values;
    const std::size_t all = d_row_spectra * d_values;
    data.resize(d_data_bytes);
    if (real == all) {
        return;
    }
    if (d_bits < 8) {
        const std::vector<std::uint8_t> dead = dead_packed_levels(d_bits, d_values);
        for (std::size_t i = real; i < all; ++i) {
            data[i * d_bits / 8] |= dead[i % d_values] << i * d_bits % 8;
        }
        return;
    }
    const waiting_values levels{ data.data(), d_bits };
    std::vector<double> sums(d_values);
    for (std::size_t i = 0; i < real; ++i) {
        sums[i % d_values] += levels.get(i);
    }
    for (std::size_t i = real; i < all; ++i) {
        levels.set(i, sums[i % d_values] / static_cast<double>(count));
    }
}

void search_writer::to_fits_order(std::vector<std::uint8_t>& data) const
{
    const waiting_values values{ data.data(), d_bits };
    const std::size_t size = data.size();
    for (std::size_t i = 0; d_bits == 32 && i < size / 4; ++i) {
        store_big(values.load<std::uint32_t>(i), values.bytes + 4 * i);
    }
    // FITS has no unsigned 16 bits, and not every reader applies TZERO.
    for (std::size_t i = 0; d_bits == 16 && i < size / 2; ++i) {
        store_big<std::uint16_t>(values.load<std::uint16_t>(i) ^ 0x8000, values.bytes + 2 * i);
    }
    // The first value goes in a byte's high bits.
    for (int width = 4; width >= d_bits; width /= 2) {
        const int low = 0xff / ((1 << width) + 1);
        for (std::uint8_t& byte : data) {
            byte = (byte & low) << width | (byte >> width & low);
        }
    }
}

} // namespace gr::gpudsp::formats
