// SPDX-License-Identifier: GPL-3.0-or-later
// The text of the JSON file beside a filterbank.
//
// It is the opening, the events with commas between them, and the closing. The closing is written
// anew after each event, so the file is whole JSON while it grows.
#pragma once

#include "samples/levels.h"

#include <gnuradio/gpudsp/stream_description.h>

#include <string_view>

namespace gr::gpudsp::formats::notes {

constexpr const char* extension = ".json";
constexpr std::string_view closing = "\n]}\n";

std::string opening(double dm, const stream_description& description);
std::string scales_event(std::int64_t spectrum, const std::vector<samples::scale>& scales);
std::string
gap_event(std::int64_t spectrum, std::int64_t filled, const std::optional<timestamp>& resumes);

} // namespace gr::gpudsp::formats::notes
