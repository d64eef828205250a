// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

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
    pixel chirp_back; //!< exp(-i chirp)
    pixel range_back; //!< exp(-i range)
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

//! One interpolated pixel, with the sinc moved in frequency to the centre of the spectrum.
class sinc_sum
{
public:
    sinc_sum() = default;
    GPUDSP_HOST_DEVICE
    sinc_sum(const source_place& at, const row_carrier* carrier, const sinc_weights* table)
        : d_carrier(carrier),
          d_for_rows(table + at.y.table_row()),
          d_for_cols(table + at.x.table_row())
    {
        const float chirp = carrier->chirp;
        const float doppler =
            carrier->doppler + carrier->tilt * static_cast<float>(at.x.whole) +
            chirp * (at.y.fraction - static_cast<float>(at.y.nearest() - at.y.whole));
        // From the position to the first tap.
        const float up = -at.y.fraction - sinc_lead;
        const float back = -at.x.fraction - sinc_lead;
        d_phase = turned(-(doppler + chirp * up / 2) * up - carrier->range * back);
        d_turn = turned(-doppler - chirp * (up + 0.5F));
    }

    //! The rows come in order.
    GPUDSP_HOST_DEVICE void add_row(int down, const pixel* values)
    {
        const pixel weight = d_phase * d_for_rows->of[down];
        for (int along = 0; along < sinc_taps; ++along) {
            const pixel value = values[along];
            d_columns[along] =
                d_columns[along] + value * weight.re + pixel{ -value.im, value.re } * weight.im;
        }
        d_phase = d_phase * d_turn;
        d_turn = d_turn * d_carrier->chirp_back;
    }

    GPUDSP_HOST_DEVICE pixel result() const
    {
        const sinc_weights for_cols = *d_for_cols;
        pixel sum{};
        for (int along = sinc_taps - 1; along >= 0; --along) {
            sum = sum * d_carrier->range_back + d_columns[along] * for_cols.of[along];
        }
        return sum;
    }

private:
    const row_carrier* d_carrier = nullptr;
    const sinc_weights* d_for_rows = nullptr;
    const sinc_weights* d_for_cols = nullptr;
    pixel d_phase{};
    pixel d_turn{};
    pixel d_columns[sinc_taps]{};
};

} // namespace gr::gpudsp::sar
