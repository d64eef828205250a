// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpudsp/kernel/engine.h>

namespace gr::gpudsp::kernel {

/*!
 * \brief Coherent dedispersion at a list of DMs, into a filterbank.
 *
 * Each subband is cut into overlapping FFTs (overlap-save), and each FFT into `channels` equal
 * slices. For each DM a slice is multiplied by
 *
 *     H(f) = T(f) exp(-2 pi i DM f^2 / (2.41e-10 f0^2 (f0 + f)))
 *     T(f) = (1 + (f / 0.47 B)^80)^(-1/2)
 *
 * and transformed back. f0 is the slice's centre, f the offset from it and B its width, in MHz. FFT
 * j starts at sample j (fft_size - 2 overlap) - overlap, with zeros outside the stream. Samples
 * that are marked as lost are zeros too. Spectra that lack power for either cause get a
 * flagged_span mark.
 *
 * A real subband at rate R is R / 2 wide, and its frequency is that at its 0 Hz. The lower half of
 * its FFT is cut into the slices, so two of its samples count as one below.
 *
 * An output item is float [DM][product][channel], with channels falling in frequency. Delays
 * between channels stay in the data. n input samples give floor(n / (channels x decimation)) output
 * items, the first at the input's start time. The channels' powers sum to the input's, less the
 * taper.
 *
 * A lower sideband is conjugated first, or if it is real its odd samples are negated. Real samples'
 * bins, but for bin 0, are multiplied by sqrt(2) to keep the power. The phase is formed in float64.
 *
 * A chosen overlap has a margin of an eighth and 128 channel samples. A chosen inverse FFT has at
 * least 8192 points, or down to 2048 with over 256 channels.
 *
 * See Bassa, Pleunis and Hessels (2017), arXiv:1607.00909.
 */
class GPUDSP_API dedisperser : virtual public engine
{
public:
    using sptr = std::shared_ptr<dedisperser>;
    //! With fewer, rounding the spectra to half precision takes longer than it saves.
    static constexpr std::size_t fewest_dms_for_half = 4;
    //! Enough for most jobs to run at full speed.
    static constexpr std::size_t usual_memory_limit = std::size_t{ 4 } << 30;

    struct settings {
        stream_format
            format; //!< voltages in any encoding: any number of subbands, in 1 or 2 polarisations
        std::vector<double> dms; //!< trial dispersion measures, in pc/cm^3
        int channels = 8;        //!< for each subband: a power of two from 1 to 4096
        int decimation = 1;      //!< detected samples that are averaged into one
        //! "I"; "IQUV"; "coherence", which is XX, YY and the real and imaginary parts of conj(X) Y;
        //! or "voltages", which is complex and not decimated.
        std::string product = "I";
        //! In input samples: a multiple of 2 x channels (4 x if they are real), or 0 to choose it.
        std::int64_t fft_size = 0;
        //! Input samples dropped at each end of an FFT: a multiple of the same, or -1 to choose it.
        //! Less than the smearing is refused.
        std::int64_t overlap = -1;
        bool taper = true; //!< whether T(f) is applied
        //! If not 0, the output is (I - mean) / sigma, both measured before decimation for each DM
        //! and channel, over blocks of this many FFTs.
        int normalise_ffts = 0;
        //! Bytes on the device, with an allowance for the driver. It changes the speed and never
        //! the output. 0 is usual_memory_limit, or as much more of what is free as the job needs.
        std::uint64_t memory_limit = 0;
        //! A rotation measure in rad/m^2. Each bin of the FFT is turned to the plane of
        //! polarisation of the band's middle.
        double rm = 0;
        //! "single"; "half", which a GPU then uses for inverse FFTs of 8192 points in two
        //! polarisations, in each frame and channel where it is safe; or "auto", which is "half"
        //! after expect_rounding(true), for enough DMs, and otherwise "single".
        std::string precision = "auto";
    };

    static sptr make(const settings& asked, const placement& where = {});

    //! Before describe(): says how much of a memory limit to leave for the caller's own buffers.
    virtual void set_aside(std::function<std::size_t(std::size_t limit)> bytes) = 0;

    //! Says whether the output is only searched, or rounded to 8 bits or fewer. Returns whether
    //! that changes the precision, which it does from the next segment on.
    virtual bool expect_rounding(bool is_rounded) = 0;

    /*!
     * After describe(): the next segment gives only `count` spectra of a recording, from number
     * `first` on, just as a run over all of it would. A count of -1 goes on to the end.
     *
     * \return the start and length, in samples, of the part of the recording that must be its input
     */
    virtual std::pair<std::int64_t, std::int64_t> keep_stretch(std::int64_t first,
                                                               std::int64_t count = -1) = 0;

    //! The size in use, or 0 before there is a plan. Any thread may ask.
    virtual std::int64_t fft_size() const = 0;
    //! The overlap in use, or -1 before there is a plan. Any thread may ask.
    virtual std::int64_t overlap() const = 0;

    //! As many as the output has trials, from the next segment on. Any thread may call it. Those
    //! that the input then cannot take are ignored, with a warning.
    virtual void set_dms(const std::vector<double>& dms) = 0;
};

} // namespace gr::gpudsp::kernel
