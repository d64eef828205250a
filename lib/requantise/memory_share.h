// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "samples/mebibyte.h"

#include <algorithm>

namespace gr::gpudsp::requantise {

//! What a dedisperser leaves of its memory limit for the requantiser that follows it.
constexpr std::size_t memory_share(std::size_t limit)
{
    return std::min(limit / 16, 256 * mebibyte);
}

} // namespace gr::gpudsp::requantise
