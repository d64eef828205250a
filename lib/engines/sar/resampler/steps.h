// SPDX-License-Identifier: GPL-3.0-or-later
// The resampler's steps, for either device.
#pragma once

#include "engines/sar/deramp/line_sums.h"
#include "engines/sar/held_image.h"
#include "engines/sar/places.h"
#include "engines/sar/resampler/sinc_sum.h"

namespace gr::gpudsp::sar {

//! Sums each of some rows, in zones across the range.
struct zone_sum_step {
    held_image image;
    int first_row;
    int zones;
    slope_sums<double>* sums;

    template <typename Team>
    GPUDSP_HOST_DEVICE void operator()(Team& team, int index) const
    {
        const int row = first_row + index / zones;
        const std::int64_t first = std::int64_t{ image.cols } * (index % zones) / zones;
        const std::int64_t end = std::int64_t{ image.cols } * (index % zones + 1) / zones;
        const slope_sums<double> found = sum_line(team,
                                                  image.row(row) + first,
                                                  row > 0 ? image.row(row - 1) + first : nullptr,
                                                  static_cast<int>(end - first));
        if (team.rank() == 0) {
            sums[index] = found;
        }
    }
};

//! An offset field on the device. Whole pixels are kept apart, to leave the floats their precision.
struct field_nodes {
    const pixel* nodes; //!< azimuth and range
    extent size;
    extent whole;
    double per_row; //!< nodes for each pixel
    float per_col;

    GPUDSP_HOST_DEVICE pixel at(int row, int col) const
    {
        const double down = row * per_row;
        const float along = static_cast<float>(col) * per_col;
        const auto top = static_cast<int>(down);
        const int left =
            static_cast<int>(along) < size.cols ? static_cast<int>(along) : size.cols - 1;
        const pixel* above = nodes + std::int64_t{ top } * size.cols + left;
        const pixel* below = above + (top + 1 < size.rows ? size.cols : 0);
        const int right = left + 1 < size.cols ? 1 : 0;
        const auto between = [](pixel a, pixel b, float part) { return a + (b - a) * part; };
        const float across = along - static_cast<float>(left);
        return between(between(above[0], above[right], across),
                       between(below[0], below[right], across),
                       static_cast<float>(down - top));
    }
};

/*!
 * Makes a square of the output, by a sinc that is moved in frequency to the centre of the spectrum.
 *
 * A team first takes the carrier out of the patch that the square comes from, so the weights are
 * real. Pixels that this does not serve, such as those beside the end of a burst, are made alone.
 */
struct resample_step {
    static constexpr int side = 32;

    held_image image;
    field_nodes field;
    const sinc_weights* weights; //!< for each fraction, and for 1
    const row_carrier* carriers;
    row_span carried; //!< the rows that those are for
    int first_row;    //!< of the strip
    extent strip;
    pixel* output;

    GPUDSP_HOST_DEVICE int across() const { return (strip.cols + side - 1) / side; }
    std::size_t squares() const
    {
        return std::size_t{ 1 } * across() * ((strip.rows + side - 1) / side);
    }

    template <typename Team>
    GPUDSP_HOST_DEVICE void operator()(Team& team, int index) const
    {
        const int top = index / across() * side;
        const int left = index % across() * side;
        const extent square{ strip.rows - top < side ? strip.rows - top : side,
                             strip.cols - left < side ? strip.cols - left : side };
        const source_place middle =
            source_of(first_row + top + square.rows / 2, left + square.cols / 2);
        const patch near{ team.template scratch<pixel, 4 * reach * reach>(),
                          middle.y.whole,
                          middle.x.whole,
                          carrier_at(middle.y.whole, middle.x.whole) };
        fill(team, near);
        team.sync();
        each_place(team, { (square.rows + stack - 1) / stack, square.cols }, [&](int i, int col) {
            const int row = top + i * stack;
            const int count = square.rows - i * stack < stack ? square.rows - i * stack : stack;
            pixel* to = output + std::int64_t{ row } * strip.cols + left + col;
            if (count == stack && resample_from<stack>(near, first_row + row, left + col, to)) {
                return;
            }
            GPUDSP_UNROLL(1)
            for (int down = 0; down < count; ++down, to += strip.cols) {
                if (!resample_from<1>(near, first_row + row + down, left + col, to)) {
                    *to = resampled_alone(first_row + row + down, left + col);
                }
            }
        });
    }

private:
    //! Pixels above each other that are made together, since they nearly always share their loads.
    static constexpr int stack = 4;
    //! Of a patch from its middle. It allows for offsets that differ by a pixel from those there.
    static constexpr int reach = side / 2 + sinc_taps / 2 + 1;

    //! Pixels without their carrier. Where that is not the carrier of their row, they are NaN.
    struct patch {
        pixel* values;
        int row;
        int col;
        local_carrier carrier;
    };

    GPUDSP_HOST_DEVICE source_place source_of(int row, int col) const
    {
        const pixel offset = field.at(row, col);
        return { { row + field.whole.rows, offset.re }, { col + field.whole.cols, offset.im } };
    }

