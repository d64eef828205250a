// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpudsp/block.h>
#include <gnuradio/gpudsp/channel.h>

namespace gr::gpudsp {

/*!
 * \brief Many freely tuned receivers from one wide stream, by overlap-save with one forward FFT.
 *
 * With taps h, decimation D, and f the channel's frequency less the input's centre, the output is
 *
 *     y[m] = sum over k of h[k] x[mD - k] exp(-2 pi i f (mD - k) / sample_rate)
 *
 * for m below ceil(n / D), where x is 0 before its start and integers are scaled to plus or minus
 * 1. A rate of L / D of the input's means stuffing zeros by L, filtering with taps(), and keeping
 * every Dth sample. A channel's offset multiplies y by exp(2 pi i offset m / rate).
 *
 * Each output has its own `rx_rate` and `rx_freq`, and an `rx_time` that is earlier than the
 * input's by delay(). Other tags go to the output that is nearest to their sample in time. A jump
 * in `rx_time` is a gap: the stream before it is finished, the filters start afresh, and the
 * oscillators run on through the lost time.
 *
 * A change at input item `at`, counted from the start of the run, applies from output
 * ceil(at / D); of two on one output the later wins. The oscillator is continuous at the instant
 * that this output stands for, so a signal that stays in the passband keeps its phase.
 *
 * The message port `control` takes a dictionary, or one pair, with these keys: `chan` (default 0),
 * `freq`, `bandwidth` with `transition` and `attenuation`, `taps`, `mute`, `center_freq` and `at`.
 * A message that cannot be obeyed is logged and changes nothing.
 */
class GPUDSP_API channelizer : virtual public gpudsp::block
{
public:
    using sptr = std::shared_ptr<channelizer>;

    //! For `index` below.
    static constexpr int every_channel = -1;
    //! For `at` below: from the first output that is not yet computed.
    static constexpr std::int64_t at_once = -1;

    /*!
     * \param format of the input: real or complex, in any encoding, with one channel
     * \param channels 1 to 4096 of them
     * \param sample_rate of the input, in Hz; 0 takes it from the tags
     * \param center_freq the frequency at the input's 0 Hz. If it is not given it follows the
     *        `rx_freq` tags, or is 0 where there are none.
     * \param vector_output one port whose items hold a sample of every channel, in place of a port
     *        for each. The channels must agree in rate, delay and being real.
     * \param latency in seconds: the longest that a sample from a real-time source may wait for its
     *        output, beside the filter's own delay. 0 sets no bound.
     * \param fft_size of the forward FFT: a multiple of every D, or 0 to choose it
     * \param max_taps leaves room for later filters of up to so many taps at the input's rate.
     *        Designed filters are centred in that room, which adds to their delay.
     * \param device "auto", "cpu", "cuda" or "cuda:N"
     */
    static sptr make(const stream_format& format,
                     const std::vector<channel>& channels,
                     double sample_rate = 0,
                     std::optional<double> center_freq = std::nullopt,
                     bool vector_output = false,
                     double latency = 0,
                     std::int64_t fft_size = 0,
                     std::int64_t max_taps = 0,
                     const std::string& device = "auto");

    virtual stream_format output_format(int port = 0) const = 0;

    /*!
     * Plans and checks now, for an input so described, and returns each port's description.
     * Without it, what depends on the tags is checked when they arrive, and reported by error().
     */
    virtual std::vector<stream_description> prepare(const stream_description& input) = 0;

    // Any thread may call the setters. They throw std::invalid_argument, and then change nothing.
    virtual void set_frequency(int index, double frequency, std::int64_t at = at_once) = 0;
    //! The new filter has the delay of the channel's first, and must fit in twice that delay.
    virtual void set_filter(int index,
                            double bandwidth,
                            double transition = 0,
                            double attenuation = channel::default_attenuation,
                            std::int64_t at = at_once) = 0;
    //! At most overlap() + 1 of them. If their delay differs, `rx_time` tells.
    virtual void set_taps(int index, const filter_taps& taps, std::int64_t at = at_once) = 0;
    //! The oscillator runs on while a channel is muted.
    virtual void set_muted(int index, bool muted, std::int64_t at = at_once) = 0;
    //! Tells of a retuned radio. Channels keep their frequencies, and are silent if out of its
    //! band.
    virtual void set_center_freq(double center_freq, std::int64_t at = at_once) = 0;

    //! One for each channel.
    virtual void set_frequencies(const std::vector<double>& frequencies,
                                 std::int64_t at = at_once) = 0;
    //! One for each channel, or one for all.
    virtual void set_bandwidths(const std::vector<double>& bandwidths,
                                double transition = 0,
                                double attenuation = channel::default_attenuation,
                                std::int64_t at = at_once) = 0;
    //! Mutes these channels, and unmutes all others.
    virtual void set_muted_channels(const std::vector<int>& indices, std::int64_t at = at_once) = 0;

    //! The channels as they are now.
    virtual std::vector<channel> channels() const = 0;

    // These throw std::runtime_error until the sample rate is known.
    //! A channel's filter as it is now, at L times the input's rate.
    virtual std::vector<std::complex<double>> taps(int index) const = 0;
    //! That filter's delay in seconds: where its energy is centred.
    virtual double delay(int index) const = 0;
    virtual std::int64_t fft_size() const = 0;
    //! Input samples that each FFT shares with the one before.
    virtual std::int64_t overlap() const = 0;
};

} // namespace gr::gpudsp
