// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/engine/engine_base.h"
#include "core/engine/history.h"
#include "engines/pulsar/search/steps.h"
#include "engines/pulsar/search/store.h"

#include <algorithm>

namespace gr::gpudsp::search {

//! The rows in a block, which all work is cut into from the segment's start, whatever the calls
//! bring. `series` counts those that are made from each row.
int block_rows(double sample_rate, double max_width, double series);

//! Spectra that wait for their block. Bytes stay bytes, and other encodings become floats.
class intake
{
public:
    intake(compute::queue& on,
           const stream_format& format,
           const stream_description& input,
           int block,
           int blocks_ahead);

    static std::size_t row_bytes(const stream_format& format);
    const stream_format& format() const { return d_format; }
    int block() const { return d_block; }
    std::size_t bytes() const { return row_bytes(d_format) * d_block * (1 + d_blocks_ahead); }
    void allocate();
    void restart();

    bool holds_bytes() const { return d_format.encoding == encoding::uint8; }
    //! In the stream's items.
    std::size_t room() const { return d_rows.room() / d_format.instants(); }
    void* append(std::size_t items) { return d_rows.append(items * d_format.instants()); }
    void close() { d_closed = true; }

    bool is_closed() const { return d_closed; }
    //! Rows of the segment that have been read, and that load() has passed.
    std::int64_t end() const { return d_rows.end(); }
    std::int64_t loaded() const { return d_loaded; }
    //! Past the end of a closed segment there are any number of blocks, of zeros.
    bool has_block() const { return d_closed || d_rows.held() == d_rows.capacity(); }

    //! Calls `function` with the raw_rows of the block from row `first`.
    template <typename Function>
    void visit(std::int64_t first, const Function& function) const
    {
        const auto count = static_cast<int>(std::clamp<std::int64_t>(end() - first, 0, d_block));
        const auto as = [&](const auto* rows) {
            function(raw_rows<std::decay_t<decltype(*rows)>>{ rows,
                                                              count,
                                                              d_format.trials,
                                                              d_format.polarisations,
                                                              d_format.channels,
                                                              d_second });
        };
        if (holds_bytes()) {
            as(d_rows.at<std::uint8_t>(first));
        } else {
            as(d_rows.at<float>(first));
        }
    }

    //! Moves the next block into series.
    void load(const store& memory, bank to, const scaling* scales = nullptr, int part_rows = tile);

private:
    compute::queue& d_queue;
    stream_format d_format;
    int d_second;
    int d_block;
    int d_blocks_ahead;
    core::history d_rows;
    std::int64_t d_loaded = 0;
    bool d_closed = false;
};

//! The base of engines that have an intake.
class intake_engine : public core::engine_base
{
protected:
    using engine_base::engine_base;

    const stream_format& format() const { return input_formats()[0]; }
    //! Reads up to `most` items, and adds what is lost of them, in rows of the segment, to `lost`.
    std::size_t take_in(intake& to, std::size_t most, std::vector<samples::lost_stretch>& lost);
    //! Whether a plan for the one serves the other.
    static bool same_axes(const stream_description& one, const stream_description& other);
};

} // namespace gr::gpudsp::search
