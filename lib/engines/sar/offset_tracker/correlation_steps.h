// SPDX-License-Identifier: GPL-3.0-or-later
// The steps of a normalised amplitude correlation, for either device.
#pragma once

#include "core/compute/steps.h"
#include "engines/sar/pixel.h"
#include "engines/sar/places.h"

namespace gr::gpudsp::sar {

//! Patches on a grid in an image, numbered along its rows.
struct patch_grid {
    const pixel* origin;
    std::int64_t pitch;
    int per_row;
    extent step;
    int first; //!< the patch that is counted as 0

    //! Patches of one size, one after another.
    static patch_grid stack(const pixel* origin, extent size)
    {
        return { origin, size.cols, 1, size, 0 };
    }

    GPUDSP_HOST_DEVICE const pixel* patch(int index) const
    {
        return origin + std::int64_t{ (first + index) / per_row } * step.rows * pitch +
               std::int64_t{ (first + index) % per_row } * step.cols;
    }
};

//! Of a pixel that is not finite, or whose power is not, it is 0.
GPUDSP_HOST_DEVICE float amplitude(pixel value)
{
    const float squared = power(value);
    return squared < INFINITY ? std::sqrt(squared) : 0;
}

//! Sums of values and of their squares.
struct moments {
    double sum;
    double squares;

    GPUDSP_HOST_DEVICE void add(double value, double times = 1)
    {
        sum += times * value;
        squares += times * value * value;
    }
    //! The sum of squares about the mean, or 0 if it is no more than the rounding of floats about
    //! `level` would give.
    GPUDSP_HOST_DEVICE double variation(int count, double level) const
    {
        const double found = squares - sum * sum / count;
        return found > 1e-10 * level * level * count ? found : 0;
    }
};

/*!
 * The correlation of a window with each place that it fits in an area.
 *
 * The window, turned end over end, and the area are the two parts of one complex tile. Convolving
 * that with itself leaves twice their correlation as its imaginary part.
 */
struct correlation {
    extent window;
    extent area;
    extent padded;
    pixel* tiles;
    moments* columns; //!< for each row of lags, sums down the area's columns
    float* gains;     //!< what normalises each lag, or 0 where there is nothing to correlate

    GPUDSP_HOST_DEVICE extent lags() const
    {
        return { area.rows - window.rows + 1, area.cols - window.cols + 1 };
    }
    GPUDSP_HOST_DEVICE pixel* tile(int index) const
    {
        return tiles + std::int64_t{ index } * padded.pixels();
    }
    GPUDSP_HOST_DEVICE float* gains_of(int index) const
    {
        return gains + std::int64_t{ index } * lags().pixels();
    }

    // The results. A lag counts from the area's corner.
    GPUDSP_HOST_DEVICE bool is_flat(int index, int row, int col) const
    {
        return gains_of(index)[row * lags().cols + col] == 0;
    }
    GPUDSP_HOST_DEVICE float at(int index, int row, int col) const
    {
        return unscaled(index, row, col) * gains_of(index)[row * lags().cols + col];
    }
    GPUDSP_HOST_DEVICE float& unscaled(int index, int row, int col) const
    {
        return tile(index)[(row + window.rows - 1) * padded.cols + col + window.cols - 1].im;
    }
};

//! Takes amplitudes, brings them to a mean of 0 and a norm of 1, and finds the gains.
struct pack_step : correlation {
    patch_grid windows;
    patch_grid areas;

    template <typename Team>
    GPUDSP_HOST_DEVICE void operator()(Team& team, int index) const
    {
        pack(team,
             index,
             tile(index),
             padded.cols,
             columns + std::int64_t{ index } * lags().rows * area.cols);
    }

