// SPDX-License-Identifier: GPL-3.0-or-later
// What the four methods have in common.
#pragma once

#include "core/compute/queue.h"
#include "engines/radio/sparse/frame.h"
#include "engines/radio/sparse/settings.h"

namespace gr::gpudsp::sparse {

//! A tone as the tone finder reports it.
struct sighting {
    tone line;        //!< with its frequency half way through the frame
    double noise;     //!< the power around it in one bin
    double drift = 0; //!< bins in the frame
};

//! From the noise in equal parts of the band.
inline double noise_at(const std::vector<double>& noise, turns frequency)
{
    return noise[place_among(frequency, noise.size())];
}

struct answer {
    std::vector<tone> tones; //!< strongest first. A real frame is the real part of their sum
    sparse::method method;
    double unexplained = 0; //!< the fraction of the frame's energy that they leave
    //! The mean power of the samples that checked a sparse answer. It is NaN if one of them is.
    double checked_power = 0;
    bool is_written = false; //!< to the bin_ports already

    // The tone finder's.
    std::vector<double> noise{ 0 };    //!< its power in one bin, in equal parts of the band
    std::vector<sighting> sightings{}; //!< all; `tones` has the steady ones of the first k
    double weakest_seen = 0;           //!< the power that the sparse method is sure to find
};

inline double power_of(const std::vector<tone>& tones)
{
    double sum = 0;
    for (const tone& one : tones) {
        sum += power(one.coefficient);
    }
    return sum;
}

//! The queue that computes, and that of the memory which holds the frames.
struct devices {
    compute::queue& worker;
    compute::queue& reader;

    bool differ() const { return &worker != &reader; }
};

class finder
{
public:
    virtual ~finder() = default;
    //! It may write its answer to the ports, which spares the trip back from the host.
    virtual answer find(const frame& samples, const bin_ports& ports) = 0;
};

std::unique_ptr<finder> make_sfft(const settings& asked, const devices& on);
std::unique_ptr<finder> make_sparse_tones(const settings& asked, const devices& on);
//! These read frames from `on`'s memory.
std::unique_ptr<finder> make_dense_bins(const settings& asked, compute::queue& on);
std::unique_ptr<finder> make_dense_tones(const settings& asked, compute::queue& on);

} // namespace gr::gpudsp::sparse
