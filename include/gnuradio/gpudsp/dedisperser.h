// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpudsp/block.h>

namespace gr::gpudsp {

/*!
 * \brief Coherent dedispersion at a list of DMs, into a filterbank.
 *
 * kernel::dedisperser has the maths, and the meaning of its arguments.
 *
 * A jump in `rx_time` or a change of description ends one stream of spectra and starts another.
 * `memory_limit` also leaves room for the output buffer, and for a requantiser after it. The
 * `precision` "auto" is "half" if all of the output ends in searches, or in requantisers to 8 bits
 * or fewer, and there are four DMs or more.
 */
class GPUDSP_API dedisperser : virtual public stream_transform
{
public:
    using sptr = std::shared_ptr<dedisperser>;

    /*!
     * \param sample_rate in Hz; 0 takes it from the tags
     * \param center_freq the sky frequency at the input's 0 Hz, as `rx_freq`; 0 takes the tags'.
     *        Subbands that the tags do not list are taken to touch, and to rise in frequency.
     * \param sideband "upper" or "lower"; "auto" takes it from the tags, or else is upper
     */
    static sptr make(const stream_format& format,
                     const std::vector<double>& dms,
                     int channels = 8,
                     int decimation = 1,
                     const std::string& product = "I",
                     std::int64_t fft_size = 0,
                     std::int64_t overlap = -1,
                     bool taper = true,
                     double sample_rate = 0,
                     double center_freq = 0,
                     const std::string& sideband = "auto",
                     int normalise_ffts = 0,
                     std::uint64_t memory_limit = 0,
                     const std::string& device = "auto",
                     double rm = 0,
                     const std::string& precision = "auto");

    /*!
     * Plans and allocates now, for an input so described, and returns the output's description.
     * Without it, that happens when the first tags arrive, and a fault is reported by error().
     */
    virtual stream_description prepare(const stream_description& input) = 0;

    /*!
     * After prepare(): puts out only `count` spectra of a recording, from number `first` on, just
     * as a run over all of it would. A count of -1 goes on to the end. \return the start and
     * length, in samples, of the part of the recording that must be its input
     */
    virtual std::pair<std::int64_t, std::int64_t> keep_stretch(std::int64_t first,
                                                               std::int64_t count = -1) = 0;

    //! The size in use, or 0 before there is a plan.
    virtual std::int64_t fft_size() const = 0;
    //! The overlap in use, or -1 before there is a plan.
    virtual std::int64_t overlap() const = 0;

    //! Tells of a retune. The `cmd` port does the same with a radio's command message.
    virtual void set_center_freq(double center_freq) = 0;

    //! As many as the output has trials. The stream is cut at the next item, as by a retune.
    virtual void set_dms(const std::vector<double>& dms) = 0;
};

/*!
 * The FFT size and overlap that a dedisperser would use. It allocates nothing and needs no GPU.
 * Dedispersers that are given these for parts of the list of DMs put out what one does for all.
 */
GPUDSP_API std::pair<std::int64_t, std::int64_t>
dedisperser_sizes(const stream_format& format,
                  const stream_description& description,
                  const std::vector<double>& dms,
                  int channels = 8,
                  int decimation = 1,
                  std::int64_t fft_size = 0,
                  std::int64_t overlap = -1);

} // namespace gr::gpudsp
