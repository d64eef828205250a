// SPDX-License-Identifier: GPL-3.0-or-later
// Launchers of the GPU path's kernels.
#pragma once

#include "engines/pulsar/dedisperser/backend.h"
#include "engines/pulsar/dedisperser/gpu_half_layout.h"
#include "engines/pulsar/dedisperser/products.h"

#include <cuda_runtime_api.h>

namespace gr::gpudsp::dedisperse {

/*!
 * The part of a piece that covers the spectra of some subbands, and of those some channels and
 * trials.
 *
 * Spectra are [subband][frame][polarisation][bin], with DC in the middle and the bins in the order
 * of place_of(). Voltages are [trial][channel][frame][polarisation][comb][sample], with the samples
 * in the order of voltage_place().
 */
struct tile {
    piece work;
    int first_subband;
    int subbands;
    int first_channel; //!< counted through those subbands
    int all_channels;
    int first_trial;
    int trials;

    gpu_route route;
    int polarisations;
    int channels; //!< in one subband
    int fft_size;
    int bins;
    int dropped;
    int presum;
    row_layout layout;
    double bin_mhz;
    const double* dms;
    const double* centres_mhz;
    const int* columns;
    const float* taper;

    float2* spectra;
    float2* voltages;

    // If the route has halves. Both are [channel][frame][polarisation], of the tile's channels.
    uint4* halves;
    float* units; //!< what 1 in a transform's halves stands for, or 0 if it needs single precision
    const half_fft::factors* half_factors;

    //! Frames times polarisations.
    GPUDSP_HOST_DEVICE int transforms() const { return work.frames * polarisations; }

    //! Bins of one residue lie side by side, as each of the fused kernel's warps wants them.
    GPUDSP_HOST_DEVICE int place_of(int bin) const
    {
        const int run = bin % route.radix * route.combs + bin / route.radix % route.combs;
        return run * (fft_size / route.residues()) + bin / route.residues();
    }

    //! Kernels count channels and trials from the tile's first. `bin` counts from the lowest.
    GPUDSP_HOST_DEVICE const float2* bin_of(int channel, int transform, int bin) const
    {
        const std::size_t subband = (first_channel + channel) / channels;
        return spectra + (subband * transforms() + transform) * fft_size +
               place_of((first_channel + channel) % channels * bins + bin);
    }

    GPUDSP_HOST_DEVICE int in_band(int channel) const
    {
        return first_subband * channels + first_channel + channel;
    }

    GPUDSP_HOST_DEVICE float2* voltages_of(int trial, int channel, int transform) const
    {
        const std::size_t earlier = static_cast<std::size_t>(trial) * all_channels + channel;
        return voltages + (earlier * transforms() + transform) * bins;
    }

    /*!
     * A thread of the fused kernel holds 32 / radix neighbouring samples in each 1024, and stores
     * them in pairs. Those that a warp stores at once lie side by side, since parts of a sector of
     * memory are slow to write.
     */
    GPUDSP_HOST_DEVICE int voltage_place(int sample) const
    {
        if (!route.fused) {
            return sample;
        }
        const int scaled = sample % 1024 * route.radix;
        return sample / 1024 * 1024 + (scaled % 32 & -2 * route.radix) * 32 + scaled / 32 * 2 +
               sample % 2;
    }

    GPUDSP_HOST_DEVICE std::size_t series(int trial, int index, int channel) const
    {
        return layout.series(first_trial + trial, index, columns[in_band(channel)]);
    }
};

//! Fills the spectra with input and does the forward FFT's first steps, which leave one FFT for
//! each residue.
void launch_unpack(const plan& job,
                   const history_view& input,
                   const tile& part,
                   cudaStream_t stream);

//! Finishes the forward FFT of real samples.
void launch_unpair(const tile& part, cudaStream_t stream);

//! Takes the Faraday rotation out of the spectra.
void launch_derotate(const derotation& turn, const tile& part, cudaStream_t stream);

//! Fills the voltages with the spectra times the chirp, ready for cuFFT.
void launch_chirp(const tile& part, cudaStream_t stream);

constexpr int most_combs = 32;

//! Joins the combs, and turns the voltages into sums or moments.
void launch_detect(const tile& part, cudaStream_t stream);

void launch_gather(const gathering& work, int products, cudaStream_t stream);

//! Whether there is a fused kernel for this, and `gpu` has enough shared memory for it.
bool can_fuse(int radix, product kind, int gpu);

//! Chirp and inverse FFT; and then detection, unless the route stores voltages. If there are
//! units, it takes only the frames that need single precision.
void launch_fused(const tile& part, int gpu, cudaStream_t stream);

//! Fills the halves and their units from the spectra.
void launch_rounding(const tile& part, cudaStream_t stream);

//! Chirp, inverse FFT and detection of the halves.
void launch_fused_halves(const tile& part, int gpu, cudaStream_t stream);

/*!
 * Sharing frames among blocks repeats the chirp, and is worth it only to keep the whole GPU busy.
 * A block takes `groups` frames at once, and its chirp takes `setting_up` times as long as those.
 */
int frames_for_each_block(int frames, int groups, double setting_up, std::int64_t blocks, int gpu);

} // namespace gr::gpudsp::dedisperse
