// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>
#include <cstdint>

namespace gr::gpudsp::samples {

//! The midnights that followed a leap second, in seconds since 1970: those of 2006 to 2017.
constexpr std::array<std::int64_t, 5> leap_second_ends{
    1136073600, 1230768000, 1341100800, 1435708800, 1483228800
};

} // namespace gr::gpudsp::samples
