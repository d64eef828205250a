// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/search/intake.h"

#include "core/samples/require.h"

#include <algorithm>
#include <tuple>

namespace gr::gpudsp::search {

int block_rows(double sample_rate, double max_width, double series)
{
    constexpr double most_values = 3 << 27;
    const double wanted = sample_rate * std::max(1.0, 2 * max_width);
    int rows = tile;
    while (2 * rows <= std::min({ wanted, most_values / series, 262144.0 })) {
        rows *= 2;
    }
    return rows;
}

intake::intake(compute::queue& on,
               const stream_format& format,
               const stream_description& input,
               int block,
               int blocks_ahead)
    : d_queue(on),
      d_format(format),
      d_second(format.polarisations == 1 || input.product == "IQUV" ? 0 : format.channels),
      d_block(block),
      d_blocks_ahead(blocks_ahead)
{
}

std::size_t intake::row_bytes(const stream_format& format)
{
    return format.values() * (format.encoding == encoding::uint8 ? 1 : sizeof(float));
}

void intake::allocate()
{
    d_rows = { d_queue,
               row_bytes(d_format),
               std::int64_t{ d_block } * (1 + d_blocks_ahead),
               core::history::layout::ring,
               "the spectra of a search" };
}

void intake::restart()
{
    d_rows.restart();
    d_loaded = 0;
    d_closed = false;
}

void intake::load(const store& memory, bank to, const scaling* scales, int part_rows)
{
    visit(d_loaded, [&](auto rows) {
        memory.visit([&](auto* values) {
            const load_step<std::decay_t<decltype(*rows.first)>, std::decay_t<decltype(*values)>>
                step{ rows, scales, part_rows, values, to, static_cast<std::uint32_t>(d_loaded) };
            run_lanes(d_queue, step.pieces(d_block), step, 256);
        });
    });
    d_loaded += d_block;
    d_rows.drop_before(std::min(d_loaded, end()));
}

std::size_t
intake_engine::take_in(intake& to, std::size_t most, std::vector<samples::lost_stretch>& lost)
{
    const std::size_t count = std::min(most, to.room());
    if (count == 0) {
        return 0;
    }
    for (samples::lost_stretch stretch : lost_among(count)) {
        stretch.begin += to.end();
        stretch.end += to.end();
        stretch.channels *= to.format().channels / format().channels;
        lost.push_back(stretch);
    }
    if (to.holds_bytes()) {
        input().read_into(to.append(count), count);
    } else {
        read_floats(count, static_cast<float*>(to.append(count)), true);
    }
    return count;
}

bool intake_engine::same_axes(const stream_description& one, const stream_description& other)
{
    const auto axes = [](const stream_description& of) {
        return std::tie(of.sample_rate,
                        of.frequencies,
                        of.channel_width,
                        of.product,
                        of.dms,
                        of.fft_size,
                        of.fft_span,
                        of.powers_averaged,
                        of.aligned,
                        of.aligned_frequency);
    };
    return axes(one) == axes(other);
}

} // namespace gr::gpudsp::search
