// SPDX-License-Identifier: GPL-3.0-or-later
// The keys and values of this module's tags.
#pragma once

#include "runtime/dictionary.h"

#include <gnuradio/gpudsp/description_tags.h>

namespace gr::gpudsp::runtime {

struct tag_keys {
    pmt::pmt_t description = pmt::intern("gpudsp_description");
    pmt::pmt_t scales = pmt::intern("gpudsp_scales");
    pmt::pmt_t slopes = pmt::intern("gpudsp_slopes");
    pmt::pmt_t clipped = pmt::intern("gpudsp_clipped");
    pmt::pmt_t lost = pmt::intern("gpudsp_lost");
    pmt::pmt_t flagged = pmt::intern("gpudsp_flagged");
    pmt::pmt_t trial_end = pmt::intern("gpudsp_trial_end");
    pmt::pmt_t frame = pmt::intern("gpudsp_frame");
    pmt::pmt_t subintegration = pmt::intern("gpudsp_subintegration");
    pmt::pmt_t cutout = pmt::intern("gpudsp_cutout");
    pmt::pmt_t georeference = pmt::intern("gpudsp_georeference");
    //! A vector of dictionaries, one for each receiver that starts or ends. Each segment has one.
    pmt::pmt_t receivers = pmt::intern("gpudsp_receivers");
    //! The message of the port `squelch`, on a transmission's first and last row.
    pmt::pmt_t squelch = pmt::intern("gpudsp_squelch");
    pmt::pmt_t annotation = pmt::intern("sigmf_annotation");
    pmt::pmt_t time = pmt::intern("rx_time");
    pmt::pmt_t rate = pmt::intern("rx_rate");
    pmt::pmt_t frequency = pmt::intern("rx_freq");
    pmt::pmt_t translation = pmt::intern("freq"); //!< a stock translating filter's
};

GPUDSP_API const tag_keys& keys();

gr::tag_t tag_at(std::uint64_t item, const pmt::pmt_t& key, const pmt::pmt_t& value);

//! Whether each block rewrites the tag, rather than passing it on.
bool describes_stream(const gr::tag_t& tag);

pmt::pmt_t description_value(const stream_format& format, const stream_description& description);
stream_format read_format(const pmt::pmt_t& description);
//! Whether the tag's format is `expected`, or was until a stock block converted an image's pixels.
bool agrees_with(const pmt::pmt_t& description, const stream_format& expected);
//! The tags that say the same of a later item. An image has none, since they would start another.
std::vector<gr::tag_t> description_repeated(const gr::tag_t& description, std::uint64_t item);
timestamp read_time(const pmt::pmt_t& value);

} // namespace gr::gpudsp::runtime
