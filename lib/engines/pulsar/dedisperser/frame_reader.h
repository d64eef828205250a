// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/samples/packed.h"
#include "engines/pulsar/dedisperser/backend.h"

#include <cmath>
#include <type_traits>

namespace gr::gpudsp::dedisperse {

/*!
 * Reads frames from the history as the forward FFT wants them: in the upper sideband, and scaled.
 * Odd complex samples are negated, which moves DC to the middle of the spectrum. Real samples are
 * read in pairs, and unpair() finishes their transform.
 *
 * A sample that is not finite would spoil its whole frame, so it is read as zero, like a lost one.
 */
class frame_reader
{
public:
    frame_reader(const plan& job, const history_view& input, std::int64_t first_frame)
        : d_start(first_frame * job.step() - job.overlap),
          d_start_slot((d_start + input.capacity) % input.capacity),
          d_capacity(input.capacity),
          d_end(input.instants / job.instants_per_point),
          d_instants(input.instants),
          d_lost(input.lost),
          d_saw_invalid(input.saw_invalid),
          d_step(job.step()),
          d_point_stride(2 * job.subbands * job.polarisations),
          d_real(job.is_real()),
          d_conjugate(job.conjugate)
    {
        const int parts = d_real ? 1 : 2;
        const bool channel_major = job.settings.input.channel_major;
        d_subband_stride = parts * (channel_major ? job.polarisations : 1);
        d_polarisation_stride = parts * (channel_major ? 1 : job.subbands);
        d_imaginary_stride = d_real ? d_point_stride / 2 : 1;
        // Unpairing doubles the bins, and half of a real signal's power is in those left out.
        d_gain = static_cast<float>((d_real ? std::sqrt(0.125) : 1) / job.fft_size);
    }

    //! Whether a frame of `points` lies wholly in the stream, with nothing lost.
    GPUDSP_HOST_DEVICE bool is_whole(int frame, int points) const
    {
        const std::int64_t start = d_start + static_cast<std::int64_t>(frame) * d_step;
        return start >= 0 && start + points <= d_end && d_lost.count == 0;
    }

    /*!
     * `frame` counts from the first frame. Complex is built from two floats. `Whole` saves the
     * checks that is_whole() has made.
     */
    template <typename Complex, bool Whole = false, typename Values>
    GPUDSP_HOST_DEVICE Complex
    read(Values values, int frame, int point, int subband, int polarisation) const
    {
        const std::int64_t offset = static_cast<std::int64_t>(frame) * d_step + point;
        unsigned parts = both;
        if (!Whole && (d_start + offset < 0 || d_start + offset >= d_end || d_lost.count > 0)) {
            parts = parts_present(offset, lost_view::signal_of(subband, polarisation));
            if (parts == 0) {
                return { 0.0F, 0.0F };
            }
        }
        const std::int64_t slot = d_start_slot + offset;
        const std::int64_t index =
            (slot < d_capacity ? slot : slot - d_capacity) * d_point_stride +
            (subband * d_subband_stride + polarisation * d_polarisation_stride);
        const float re = samples::decode(values[index]);
        const float im = samples::decode(values[index + d_imaginary_stride]);
        if constexpr (std::is_floating_point_v<std::decay_t<decltype(values[0])>>) {
            const unsigned invalid = (std::isfinite(re) ? 0 : 1) | (std::isfinite(im) ? 0 : 2);
            if ((invalid & parts) != 0) {
#ifdef __CUDA_ARCH__
                *d_saw_invalid = 1;
#else
                __atomic_store_n(d_saw_invalid, 1, __ATOMIC_RELAXED);
#endif
                parts = d_real ? parts & ~invalid : 0;
            }
        }
        const float gain = point % 2 == 0 || d_real ? d_gain : -d_gain;
        return { (parts & 1) != 0 ? re * gain : 0.0F,
                 (parts & 2) != 0 ? im * (d_conjugate ? -gain : gain) : 0.0F };
    }

private:
    static constexpr unsigned both = 3;

    //! Bit 0 is set if a point's real part is in the stream and not lost, and bit 1 likewise.
    GPUDSP_HOST_DEVICE unsigned parts_present(std::int64_t offset, int signal) const
    {
        const int per_point = d_real ? 2 : 1;
        unsigned absent = 0;
        GPUDSP_UNROLL(1)
        for (int part = 0; part < per_point; ++part) {
            const std::int64_t instant = (d_start + offset) * per_point + part;
            if (instant < 0 || instant >= d_instants ||
                d_lost.holds(signal, offset * per_point + part)) {
                absent |= d_real ? 1U << part : both;
            }
        }
        return both & ~absent;
    }

    std::int64_t d_start;
    std::int64_t d_start_slot;
    std::int64_t d_capacity;
    std::int64_t d_end;
    std::int64_t d_instants;
    lost_view d_lost;
    int* d_saw_invalid;
    int d_step;
    int d_point_stride;
    int d_subband_stride;
    int d_polarisation_stride;
    int d_imaginary_stride;
    float d_gain;
    bool d_real;
    bool d_conjugate;
};

} // namespace gr::gpudsp::dedisperse
