// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpudsp/block.h>

#include <variant>

namespace gr::gpudsp {

/*!
 * \brief Averaged, calibrated spectra of a stream, by Welch's method.
 *
 * FFT j covers `size` samples from sample j (size - overlap), with integers scaled to plus or minus
 * 1. With X its transform under the window w, and P the mean of |X|^2 over `averages` FFTs:
 *
 *     scale       complex input, and DC      real input   complex tone, cosine of amplitude A
 *     power       P / (sum w)^2              times 2      A^2, A^2 / 2
 *     magnitude   sqrt(P) / |sum w|          times 2      A, A
 *     density     P / (rate x sum w^2)       times 2
 *
 * An output item is a vector of floats that rises in frequency. Complex input gives `size` bins,
 * with DC at size / 2. Real input gives the (size + 1) / 2 bins below half the rate: the Nyquist
 * bin is left out, because an odd length would make GNU Radio's buffers huge.
 *
 * A change of frequency or rate, or a jump in time, ends the average as the end of the stream does:
 * the whole FFTs so far make one vector, and samples too few for another FFT are left out.
 *
 * `rx_time` is that of a vector's first sample, `rx_rate` counts vectors, and `rx_freq` is half way
 * between the first bin and the last. The description lists that one frequency, and gives the bins'
 * spacing as `channel_width`.
 */
class GPUDSP_API spectrum : virtual public gpudsp::block
{
public:
    using sptr = std::shared_ptr<spectrum>;
    using name_or_values = std::variant<std::string, std::vector<double>>;

    /*!
     * \param format of the input: real or complex, in any encoding, with one polarisation
     * \param size of the FFT: 4 to 2^22
     * \param averages FFTs in each output vector
     * \param window "rectangular", "hann", "hamming", "blackman", "blackman-harris" or "flat-top",
     *        all periodic; or `size` values of any scale
     * \param overlap samples that each FFT shares with the one before
     * \param scale "power", "magnitude" or "density" (power per Hz)
     * \param decibels puts out 10 log10 of a power or 20 log10 of a magnitude, and at least -300
     * \param channel which of the input's channels to take
     * \param sample_rate of the input, in Hz; 0 takes it from the tags
     * \param center_freq the frequency at that channel's 0 Hz. If it is not given it follows the
     *        tags, or is 0 where there are none.
     * \param device "auto", "cpu", "cuda" or "cuda:N"
     */
    static sptr make(const stream_format& format,
                     int size = 1024,
                     std::int64_t averages = 1,
                     const name_or_values& window = "hann",
                     int overlap = 0,
                     const std::string& scale = "power",
                     bool decibels = false,
                     int channel = 0,
                     double sample_rate = 0,
                     std::optional<double> center_freq = std::nullopt,
                     const std::string& device = "auto");

    //! Real floats, with a channel for each bin.
    virtual stream_format output_format() const = 0;

    /*!
     * Checks now an input so described, sets frequencies(), and returns the output's description.
     * Without it, what depends on the tags is checked when they arrive, and reported by error().
     */
    virtual stream_description prepare(const stream_description& input) = 0;

    /*!
     * Each bin's frequency in Hz, for the latest input. Any thread may ask.
     * \throws std::runtime_error until the sample rate is known
     */
    virtual std::vector<double> frequencies() const = 0;

    //! The window's equivalent noise bandwidth, in bins.
    virtual double noise_bandwidth() const = 0;
};

} // namespace gr::gpudsp
