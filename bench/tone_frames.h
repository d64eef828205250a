// SPDX-License-Identifier: GPL-3.0-or-later
// Frames of known tones, and how well an answer matches them.
#pragma once

#include "core/compute/row_fft.h"
#include "engines/radio/sparse/finder.h"

#include <complex>
#include <map>

namespace gr::gpudsp::bench {

//! Coefficients by bin.
using tone_set = std::map<unsigned, std::complex<double>>;

//! Of amplitude 1, with random phases.
tone_set random_tones(std::size_t size, int count, std::uint64_t seed);

//! Makes frames of complex floats on a device, by an FFT there.
class tone_synthesiser
{
public:
    tone_synthesiser(compute::queue& on, std::size_t size)
        : d_queue(on), d_size(size), d_fft(compute::make_row_fft<float>(on, size, 1))
    {
    }

    //! The tones times `gain`, and if asked, white noise with a power of 1.
    compute::buffer make(const tone_set& tones, double gain = 1, bool noisy = false);

private:
    compute::queue& d_queue;
    std::size_t d_size;
    std::unique_ptr<compute::row_fft<float>> d_fft;
    compute::buffer d_noise;
};

struct tone_score {
    int missed = 0;
    int invented = 0;
    double mean_error = 0; //!< of the coefficients that were found, over `gain`
};

tone_score
score(const sparse::answer& found, const tone_set& truth, std::size_t size, double gain = 1);

} // namespace gr::gpudsp::bench
