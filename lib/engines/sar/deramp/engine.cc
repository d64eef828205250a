// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/deramp.h>

#include "core/compute/arithmetic.h"
#include "core/samples/choice.h"
#include "engines/sar/deramp/chirp.h"
#include "engines/sar/deramp/dechirper.h"
#include "engines/sar/deramp/ramps.h"
#include "engines/sar/tile_engine.h"

namespace gr::gpudsp::sar {
namespace {

enum class deramping : std::uint8_t { quadratic, linear, supplied, magnitude, none };

bool estimates(deramping method)
{
    return method == deramping::quadratic || method == deramping::linear;
}

// Whose ramps are held at once.
constexpr std::size_t most_tiles = std::size_t{ 1 } << 16;

class deramp_engine : public kernel::deramp, public tile_engine
{
public:
    deramp_engine(const deramp_settings& job,
                  deramping method,
                  const kernel::phase_ramp& supplied,
                  const tile_format& tile,
                  const kernel::placement& where)
        : tile_engine("deramp", tile, tile, !estimates(method), where),
          d_tile(job.tile),
          d_method(method),
          d_supplied(supplied)
    {
        require_memory(0);
        if (estimates(method)) {
            d_deramper = make_deramper(queue(), job);
            d_ramps = queue().allocate(most_tiles * sizeof(ramp), "slopes");
            if (method == deramping::quadratic && job.axes.azimuth &&
                d_tile.rows >= least_chirp_rows) {
                d_dechirper.emplace(queue(), d_tile, most_tiles);
            }
        } else {
            const ramp flattening{
                to_angle(-supplied.azimuth), to_angle(-supplied.range), 0, true
            };
            d_ramps = queue().upload(std::vector{ flattening }, "slopes");
            d_chirp = queue().upload(std::vector{ supplied.chirp }, "slopes");
        }
    }

    void mark_every_tile(bool every) override { d_marks_all = every; }

private:
    void transform(const void* input, void* output, std::uint64_t first, std::size_t count) override
    {
        const auto* from = static_cast<const pixel*>(input);
        auto* to = static_cast<pixel*>(output);
        if (!estimates(d_method)) {
            transform_rows(from, to, first, count);
            return;
        }
        const std::size_t batch = d_dechirper ? d_dechirper->batch() : most_tiles;
        for (std::size_t done = 0; done < count; done += batch) {
            const std::size_t start = done * d_tile.pixels();
            estimate(from + start, to + start, first + done, std::min(batch, count - done));
        }
    }

    void estimate(const pixel* from, pixel* to, std::uint64_t first, std::size_t tiles)
    {
        std::vector<double> chirps;
        if (d_dechirper) {
            from = d_dechirper->run(from, tiles, chirps);
        }
        d_deramper->run(from, to, d_ramps.data<ramp>(), tiles);
        const std::size_t unheard = d_marks_all ? 0 : tiles - 1;
        std::vector<ramp> ramps(tiles - unheard);
        queue().copy(ramps.data(), d_ramps.data<ramp>() + unheard, ramps.size() * sizeof(ramp));
        queue().wait_eagerly();
        std::uint64_t tile = first + unheard;
        for (const ramp& found : ramps) {
            kernel::phase_ramp removed{
                to_radians(0 - found.azimuth), to_radians(0 - found.range), 0, found.valid
            };
            if (d_dechirper) {
                removed.chirp = chirps[tile - first];
                removed.azimuth -= removed.chirp * d_dechirper->centre();
            }
            publish(tile++, removed);
        }
    }

    void transform_rows(const pixel* from, pixel* to, std::uint64_t first, std::size_t rows)
    {
        if (d_method == deramping::supplied) {
            const auto first_row = static_cast<std::int64_t>(first % d_tile.rows);
            apply_ramps(queue(),
                        { d_tile,
                          first_row,
                          static_cast<std::int64_t>(rows),
                          d_ramps.data<ramp>(),
                          true,
                          from,
                          to });
            if (d_supplied.chirp != 0) {
                compute::run_teams(
                    queue(),
                    rows,
                    chirp_step{ d_tile, first_row, d_chirp.data<double>(), true, -1, 0, to, to });
            }
        } else if (d_method == deramping::magnitude) {
            take_magnitudes(queue(), from, to, rows * d_tile.cols);
        } else {
            queue().copy(to, from, rows * input_piece_bytes());
        }
        const std::uint64_t end = compute::divide_up(first + rows, d_tile.rows);
        std::uint64_t tile = compute::divide_up(first, d_tile.rows);
        for (tile = d_marks_all ? tile : std::max(tile, end - 1); tile < end; ++tile) {
            publish(tile, d_supplied);
        }
    }

    void publish(std::uint64_t tile, const kernel::phase_ramp& removed) const
    {
        put_mark({ 0, first_output() + tile * d_tile.pixels(), removed });
    }

    shape d_tile;
    deramping d_method;
    kernel::phase_ramp d_supplied;
    bool d_marks_all = true;
    std::unique_ptr<deramper> d_deramper;
    std::optional<dechirper> d_dechirper;
    compute::buffer d_ramps;
    compute::buffer d_chirp; //!< the supplied one
};

} // namespace
} // namespace gr::gpudsp::sar

namespace gr::gpudsp::kernel {

deramp::sptr deramp::make(const settings& asked, const placement& where)
{
    const sar::deramp_settings job{ { asked.rows, asked.cols }, sar::parse_axes(asked.axes) };
    sar::require_shape(job.tile);
    const auto method = choice<sar::deramping>(
        "method", asked.method, { "quadratic", "linear", "supplied", "magnitude", "none" });
    require(asked.slopes || method != sar::deramping::supplied,
            "method 'supplied' needs slopes; give (azimuth, range) in radians a pixel");
    require(!asked.slopes || method == sar::deramping::supplied,
            "slopes are given, but method '{}' does not use them; use method 'supplied'",
            asked.method);
    const auto [azimuth, range] = asked.slopes.value_or(per_axis<double>());
    require(std::isfinite(azimuth) && std::isfinite(range),
            "slopes are ({}, {}); give finite numbers of radians a pixel",
            azimuth,
            range);
    require(std::isfinite(asked.chirp) && (asked.chirp == 0 || asked.slopes),
            "chirp is {}; give a finite one, with method 'supplied' and the slopes at row 0",
            asked.chirp);
    return std::make_shared<sar::deramp_engine>(
        job,
        method,
        phase_ramp{ job.axes.azimuth ? azimuth : 0,
                    job.axes.range ? range : 0,
                    0,
                    true,
                    job.axes.azimuth ? asked.chirp : 0 },
        sar::tile_format{ stream_format("cf32"), asked.rows, asked.cols },
        where);
}

} // namespace gr::gpudsp::kernel
