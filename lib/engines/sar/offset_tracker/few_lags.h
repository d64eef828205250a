// SPDX-License-Identifier: GPL-3.0-or-later
// The inverse transform of a correlation that is wanted at few lags. Summing those directly reads
// the spectrum once, where squaring it and an FFT would read and write it three times. That pays
// on a GPU alone: a CPU has the tile in its cache, and its FFT is faster.
#pragma once

#include "engines/sar/offset_tracker/correlation_steps.h"

namespace gr::gpudsp::sar {

constexpr int few_lags = 17;

//! What one bin is multiplied by, for each lag of an axis.
struct alignas(16) lag_phasors {
    static constexpr int room = 20; //!< whole vectors
    float re[room];
    float im[room];
};

//! Squares a column of a spectrum, and transforms it back.
struct column_lags_step : correlation {
    const lag_phasors* phasors; //!< for each row
    pixel* halfway;             //!< [tile][row of lags][column]

    GPUDSP_HOST_DEVICE void operator()(std::size_t index) const
    {
        const auto number = static_cast<int>(index / padded.cols);
        const auto col = static_cast<int>(index % padded.cols);
        const pixel* from = tile(number) + col;
        lag_phasors sums{};
        GPUDSP_UNROLL(4)
        for (int row = 0; row < padded.rows; ++row, from += padded.cols) {
            const pixel squared = *from * *from;
            const lag_phasors by = phasors[row]; // a copy, so that a GPU's loads are wide
            for (int lag = 0; lag < lag_phasors::room; ++lag) {
                sums.re[lag] = sums.re[lag] + squared.re * by.re[lag] - squared.im * by.im[lag];
                sums.im[lag] = sums.im[lag] + squared.re * by.im[lag] + squared.im * by.re[lag];
            }
        }
        pixel* to = halfway + std::int64_t{ number } * few_lags * padded.cols + col;
        for (int lag = 0; lag < few_lags; ++lag, to += padded.cols) {
            *to = { sums.re[lag], sums.im[lag] };
        }
    }
};

//! Transforms a row of those back to one lag, and puts it where the FFT would.
struct row_lags_step : correlation {
    const lag_phasors* phasors; //!< for each column
    const pixel* halfway;

    GPUDSP_HOST_DEVICE void operator()(std::size_t index) const
    {
        const auto number = static_cast<int>(index / lags().pixels());
        const auto lag = static_cast<int>(index % lags().pixels());
        const int row = lag / lags().cols;
        const int col = lag % lags().cols;
        const pixel* from = halfway + (std::int64_t{ number } * few_lags + row) * padded.cols;
        double sum = 0;
        for (int bin = 0; bin < padded.cols; ++bin) {
            sum += from[bin].re * phasors[bin].im[col] + from[bin].im * phasors[bin].re[col];
        }
        unscaled(number, row, col) = static_cast<float>(sum);
    }
};

} // namespace gr::gpudsp::sar
