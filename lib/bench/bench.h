// SPDX-License-Identifier: GPL-3.0-or-later
// The benchmarks behind `gpudsp bench`.
#pragma once

#include <gnuradio/gpudsp/api.h>

#include <string>
#include <vector>

namespace gr::gpudsp::bench {

GPUDSP_API std::vector<std::string> case_names();

//! Returns a JSON object with the rate, its unit and the baseline. A wrong output throws.
GPUDSP_API std::string run(const std::string& name, const std::string& device);

} // namespace gr::gpudsp::bench
