// SPDX-License-Identifier: GPL-3.0-or-later
// A complex exponential, and the arithmetic of its phase.
#pragma once

#include "core/compute/arithmetic.h"
#include "core/samples/complex.h"

#include <cstdint>
#include <type_traits>

namespace gr::gpudsp::sparse {

using samples::complex;
using wide = complex<double>;

//! A fraction of a turn, times 2^64, so that it wraps by itself.
using turns = std::uint64_t;

struct tone {
    wide coefficient; //!< its value at the frame's first sample
    turns frequency;  //!< in one sample
};

//! Which of so many equal parts of a turn an angle lies in.
GPUDSP_HOST_DEVICE unsigned place_among(turns angle, std::uint64_t parts)
{
    return static_cast<unsigned>((angle >> 32) * parts >> 32);
}

//! Where a frame's bins go, in the worker's memory. A port that is not connected is null.
struct bin_ports {
    std::int32_t* bins = nullptr;
    void* coefficients = nullptr;
    std::uint64_t size = 0;
    bool doubles = false;

    //! Without a tone, it pads.
    GPUDSP_HOST_DEVICE void write(std::size_t i, const tone* one) const
    {
        bins[i] = one != nullptr ? static_cast<int>(place_among(one->frequency, size)) : -1;
        const wide value = one != nullptr ? one->coefficient : wide{};
        if (coefficients != nullptr && doubles) {
            static_cast<wide*>(coefficients)[i] = value;
        } else if (coefficients != nullptr) {
            static_cast<complex<float>*>(coefficients)[i] = { static_cast<float>(value.re),
                                                              static_cast<float>(value.im) };
        }
    }
};

//! For any number of turns.
GPUDSP_HOST_DEVICE turns to_turns(double value)
{
    return static_cast<turns>(static_cast<std::int64_t>((value - std::rint(value)) * 0x1p63)) << 1;
}

//! From -0.5 up to 0.5.
GPUDSP_HOST_DEVICE double signed_turns(turns angle)
{
    return static_cast<double>(static_cast<std::int64_t>(angle)) * 0x1p-64;
}

//! exp(2 pi i angle).
template <typename Real>
GPUDSP_HOST_DEVICE complex<Real> phasor(turns angle)
{
    if constexpr (std::is_same_v<Real, float>) {
        const float radians = static_cast<float>(static_cast<std::int32_t>(angle >> 32)) *
                              static_cast<float>(compute::pi * 0x1p-31);
#ifdef __CUDA_ARCH__
        return { __cosf(radians), __sinf(radians) };
#else
        return { std::cos(radians), std::sin(radians) };
#endif
    } else {
        wide value{};
#ifdef __CUDA_ARCH__
        sincospi(2 * signed_turns(angle), &value.im, &value.re);
#else
        value = { std::cos(2 * compute::pi * signed_turns(angle)),
                  std::sin(2 * compute::pi * signed_turns(angle)) };
#endif
        return value;
    }
}

//! In double, which holds the square of any float.
template <typename Real>
GPUDSP_HOST_DEVICE double wide_power(complex<Real> value)
{
    return power(samples::converted<double>(value));
}

template <typename Value>
GPUDSP_HOST_DEVICE Value larger(Value a, Value b)
{
    return a < b ? b : a;
}

template <typename Value>
GPUDSP_HOST_DEVICE Value smaller(Value a, Value b)
{
    return b < a ? b : a;
}

} // namespace gr::gpudsp::sparse
