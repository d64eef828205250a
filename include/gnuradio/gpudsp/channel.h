// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpudsp/api.h>

#include <complex>
#include <memory>
#include <optional>
#include <vector>

namespace gr::gpudsp {

//! A filter's taps, real or complex. Copies share them, so thousands of channels can have one set.
class GPUDSP_API filter_taps
{
public:
    static constexpr std::size_t most = (std::size_t{ 1 } << 20) + 1;

    //! \throws std::invalid_argument if there are none or too many, all are 0, or one is not finite
    explicit filter_taps(std::vector<std::complex<double>> values);
    explicit filter_taps(const std::vector<double>& values);

    const std::vector<std::complex<double>>& values() const { return *d_values; }

private:
    std::shared_ptr<const std::vector<std::complex<double>>> d_values;
};

//! \brief One receiver of a channelizer. Frequencies and rates are in Hz.
struct GPUDSP_API channel {
    static constexpr int most = 4096; //!< in one channelizer
    static constexpr double default_attenuation = 100;

    //! The middle of the passband. It is absolute, and within half the input's rate of its centre.
    double frequency = 0;
    //! Output samples a second.
    double rate = 0;

    //! The whole width of the flat passband. 0 is 0.9 of what the output holds without aliases.
    double bandwidth = 0;
    //! From each edge of the passband to the stop band. 0 chooses it from the bandwidth and rate.
    double transition = 0;
    //! Of the stop band, in dB: 20 to 140.
    double attenuation = default_attenuation;
    //! A low-pass filter at the input's rate, used as it is, in place of the three above.
    std::optional<filter_taps> taps;

    //! Doubles a real input, so that a cosine of amplitude A gives A and not A / 2.
    bool analytic = false;
    //! Puts out the real part alone, as floats.
    bool real = false;
    //! Where `frequency` lies in the output. By default that is 0, or rate / 4 if it is real.
    std::optional<double> offset;
    //! Puts out zeros.
    bool muted = false;
};

//! `count` copies of `first`, each `spacing` Hz above the one before.
GPUDSP_API std::vector<channel> uniform_grid(const channel& first, double spacing, int count);

/*!
 * A copy of `like` at each of the frequencies. `rates` and `bandwidths` hold one value for each
 * channel, or one for all, or none to keep that of `like`.
 */
GPUDSP_API std::vector<channel> channel_list(const std::vector<double>& frequencies,
                                             const std::vector<double>& rates = {},
                                             const std::vector<double>& bandwidths = {},
                                             const channel& like = {});

} // namespace gr::gpudsp
