// SPDX-License-Identifier: GPL-3.0-or-later
// SIGPROC filterbanks, and the way from their levels back to values, by their side files.
#pragma once

#include "formats/common/probe.h"
#include "formats/common/recording_reader.h"

namespace gr::gpudsp::formats {

bool is_filterbank(probe& named);
reader_ptr open_filterbank(const std::vector<std::string>& paths, const recording_options& options);

enum class values_wanted : std::uint8_t {
    stored,
    unclipped, //!< levels, as floats that go past the range where a value was clipped
    calibrated //!< in the units from before the scaling
};

/*!
 * The reader of the sequence `paths`, giving the values that are wanted.
 * \throws std::runtime_error if calibrated ones are, and no side file tells of them
 */
reader_ptr
with_values(reader_ptr stored, const std::vector<std::string>& paths, values_wanted wanted);

struct filterbank_in_sequence {
    std::string path;
    recording header;
    std::int64_t first; //!< the instant at which it starts
};

//! In the order of time.
std::vector<filterbank_in_sequence> place_filterbanks(const std::vector<std::string>& paths);

} // namespace gr::gpudsp::formats
