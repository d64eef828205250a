// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/compute/arithmetic.h"
#include "engines/sar/pixel.h"

namespace gr::gpudsp::sar {

constexpr int sinc_taps = 8;
//! Those before the pixel at or above the position.
constexpr int sinc_lead = sinc_taps / 2 - 1;
constexpr int sinc_fractions = 1024;

struct alignas(16) sinc_weights {
    float of[sinc_taps];
};

//! The centre of the spectrum at one row, in radians a pixel.
struct alignas(16) row_carrier {
    float doppler; //!< at column 0
    float tilt;    //!< its growth with each column
    float chirp;   //!< and with each row
    float range;
};

struct sinc_position {
    int whole = 0;
    float fraction = 0;

    sinc_position() = default;
    GPUDSP_HOST_DEVICE sinc_position(int from, float offset)
        : whole(from + static_cast<int>(std::floor(offset))), fraction(offset - std::floor(offset))
    {
    }
    GPUDSP_HOST_DEVICE int nearest() const { return whole + (fraction < 0.5F ? 0 : 1); }
    GPUDSP_HOST_DEVICE int table_row() const
    {
        return static_cast<int>(std::rint(fraction * sinc_fractions));
    }
};

struct source_place {
    sinc_position y;
    sinc_position x;
};

//! exp(i radians), to 1e-6 and the rounding of the angle.
GPUDSP_HOST_DEVICE pixel quickly_turned(float radians)
{
#ifdef __CUDA_ARCH__
    constexpr auto turn = static_cast<float>(2 * compute::pi);
    const float reduced = radians - turn * rintf(radians * (1 / turn));
    return { __cosf(reduced), __sinf(reduced) };
#else
    return turned(radians);
#endif
}

//! The phase of the spectrum's centre near one pixel. Rows and columns count from that pixel.
class local_carrier
{
public:
    GPUDSP_HOST_DEVICE local_carrier(const row_carrier& of_row, int col) : d_rates(of_row)
    {
        constexpr auto turn = static_cast<float>(2 * compute::pi);
        d_rates.doppler += of_row.tilt * static_cast<float>(col);
        d_aliased = turn * std::rint(d_rates.doppler * (1 / turn));
    }

    //! Whole turns a row show only between rows. They are kept apart, for the angle's precision.
    GPUDSP_HOST_DEVICE float radians(int row, int col, float down = 0, float along = 0) const
    {
        const float y = static_cast<float>(row) + down;
        const float x = static_cast<float>(col) + along;
        return (d_rates.doppler - d_aliased + d_rates.tilt * x + d_rates.chirp / 2 * y) * y +
               d_aliased * down + d_rates.range * x;
    }

    //! Whether it can stand for that of another row, which only moves the passband a little.
    GPUDSP_HOST_DEVICE bool serves(const local_carrier& other, int row) const
    {
        const float doppler = d_rates.doppler + d_rates.chirp * static_cast<float>(row);
        return std::abs(other.d_rates.doppler - doppler) +
                   std::abs(other.d_rates.range - d_rates.range) <
               0.01F;
    }

private:
    row_carrier d_rates;
    float d_aliased;
};

//! The sinc's sums for some pixels above each other, which share all but a few of their rows.
//! read(row, col) counts from the first one's first tap.
template <int Count, typename Read>
GPUDSP_HOST_DEVICE void
sinc_sums(const source_place* at, const sinc_weights* table, const Read& read, pixel* sums)
{
    sinc_weights for_rows[Count];
    sinc_weights for_cols[Count];
    for (int i = 0; i < Count; ++i) {
        for_rows[i] = table[at[i].y.table_row()];
        for_cols[i] = table[at[i].x.table_row()];
        sums[i] = {};
    }
    GPUDSP_UNROLL(11)
    for (int row = 0; row < sinc_taps + Count - 1; ++row) {
        pixel values[sinc_taps];
        for (int col = 0; col < sinc_taps; ++col) {
            values[col] = read(row, col);
        }
        for (int i = 0; i < Count; ++i) {
            if (row >= i && row - i < sinc_taps) {
                pixel along = values[0] * for_cols[i].of[0];
                for (int col = 1; col < sinc_taps; ++col) {
                    along = along + values[col] * for_cols[i].of[col];
                }
                sums[i] = sums[i] + along * for_rows[i].of[row - i];
            }
        }
    }
}

} // namespace gr::gpudsp::sar
