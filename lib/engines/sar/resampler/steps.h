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

//! Makes a square of the output, so that a team's rows share what they read.
struct resample_step {
    static constexpr int side = 32;

    held_image image;
    field_nodes field;
    const sinc_weights* weights; //!< for each fraction, and for 1
    const row_carrier* carriers;
    int first_carrier; //!< its row
    int first_row;     //!< of the strip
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
        each_place(team, { (square.rows + stack - 1) / stack, square.cols }, [&](int i, int col) {
            const int row = top + i * stack;
            const int count = square.rows - i * stack < stack ? square.rows - i * stack : stack;
            pixel* to = output + std::int64_t{ row } * strip.cols + left + col;
            if (count < stack || !resample_stack(first_row + row, left + col, to)) {
                for (int down = 0; down < count; ++down) {
                    to[std::int64_t{ down } * strip.cols] =
                        resampled(first_row + row + down, left + col);
                }
            }
        });
    }

private:
    //! Pixels above each other that are made together, since they nearly always share their loads.
    static constexpr int stack = 4;

    GPUDSP_HOST_DEVICE source_place source_of(int row, int col) const
    {
        const pixel offset = field.at(row, col);
        return { { row + field.whole.rows, offset.re }, { col + field.whole.cols, offset.im } };
    }

    GPUDSP_HOST_DEVICE sinc_sum start_sum(const source_place& at) const
    {
        return { at, carriers + (at.y.nearest() - first_carrier), weights };
    }

    //! Returns whether it could: they are in line, and far from edges, fill and what is not finite.
    GPUDSP_HOST_DEVICE bool resample_stack(int row, int col, pixel* to) const
    {
        source_place at[stack];
        bool is_plain = true;
        for (int i = 0; i < stack; ++i) {
            at[i] = source_of(row + i, col);
            is_plain =
                is_plain && at[i].y.whole == at[0].y.whole + i && at[i].x.whole == at[0].x.whole;
        }
        constexpr int lines = sinc_taps + stack - 1;
        const int top = at[0].y.whole - sinc_lead;
        const int left = at[0].x.whole - sinc_lead;
        if (!is_plain || top < 0 || left < 0 || top + lines > image.rows ||
            left + sinc_taps > image.cols) {
            return false;
        }
        sinc_sum sums[stack];
        for (int i = 0; i < stack; ++i) {
            sums[i] = start_sum(at[i]);
        }
        const pixel* line = image.row(top);
        GPUDSP_UNROLL(11)
        for (int down = 0; down < lines; ++down, line = image.below(line)) {
            pixel values[sinc_taps];
            for (int along = 0; along < sinc_taps; ++along) {
                values[along] = line[left + along];
            }
            // One of these is the nearest to each.
            if (down >= sinc_lead && down <= sinc_lead + stack) {
                is_plain =
                    is_plain && !is_zero(values[sinc_lead]) && !is_zero(values[sinc_lead + 1]);
            }
            for (int i = 0; i < stack; ++i) {
                if (down >= i && down - i < sinc_taps) {
                    sums[i].add_row(down - i, values);
                }
                if (down - i == sinc_taps - 1) {
                    const pixel sum = sums[i].result();
                    is_plain = is_plain && is_finite(sum);
                    to[std::int64_t{ i } * strip.cols] = sum;
                }
            }
        }
        return is_plain;
    }

    GPUDSP_HOST_DEVICE pixel resampled(int row, int col) const
    {
        const source_place at = source_of(row, col);
        const pixel nearest = image.at(at.y.nearest(), at.x.nearest());
        if (!is_finite(nearest) || (is_zero(nearest) && is_fill(at.y.nearest(), at.x.nearest()))) {
            return nearest;
        }
        sinc_sum sum = start_sum(at);
        GPUDSP_UNROLL(1)
        for (int down = 0; down < sinc_taps; ++down) {
            pixel values[sinc_taps];
            for (int along = 0; along < sinc_taps; ++along) {
                values[along] = finite_or_zero(
                    image.at(at.y.whole - sinc_lead + down, at.x.whole - sinc_lead + along));
            }
            sum.add_row(down, values);
        }
        return sum.result();
    }

    //! Of a zero, or a place beyond the image. Lone zeros are data.
    GPUDSP_HOST_DEVICE bool is_fill(int row, int col) const
    {
        return (is_zero(image.at(row - 1, col)) && is_zero(image.at(row + 1, col))) ||
               (is_zero(image.at(row, col - 1)) && is_zero(image.at(row, col + 1)));
    }
};

} // namespace gr::gpudsp::sar