    //! The same, in any memory.
    template <typename Team>
    GPUDSP_HOST_DEVICE void
    pack(Team& team, int index, pixel* packed, int pitch, moments* sums) const
    {
        const pixel* from_window = windows.patch(index);
        const pixel* from_area = areas.patch(index);
        moments of_window{};
        moments of_area{};
        struct sources {
            pixel window;
            pixel area;
        };
        const auto read = [&](int row, int col) {
            sources both{};
            if (row < window.rows && col < window.cols) {
                both.window =
                    from_window[(window.rows - 1 - row) * windows.pitch + window.cols - 1 - col];
            }
            if (row < area.rows && col < area.cols) {
                both.area = from_area[row * areas.pitch + col];
            }
            return both;
        };
        each_place(team, padded, read, [&](int row, int col, const sources& from) {
            const pixel both{ amplitude(from.window), amplitude(from.area) };
            of_window.add(both.re);
            of_area.add(both.im);
            packed[row * pitch + col] = both;
        });

        const levelling for_window = level(team, of_window, window.pixels());
        const levelling for_area = level(team, of_area, area.pixels());
        each_place(
            team,
            area,
            [&](int row, int col) { return packed[row * pitch + col]; },
            [&](int row, int col, pixel both) {
                packed[row * pitch + col] = { row < window.rows && col < window.cols
                                                  ? for_window(both.re)
                                                  : 0,
                                              for_area(both.im) };
            });
        team.sync();

        sum_columns(team, packed, pitch, sums);
        team.sync();
        find_gains(team, sums, for_area, for_window.gain > 0, gains_of(index));
    }

private:
    struct levelling {
        float mean;
        float gain;

        GPUDSP_HOST_DEVICE float operator()(float value) const { return (value - mean) * gain; }
    };

    template <typename Team>
    GPUDSP_HOST_DEVICE static levelling level(Team& team, moments own, int count)
    {
        const moments all{ team.sum(own.sum), team.sum(own.squares) };
        const double mean = all.sum / count;
        const double variation = all.variation(count, mean);
        return { static_cast<float>(mean),
                 variation > 0 ? static_cast<float>(1 / std::sqrt(variation)) : 0 };
    }

    template <typename Team>
    GPUDSP_HOST_DEVICE void
    sum_columns(const Team& team, const pixel* packed, int pitch, moments* sums) const
    {
        for (int col = team.rank(); col < area.cols; col += team.size()) {
            const auto value = [&](int row) { return packed[row * pitch + col].im; };
            moments sliding{};
            GPUDSP_UNROLL(8)
            for (int row = 0; row < window.rows - 1; ++row) {
                sliding.add(value(row));
            }
            for (int lag = 0; lag < lags().rows; ++lag) {
                sliding.add(value(lag + window.rows - 1));
                sums[col * lags().rows + lag] = sliding;
                sliding.add(value(lag), -1);
            }
        }
    }

    template <typename Team>
    GPUDSP_HOST_DEVICE void find_gains(const Team& team,
                                       const moments* sums,
                                       levelling of_area,
                                       bool window_varies,
                                       float* found) const
    {
        // Of the area's norm. Under it, the FFT's rounding would be made to look like a match.
        constexpr double faintest = 1e-9;
        constexpr int lags_in_run = 8;
        const extent count = lags();
        const int runs = (count.cols + lags_in_run - 1) / lags_in_run;
        for (int task = team.rank(); task < runs * count.rows; task += team.size()) {
            const int row = task % count.rows;
            const int first = task / count.rows * lags_in_run;
            moments sliding{};
            const auto add = [&](int col, double times) {
                sliding.sum += times * sums[col * count.rows + row].sum;
                sliding.squares += times * sums[col * count.rows + row].squares;
            };
            GPUDSP_UNROLL(8)
            for (int col = first; col < first + window.cols - 1; ++col) {
                add(col, 1);
            }
            for (int lag = first; lag < first + lags_in_run && lag < count.cols; ++lag) {
                add(lag + window.cols - 1, 1);
                const double mean = sliding.sum / window.pixels() + of_area.mean * of_area.gain;
                const double variation = sliding.variation(window.pixels(), mean);
                found[row * count.cols + lag] =
                    window_varies && variation > faintest
                        ? static_cast<float>(0.5 / (padded.pixels() * std::sqrt(variation)))
                        : 0;
                add(lag, -1);
            }
        }
    }
};

struct square_step {
    pixel* values;

    GPUDSP_HOST_DEVICE void operator()(std::size_t i) const { values[i] = values[i] * values[i]; }
};

} // namespace gr::gpudsp::sar
