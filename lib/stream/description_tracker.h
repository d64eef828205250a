// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stream/ports.h"

#include <gnuradio/gpudsp/stream_description.h>
#include <gnuradio/gpudsp/stream_format.h>

namespace gr::gpudsp::stream {

/*!
 * Follows the tags on an input, and finds its segments: stretches of one description in which time
 * runs without a jump. Tags that only repeat what is known do not start one.
 */
class description_tracker
{
public:
    //! Lets a block's parameters overrule the tags.
    using amendment = std::function<void(stream_description&)>;

    explicit description_tracker(const stream_format& format, amendment amend = {})
        : d_format(format), d_amend(std::move(amend))
    {
    }

    //! The next item starts a segment, and has no time unless it is tagged with one.
    void restart();

    //! Reads the tags on the port's next item, once. Returns whether that item starts a segment.
    bool starts_segment(const input_port& port);

    //! How many items, up to `most`, can be read before starts_segment() is due again.
    static std::size_t run_length(const input_port& port, std::size_t most = SIZE_MAX);

    //! The current segment's, with the time of its first item.
    const stream_description& description() const { return d_segment; }

private:
    void apply(const gr::tag_t& tag);
    bool continues(const stream_description& next, std::uint64_t position) const;

    stream_format d_format;
    amendment d_amend;
    stream_description d_tagged;
    stream_description d_segment;
    std::uint64_t d_segment_start = 0;
    std::optional<std::uint64_t> d_last_read;
};

//! Moves the band to `center`. Channels that are not listed touch, and rise in frequency.
void centre_band(stream_description& description, int channels, double center);

} // namespace gr::gpudsp::stream
