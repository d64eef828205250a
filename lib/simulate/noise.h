// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compute/arithmetic.h"

#include <cmath>
#include <complex>
#include <cstdint>

namespace gr::gpudsp::simulate {

//! Number `index` of a random sequence (SplitMix64). Any stretch of it can be made by itself.
inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index)
{
    std::uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

//! Gaussian noise with an rms of 1 in each part.
inline std::complex<float> gaussian(std::uint64_t seed, std::uint64_t index)
{
    const std::uint64_t bits = random_bits(seed, index);
    const float uniform = (static_cast<float>(bits >> 32) + 0.5F) * 0x1p-32F;
    const float angle =
        static_cast<float>(bits & 0xFFFFFF) * static_cast<float>(2 * compute::pi * 0x1p-24);
    return std::polar(std::sqrt(std::abs(2 * std::log(uniform))), angle);
}

} // namespace gr::gpudsp::simulate
