// SPDX-License-Identifier: GPL-3.0-or-later
// The primary header of PSRFITS, which search mode and fold mode share.
#pragma once

#include "formats/psrfits/fits_file.h"

#include <gnuradio/gpudsp/stream_description.h>

namespace gr::gpudsp::formats {

//! What a stream's description does not say.
struct psrfits_observation {
    std::string mode;       //!< OBS_MODE: "SEARCH" or "PSR"
    double center_freq = 0; //!< OBSFREQ, in Hz
    double bandwidth = 0;   //!< OBSBW, in Hz; negative if the channels fall
    int channels = 0;       //!< OBSNCHAN
    double channel_dm = 0;  //!< CHAN_DM: what was removed within each channel
};

/*!
 * Sets the keys, and leaves the file at its primary HDU. The start is the description's, and MJD 0
 * if it has none. An unknown position is 0, 0.
 */
void write_primary_header(fits_file& file,
                          const stream_description& description,
                          const psrfits_observation& observation);

//! POL_TYPE, of so many products. Nothing is guessed of four that the description does not name.
const char* polarisation_type(const std::string& product, int count);

} // namespace gr::gpudsp::formats
