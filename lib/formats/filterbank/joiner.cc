// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/filterbank/joiner.h"

#include "core/samples/packed.h"
#include "formats/common/tasks.h"
#include "formats/files/input_log.h"
#include "formats/filterbank/header.h"
#include "formats/filterbank/joined_notes.h"
#include "formats/filterbank/notes.h"
#include "formats/filterbank/writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace gr::gpudsp::formats {
namespace {

using packed_levels = std::vector<std::uint8_t>;

constexpr std::size_t bytes_per_task = std::size_t{ 1 } << 20;
constexpr std::size_t bytes_per_buffer = std::size_t{ 16 } << 20;
//! So many spectra fill whole bytes, at any depth.
constexpr std::size_t byte_group = 8;
constexpr std::size_t side_file = 0;
constexpr std::size_t filterbank = 1;

//! The layout of a row that holds each product's channels of all parts in turn.
filterbank_layout layout_of(const std::vector<filterbank_part>& parts)
{
    stream_description band = parts.front().header.description;
    band.frequencies.clear();
    for (const filterbank_part& part : parts) {
        const std::vector<double>& own = part.header.description.frequencies;
        band.frequencies.insert(band.frequencies.end(), own.begin(), own.end());
    }
    stream_format format = parts.front().header.format;
    format.channels = static_cast<int>(band.frequencies.size());
    return { format, band };
}

void set_packed(std::uint8_t* to, std::size_t index, unsigned code, std::size_t bits)
{
    const std::size_t bit = index * bits;
    const unsigned mask = ((1U << bits) - 1) << bit % 8;
    to[bit / 8] = static_cast<std::uint8_t>((to[bit / 8] & ~mask) | code << bit % 8);
}

//! Makes the joined file's spectra. Any number of threads may use it.
class assembler
{
public:
    assembler(const std::vector<filterbank_part>& parts, const filterbank_layout& layout)
        : d_parts(parts),
          d_layout(layout),
          d_format(parts.front().header.format),
          d_bits(d_format.bits())
    {
    }

    std::size_t size_of(std::size_t spectra) const
    {
        return spectra * d_layout.values_in_spectrum() * d_bits / 8;
    }

    //! So many spectra, and any more that fill the last byte.
    std::size_t padded(std::size_t spectra) const
    {
        while (spectra * d_layout.values_in_spectrum() * d_bits % 8 != 0) {
            ++spectra;
        }
        return spectra;
    }

    packed_levels dead(std::size_t spectra) const
    {
        const std::size_t values = d_layout.values_in_spectrum();
        packed_levels all(size_of(spectra));
        if (d_format.is_packed()) {
            const packed_levels levels = dead_packed_levels(d_format.bits(), values);
            for (std::size_t i = 0; i < byte_group * values; ++i) {
                set_packed(all.data(), i, levels[i % values], d_bits);
            }
        } else {
            const std::vector<std::byte> group =
                dead_values(d_format.encoding, byte_group * values);
            std::memcpy(all.data(), group.data(), group.size());
        }
        for (std::size_t at = size_of(byte_group); at < all.size(); at += size_of(byte_group)) {
            std::memcpy(&all[at], all.data(), size_of(byte_group));
        }
        return all;
    }

    //! Leaves the gaps between parts alone. `first` is a multiple of byte_group.
    void gather(std::size_t first, std::size_t count, std::uint8_t* spectra) const
    {
        const channel_grid& grid = d_layout.grid();
        for (const filterbank_part& part : d_parts) {
            const std::size_t channels = part.header.format.channels;
            const std::size_t spectrum_bits = part.header.format.values() * d_bits;
            const std::size_t size = (count * spectrum_bits + 7) / 8;
            auto* stored = thread_room<assembler, std::uint8_t>(size);
            part.file.read(part.header.data_offset +
                               static_cast<std::int64_t>(first * spectrum_bits / 8),
                           size,
                           stored);
            const std::size_t place = part.first_channel_in(grid);
            const bool rises = part.header.description.frequencies.front() != part.top();
            for (std::size_t run = 0; run < count * d_format.polarisations; ++run) {
                copy(stored, run * channels, spectra, run * grid.channels + place, channels, rises);
            }
        }
    }

private:
    //! Places and the count are in values.
    void copy(const std::uint8_t* from,
              std::size_t source,
              std::uint8_t* to,
              std::size_t target,
              std::size_t count,
              bool reversed) const
    {
        if (!reversed && (source | target | count) * d_bits % 8 == 0) {
            std::memcpy(to + target * d_bits / 8, from + source * d_bits / 8, count * d_bits / 8);
            return;
        }
        const samples::packed_values packed{ from, static_cast<int>(d_bits) };
        const std::size_t size = d_bits / 8;
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t index = source + (reversed ? count - 1 - i : i);
            if (size == 0) {
                set_packed(to, target + i, packed[index].code, d_bits);
            } else {
                std::memcpy(to + (target + i) * size, from + index * size, size);
            }
        }
    }

