// SPDX-License-Identifier: GPL-3.0-or-later
// How a standard score maps to the unsigned integers of a filterbank file.
#pragma once

#include "samples/host_device.h"

#include <cmath>
#include <limits>

namespace gr::gpudsp::samples {

//! The full range covers 3 sigma below the mean to 5 sigma above it.
template <typename Level>
struct levels {
    static constexpr float top = std::numeric_limits<Level>::max();
    static constexpr float per_sigma = (top + 1) / 8;
    static constexpr float at_mean = 3 * per_sigma;
};

//! The mean and standard deviation of one series. A dead series has a sigma of 0.
struct scale {
    float mean = 0;
    float sigma = 0;
};

//! (value - mean) / sigma, or 0 where the series is dead or the value is not a number.
GPUDSP_HOST_DEVICE float standard_score(float value, scale measured)
{
    const float score = (value - measured.mean) / measured.sigma;
    return measured.sigma > 0 && !std::isnan(score) ? score : 0.0F;
}

template <typename Level>
GPUDSP_HOST_DEVICE Level quantise(float score)
{
    const float level = score * levels<Level>::per_sigma + levels<Level>::at_mean;
    const float above_zero = level > 0 ? level : 0.0F;
    return static_cast<Level>(above_zero < levels<Level>::top ? above_zero : levels<Level>::top);
}

} // namespace gr::gpudsp::samples
