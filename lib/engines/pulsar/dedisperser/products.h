// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/samples/host_device.h"
#include "engines/pulsar/dedisperser/settings.h"

namespace gr::gpudsp::dedisperse {

//! One instant of one channel. With one polarisation y is zero.
struct voltage_pair {
    float x_re;
    float x_im;
    float y_re;
    float y_im;
};

GPUDSP_HOST_DEVICE float pick(int index, float first, float second, float third, float fourth)
{
    return index < 2 ? (index == 0 ? first : second) : (index == 2 ? third : fourth);
}

//! Sums of XX, YY and conj(X) Y.
struct cross_powers {
    float xx;
    float yy;
    float re;
    float im;

    GPUDSP_HOST_DEVICE void add(const voltage_pair& v)
    {
        xx = xx + v.x_re * v.x_re + v.x_im * v.x_im;
        yy = yy + v.y_re * v.y_re + v.y_im * v.y_im;
        re = re + v.x_re * v.y_re + v.x_im * v.y_im;
        im = im + v.x_re * v.y_im - v.x_im * v.y_re;
    }

    //! Float number `index` of a detected product: I, Q, U and V, or the members in their order.
    GPUDSP_HOST_DEVICE float value(product kind, int index) const
    {
        return kind == product::coherence ? pick(index, xx, yy, re, im)
                                          : pick(index, xx + yy, xx - yy, 2 * re, 2 * im);
    }
};

//! The same of one instant; or of voltages, the real and imaginary parts of X and then of Y.
GPUDSP_HOST_DEVICE float product_value(product kind, int index, const voltage_pair& v)
{
    if (kind == product::voltages) {
        return pick(index, v.x_re, v.x_im, v.y_re, v.y_im);
    }
    cross_powers powers{};
    powers.add(v);
    return powers.value(kind, index);
}

//! Where each float of a product lies in an output row.
struct row_layout {
    product kind;
    int floats;   //!< for one trial and channel
    int channels; //!< in all subbands
    //! What is Q, U and V of linear feeds X and Y is V, Q and U of circular ones L and R.
    bool rotates_stokes;

    GPUDSP_HOST_DEVICE std::size_t series(int trial, int index, int column) const
    {
        index = rotates_stokes && index > 0 ? (index + 1) % 3 + 1 : index;
        const std::size_t first = static_cast<std::size_t>(trial) * floats * channels;
        const std::size_t width = channels;
        return first + (kind == product::voltages ? (index / 2 * width + column) * 2 + index % 2
                                                  : index * width + column);
    }
};

} // namespace gr::gpudsp::dedisperse
