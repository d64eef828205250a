// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/engine/history.h"
#include "engines/pulsar/scales/track.h"

#include <gnuradio/gpudsp/stream_description.h>
#include <gnuradio/gpudsp/stream_format.h>

#include <algorithm>
#include <map>

namespace gr::gpudsp::scales {

//! What the user asks for. gpudsp::requantiser documents each.
struct settings {
    stream_format input; //!< floats
    bool freezes = false;
    int interval = 0;
    std::size_t memory_limit = 0;
};

//! Rows that have the same scales.
struct scaled_rows {
    const float* rows;
    std::size_t count;
};

/*!
 * Finds the mean and sigma of the noise in each series of a stream of spectra, as its gain changes.
 * Rows are held until those after them are known. A trial's scales depend neither on how the
 * stream is cut nor on the other trials.
 *
 * Pointers are to the device's memory, and work is only queued.
 */
class follower
{
public:
    //! `on` must outlive the follower.
    follower(const settings& asked, compute::queue& on);

    //! Begins a segment. It drops what is held, and keeps the scales.
    void restart(const stream_description& input);
    //! The scales are final and nothing is held, so rows need not come here any more.
    bool is_done() const { return d_frozen && !can_release(); }

    //! How many rows hold() takes now.
    std::size_t room() const;
    void hold(const float* input, std::size_t count);
    //! One trial has only so many more rows. It is scaled as if the stream ended there.
    void end_trial(int trial, std::size_t more);
    //! Ends the segment.
    void finish();

    bool can_release() const
    {
        return d_released < std::min(d_held.end(), releasable_cells() * rows());
    }
    //! The rows are valid until the next hold().
    scaled_rows release(std::size_t most);

    //! Those of the rows that were last released. Each change raises the version.
    const std::vector<samples::scale>& scales() const { return d_scales; }
    const samples::scale* scales_on_device() const { return d_scales_there.data<samples::scale>(); }
    std::uint64_t version() const { return d_version; }

private:
    std::int64_t rows() const { return d_shape.rows(); }
    std::size_t trial_series() const { return d_series / d_tracks.size(); }
    void allocate(std::int64_t edge_cells);
    //! The cell that has begun, and those of so many more rows.
    void measure(const float* input, std::int64_t count);
    void end_extent(extent& trial, std::int64_t length);
    std::int64_t releasable_cells() const;
    void plan(std::int64_t end_cell);
    std::vector<float> measure_progress(std::int64_t cells);

    settings d_settings;
    compute::queue& d_queue;
    int d_parts = 1;
    std::size_t d_series;
    cell_shape d_shape;
    int d_reach;
    std::vector<track> d_tracks;
    bool d_frozen = false;

    std::int64_t d_batch_cells = 0;
    std::int64_t d_least_cells = 1; //!< that are planned at once
    compute::buffer d_ring_memory;
    std::shared_ptr<void> d_pin;
    core::history d_held;
    compute::buffer d_cells;
    cell_table d_table{};
    compute::buffer d_estimates;
    compute::buffer d_drifted;
    compute::buffer d_standing;
    compute::buffer d_extents_there;
    compute::buffer d_knots;
    compute::buffer d_progress;

    std::int64_t d_edge = 0; //!< rows at each end of a segment that lack part of their power
    std::vector<extent> d_extents;
    bool d_extents_changed = true;
    bool d_finished = false;
    std::int64_t d_planned_cells = 0;
    std::int64_t d_released = 0;
    //! By row, and then by trial.
    std::map<std::pair<std::int64_t, std::size_t>, std::vector<samples::scale>> d_changes;

    std::vector<samples::scale> d_scales;
    compute::buffer d_scales_there;
    std::uint64_t d_version = 0;
};

} // namespace gr::gpudsp::scales
