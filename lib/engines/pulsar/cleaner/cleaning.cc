// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/cleaner/cleaning.h"

#include "core/compute/arithmetic.h"
#include "core/samples/require.h"

#include <algorithm>
#include <numeric>

namespace gr::gpudsp::search {
namespace {

//! As long as the widest pulse, and so that a window sees past the echo of a gap, unless the cells
//! that must be read ahead would take over 1 GiB.
int cell_rows(const stream_format& format, double widest_rows, int block)
{
    const double most = (1 << 30) / static_cast<double>(cells_around * intake::row_bytes(format));
    int rows = cell_parts * load_step<float, float>::depth;
    while (rows * 1.5 < widest_rows && 2 * rows <= std::min<double>(block, most)) {
        rows *= 2;
    }
    return rows;
}

//! Steps run along channels. So series that are only scaled, each by itself, count as channels.
stream_format side_by_side(stream_format format, const cleaning_options& options)
{
    if (format.channels == 1 && format.polarisations == 1 && !options.finds_interference) {
        std::swap(format.channels, format.trials);
    }
    return format;
}

//! Sums, counts and squares for each part of the band, three values for each stretch, and gains.
constexpr std::size_t pyramid_floats = 3 * 2 * band_parts + 3 * 2 + 1;

} // namespace

void cleaning_options::check(const stream_format& format) const
{
    require(max_width > 0 && max_width <= 1000,
            "max_width is {}; give the widest pulse in seconds, above 0 and up to 1000",
            max_width);
    std::vector<bool> masked(format.channels);
    for (const int channel : mask) {
        require(channel >= 0 && channel < format.channels,
                "the mask has channel {}, but the spectra's are 0 to {}",
                channel,
                format.channels - 1);
        masked[channel] = true;
    }
    require(std::count(masked.begin(), masked.end(), false) > 0,
            "the mask has all {} channels; leave some to search",
            format.channels);
}

cleaning::cleaning(compute::queue& on,
                   const stream_format& format,
                   const stream_description& input,
                   const cleaning_options& options,
                   int block)
    : d_queue(on),
      d_cell(cell_rows(
          format,
          std::max(options.max_width * input.sample_rate, static_cast<double>(input.fft_span) / 3),
          block)),
      d_pulse_cells(static_cast<int>(std::min<double>(
          std::ceil(2 * options.max_width * input.sample_rate / d_cell) + 2, cells_around))),
      d_finds_interference(options.finds_interference),
      d_mask(side_by_side(format, options).channels),
      d_rows(on,
             side_by_side(format, options),
             input,
             block,
             compute::divide_up(cells_around * d_cell, block))
{
    for (const int channel : options.mask) {
        d_mask[channel] = 1;
    }
}

std::int64_t cleaning::lookahead() const
{
    return compute::round_up(cells_around * d_cell, block());
}

cell_ring cleaning::ring() const
{
    const std::int64_t held = cells_around + cells() + lookahead() / d_cell;
    return { d_cells.data<cell_moments>(), compute::power_of_two_from(held) - 1, series() };
}

std::size_t cleaning::bytes() const
{
    const std::size_t per_cell =
        cell_parts * sizeof(part_moments) + sizeof(channel_level) + sizeof(scaling);
    return d_rows.bytes() +
           series() * (cells() * per_cell + (ring().mask + 1) * sizeof(cell_moments)) +
           (d_finds_interference ? trials() * block() * pyramid_floats * sizeof(float) : 0);
}

void cleaning::allocate()
{
    const char* purpose = "cleaning spectra";
    const std::size_t all = series() * cells();
    d_rows.allocate();
    d_masked = d_queue.upload(d_mask, purpose);
    d_parts = d_queue.allocate(all * cell_parts * sizeof(part_moments), purpose);
    d_cells = d_queue.allocate(series() * (ring().mask + 1) * sizeof(cell_moments), purpose);
    d_levels = d_queue.allocate(all * sizeof(channel_level), purpose);
    d_scales = d_queue.allocate(all * sizeof(scaling), purpose);
    d_kept = d_queue.allocate(trials() * cells() * sizeof(double), purpose);
    if (d_finds_interference) {
        d_pyramid = d_queue.allocate(trials() * block() * pyramid_floats * sizeof(float), purpose);
    }
}

void cleaning::restart()
{
    d_rows.restart();
    d_lost.clear();
    d_measured = 0;
    d_queue.zero(d_kept.data(), d_kept.bytes());
}

void cleaning::clean_block(const store& memory, bank to)
{
    const std::int64_t first = d_rows.loaded();
    if (first >= d_rows.end()) {
        d_rows.load(memory, to);
        return;
    }
    while (d_measured < d_rows.end()) {
        measure_block();
    }
    scale_block();
    d_rows.load(memory, to, d_scales.data<scaling>(), part_rows());
    if (d_finds_interference) {
        remove_impulses(memory, to, static_cast<std::uint32_t>(first));
    }
}

void cleaning::measure_block()
{
    // A few bits can be constant by chance.
    const bool constant_is_lost = d_rows.format().bits() * part_rows() >= 64;
    auto* parts = d_parts.data<part_moments>();
    d_rows.visit(d_measured, [&](auto rows) {
        const part_step<std::decay_t<decltype(*rows.first)>> step{
            rows, part_rows(), constant_is_lost, parts
        };
        run_lanes(d_queue,
                  trials() * step.groups(d_queue.device().is_gpu() ? warp : 1) * cells() *
                      cell_parts,
                  step,
                  8);
    });
    mark_lost();
    compute::run_each(
        d_queue, series() * cells(), cell_step{ parts, part_rows(), ring(), d_measured / d_cell });
    d_measured += block();
}

void cleaning::mark_lost()
{
    const std::int64_t end = d_measured + block();
    for (const samples::lost_stretch& stretch : d_lost) {
        const std::int64_t first = std::max<std::int64_t>(stretch.begin - d_measured, 0);
        const std::int64_t last = std::min(stretch.end, end) - d_measured - 1;
        if (first <= last) {
            const std::size_t parts = last / part_rows() - first / part_rows() + 1;
            compute::run_each(d_queue,
                              parts * trials() * stretch.channels,
                              lose_step{ d_parts.data<part_moments>() +
                                             first / part_rows() * series() + stretch.first_channel,
                                         static_cast<std::size_t>(stretch.channels),
                                         static_cast<std::size_t>(channels()) });
        }
    }
    const auto is_past = [&](const samples::lost_stretch& one) { return one.end <= end; };
    d_lost.erase(std::remove_if(d_lost.begin(), d_lost.end(), is_past), d_lost.end());
}

void cleaning::scale_block()
{
    auto* levels = d_levels.data<channel_level>();
    compute::run_each(d_queue,
                      series() * cells(),
                      level_step{ ring(),
                                  d_rows.loaded() / d_cell,
                                  d_measured / d_cell,
                                  part_rows(),
                                  d_pulse_cells,
                                  levels },
                      512);
    compute::run_teams(d_queue,
                       trials() * cells(),
                       blank_step{ levels,
                                   d_masked.data<std::uint8_t>(),
                                   channels(),
                                   d_pulse_cells,
                                   d_finds_interference,
                                   d_scales.data<scaling>(),
                                   d_kept.data<double>() });
}

void cleaning::remove_impulses(const store& memory, bank series, std::uint32_t first)
{
    const std::size_t rows = trials() * block();
    const std::size_t layer = rows * 2 * band_parts;
    auto* floats = d_pyramid.data<float>();
    float* shifts = floats + 3 * layer;
    const band_pyramid pyramid{ floats,
                                floats + layer,
                                floats + 2 * layer,
                                shifts,
                                shifts + 2 * rows,
                                shifts + 4 * rows,
                                shifts + 6 * rows,
                                block() };
    const auto unmasked = static_cast<float>(std::count(d_mask.begin(), d_mask.end(), 0));
    const std::size_t stretches = rows / stretch_for(d_queue.device().is_gpu() ? warp : 1);
    memory.visit([&](auto* values) {
        using value = std::decay_t<decltype(*values)>;
        const loaded_block<value> data{ values, series, first, channels() };
        run_lanes(d_queue, stretches * band_parts, band_step<value>{ data, pyramid }, 4);
        for (int scale = 0; block() >> scale > 0; ++scale) {
            compute::run_each(
                d_queue,
                rows >> scale,
                impulse_step{ pyramid, scale, static_cast<float>(channels()) / unmasked });
        }
        compute::run_each(d_queue, rows, shift_step{ pyramid });
        const subtract_step<value> subtract{ data, pyramid };
        run_lanes(d_queue, stretches * subtract.groups(), subtract);
    });
}

double cleaning::blanked_values() const
{
    const std::vector<double> kept = d_queue.download(d_kept.data<double>(), trials() * cells());
    const double values = static_cast<double>(std::min(d_rows.end(), d_rows.loaded())) * series();
    return std::max(0.0, values - std::accumulate(kept.begin(), kept.end(), 0.0) * part_rows());
}

void blanked_share::add(const cleaning& ended)
{
    const double blanked = ended.blanked_values();
    const stream_format& format = ended.rows().format();
    const std::lock_guard lock(d_mutex);
    d_blanked += blanked;
    d_values += static_cast<double>(ended.rows().end()) * format.trials * format.channels;
}

void blanked_share::clear()
{
    const std::lock_guard lock(d_mutex);
    d_blanked = d_values = 0;
}

double blanked_share::fraction() const
{
    const std::lock_guard lock(d_mutex);
    return d_values > 0 ? d_blanked / d_values : 0;
}

std::string blanked_share::warning() const
{
    const double share = fraction();
    return share <= 0.5
               ? std::string()
               : fmt::format("{:.0f}% of the input was blanked, as masked, lost, constant, "
                             "not finite or interference",
                             100 * share);
}

} // namespace gr::gpudsp::search
