// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpudsp/api.h>
#include <gnuradio/gpudsp/stream_description.h>
#include <gnuradio/gpudsp/stream_format.h>

#include <cstdint>
#include <string>
#include <vector>

namespace gr::gpudsp {

//! What a file holds.
struct GPUDSP_API recording {
    std::string kind; //!< "lofar", "filterbank", "wav", "sigmf" or "raw"
    stream_format format;
    stream_description description;
    std::int64_t samples = 0;     //!< items in the whole recording
    int bits = 0;                 //!< in one stored value
    std::int64_t data_offset = 0; //!< bytes before the first sample
    //! Faults that do not stand in the way of describing it, such as a cut data file.
    std::vector<std::string> warnings;
};

/*!
 * \brief Reads the headers of a recording.
 *
 * LOFAR `.h5`, SIGPROC filterbank and WAV files are known by their content; SigMF, and raw samples
 * such as `.cu8`, by their names. The format and description are those that its source block gives.
 *
 * \throws std::runtime_error naming the file and what is wrong with it
 */
GPUDSP_API recording describe(const std::string& path);

} // namespace gr::gpudsp
