// SPDX-License-Identifier: GPL-3.0-or-later
// Engines' marks as tags.
#pragma once

#include "core/samples/level_rule.h"
#include "core/samples/standard_score.h"
#include "runtime/tags.h"

#include <gnuradio/gpudsp/kernel/mark.h>

namespace gr::gpudsp::runtime {

//! Of any mark but a description, which takes several.
gr::tag_t tag_of(const kernel::mark& marked);

// These throw std::logic_error if the value has another form.
kernel::lost_span read_lost(const pmt::pmt_t& value);
kernel::flagged_span read_flagged(const pmt::pmt_t& value);
GPUDSP_API std::vector<samples::scale> read_scales(const pmt::pmt_t& value);
std::vector<samples::clipped_value> read_clipped(const pmt::pmt_t& value);

// These throw std::runtime_error, with the cure.
int read_trial_end(const gr::tag_t& tag, int trials);
pmt::pmt_t slopes_value(const kernel::phase_ramp& ramp);
//! `chirp`, `phase` and `valid` may be left out.
kernel::phase_ramp read_slopes(const pmt::pmt_t& value);

} // namespace gr::gpudsp::runtime
