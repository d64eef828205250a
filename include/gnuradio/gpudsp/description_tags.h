// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpudsp/api.h>
#include <gnuradio/gpudsp/stream_description.h>
#include <gnuradio/gpudsp/stream_format.h>
#include <gnuradio/tags.h>

namespace gr::gpudsp {

/*!
 * \brief The tags that describe a stream from item `offset` on.
 *
 * They are `gpudsp_description`, a dictionary that holds everything, and as many of `rx_time`,
 * `rx_rate` and `rx_freq` as are known. With them any source can feed this module's blocks.
 */
GPUDSP_API std::vector<gr::tag_t> description_tags(const stream_format& format,
                                                   const stream_description& description,
                                                   std::uint64_t offset = 0);

//! Parses the value of a `gpudsp_description` tag.
GPUDSP_API stream_description read_description(const pmt::pmt_t& value);

} // namespace gr::gpudsp