    GPUDSP_HOST_DEVICE bool is_carried(int row) const
    {
        return row >= carried.begin && row < carried.end;
    }

    GPUDSP_HOST_DEVICE local_carrier carrier_at(int row, int col) const
    {
        return { is_carried(row) ? carriers[row - carried.begin] : row_carrier{}, col };
    }

    template <typename Team>
    GPUDSP_HOST_DEVICE void fill(const Team& team, const patch& near) const
    {
        // A member of the team takes a few pixels of one row.
        constexpr int apart = 6;
        for (int task = team.rank(); task < 2 * reach * apart; task += team.size()) {
            const int down = task / apart - reach;
            const int row = near.row + down;
            const pixel* line = is_carried(row) ? image.row(row) : nullptr;
            const bool is_served =
                line == nullptr || near.carrier.serves(carrier_at(row, near.col), down);
            pixel values[2 * reach / apart];
            for (int i = 0; i < 2 * reach / apart; ++i) {
                const int col = near.col + task % apart + i * apart - reach;
                values[i] = line != nullptr && col >= 0 && col < image.cols ? line[col] : pixel{};
            }
            for (int i = 0; i < 2 * reach / apart; ++i) {
                const int along = task % apart + i * apart - reach;
                const float back = is_served ? -near.carrier.radians(down, along) : NAN;
                near.values[(down + reach) * 2 * reach + along + reach] =
                    values[i] * quickly_turned(back);
            }
        }
    }

    //! Returns whether it could: they are in line, in the patch, and neither fill nor beside a NaN.
    template <int Count>
    GPUDSP_HOST_DEVICE bool resample_from(const patch& near, int row, int col, pixel* to) const
    {
        source_place at[Count];
        bool is_plain = true;
        for (int i = 0; i < Count; ++i) {
            at[i] = source_of(row + i, col);
            is_plain =
                is_plain && at[i].y.whole == at[0].y.whole + i && at[i].x.whole == at[0].x.whole;
        }
        const int down = at[0].y.whole - near.row;
        const int along = at[0].x.whole - near.col;
        const int top = down + reach - sinc_lead;
        const int left = along + reach - sinc_lead;
        if (!is_plain || top < 0 || left < 0 || top + sinc_taps + Count - 1 > 2 * reach ||
            left + sinc_taps > 2 * reach) {
            return false;
        }
        const auto read = [&](int y, int x) {
            return near.values[(top + y) * 2 * reach + left + x];
        };
        pixel sums[Count];
        sinc_sums<Count>(at, weights, read, sums);
        for (int i = 0; i < Count; ++i) {
            const pixel nearest = read(sinc_lead + at[i].y.nearest() - at[0].y.whole,
                                       sinc_lead + at[i].x.nearest() - at[0].x.whole);
            is_plain = is_plain && is_finite(sums[i]) && !is_zero(nearest);
            to[std::int64_t{ i } * strip.cols] =
                sums[i] * quickly_turned(near.carrier.radians(
                              down + i, along, at[i].y.fraction, at[i].x.fraction));
        }
        return is_plain;
    }

    GPUDSP_HOST_DEVICE pixel resampled_alone(int row, int col) const
    {
        const source_place at = source_of(row, col);
        const pixel nearest = image.at(at.y.nearest(), at.x.nearest());
        if (!is_finite(nearest) || (is_zero(nearest) && is_fill(at.y.nearest(), at.x.nearest()))) {
            return nearest;
        }
        const local_carrier carrier = carrier_at(at.y.nearest(), at.x.whole);
        const int above = at.y.whole - at.y.nearest();
        pixel for_cols[sinc_taps];
        for (int x = 0; x < sinc_taps; ++x) {
            for_cols[x] = quickly_turned(carrier.radians(0, 0, 0, at.x.fraction) -
                                         carrier.radians(0, x - sinc_lead)) *
                          weights[at.x.table_row()].of[x];
        }
        pixel sum{};
        GPUDSP_UNROLL(1)
        for (int y = -sinc_lead; y < sinc_taps - sinc_lead; ++y) {
            pixel along{};
            for (int x = 0; x < sinc_taps; ++x) {
                along =
                    along + finite_or_zero(image.at(at.y.whole + y, at.x.whole + x - sinc_lead)) *
                                for_cols[x];
            }
            sum = sum + along * quickly_turned(-carrier.radians(above + y, 0)) *
                            weights[at.y.table_row()].of[y + sinc_lead];
        }
        return sum * quickly_turned(carrier.radians(above, 0, at.y.fraction));
    }

    //! Of a zero, or a place beyond the image. Lone zeros are data.
    GPUDSP_HOST_DEVICE bool is_fill(int row, int col) const
    {
        return (is_zero(image.at(row - 1, col)) && is_zero(image.at(row + 1, col))) ||
               (is_zero(image.at(row, col - 1)) && is_zero(image.at(row, col + 1)));
    }
};

} // namespace gr::gpudsp::sar