    const std::vector<filterbank_part>& d_parts;
    const filterbank_layout& d_layout;
    stream_format d_format;
    std::size_t d_bits;
};

void write_spectra(const assembler& band,
                   std::size_t total,
                   output_files& files,
                   const join_progress& progress,
                   const task_runner& run)
{
    const std::size_t group_size = band.size_of(byte_group);
    const std::size_t per_task = byte_group * std::max<std::size_t>(1, bytes_per_task / group_size);
    const std::size_t tasks =
        std::clamp<std::size_t>(bytes_per_buffer / band.size_of(per_task), 1, total / per_task + 1);
    const std::size_t per_write = tasks * per_task;

    // One buffer is written while the other is gathered. Their gaps are filled once and for all.
    std::array<packed_levels, 2> buffers{ band.dead(per_write), band.dead(per_write) };
    std::size_t ready = 0;
    for (std::size_t first = 0; first < total || ready > 0; first += per_write) {
        const std::size_t count = std::min(per_write, total - std::min(total, first));
        if (band.padded(count) > count) {
            buffers[0] = band.dead(per_write);
        }
        run(1 + (count + per_task - 1) / per_task, [&](std::size_t task) {
            if (task == 0) {
                return files.append(filterbank, buffers[1].data(), band.size_of(ready));
            }
            const std::size_t top = (task - 1) * per_task;
            band.gather(
                first + top, std::min(per_task, count - top), &buffers[0][band.size_of(top)]);
        });
        std::swap(buffers[0], buffers[1]);
        ready = band.padded(count);
        if (progress) {
            progress(static_cast<std::int64_t>(std::min(first, total)),
                     static_cast<std::int64_t>(total));
        }
    }
}

} // namespace

joined_filterbank join(const std::vector<std::string>& paths,
                       const std::string& output,
                       bool overwrite,
                       const join_progress& progress,
                       const task_runner& run)
{
    require_other_than(output, paths);
    require_creatable(output, overwrite);
    const descriptor_budget room_for_parts(2 * paths.size());
    const std::vector<filterbank_part> parts = open_parts(paths);
    const filterbank_layout layout = layout_of(parts);
    const assembler band(parts, layout);
    const auto total = static_cast<std::size_t>(parts.front().header.samples);

    joined_filterbank result{ static_cast<std::int64_t>(band.padded(total)),
                              layout.grid().channels,
                              layout.filled_channels(),
                              {} };
    const bool some_have_notes =
        std::any_of(parts.begin(), parts.end(), [](const filterbank_part& part) {
            return !part.facts.is_null();
        });
    for (const filterbank_part& part : parts) {
        const std::vector<std::string>& own = part.header.warnings;
        result.warnings.insert(result.warnings.end(), own.begin(), own.end());
        if (some_have_notes && part.facts.is_null()) {
            result.warnings.push_back(
                fmt::format("{} has no side file, so its scales are not known", part.file.path()));
        }
    }

    output_files files({ output + notes::extension, output }, overwrite);
    notes::join(parts, layout, result.spectra, [&](const std::string& text) {
        files.append(side_file, text);
    });
    files.append(filterbank, header_with_band(parts.front().file, layout.grid()));
    write_spectra(band, total, files, progress, run);
    files.complete(run);
    return result;
}

} // namespace gr::gpudsp::formats
