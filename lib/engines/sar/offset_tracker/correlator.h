// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engines/sar/lines/pass_chain.h"
#include "engines/sar/offset_tracker/correlation_steps.h"

#include <optional>

namespace gr::gpudsp::sar {

//! Normalised amplitude correlations of a batch of windows with their areas.
class correlator
{
public:
    correlator(compute::queue& on, extent window, extent area, int batch);

    //! What each window of the batch takes.
    static std::size_t bytes_each(extent window, extent area);

    //! The result is valid until the next run.
    const correlation& run(const patch_grid& windows, const patch_grid& areas, int count);

private:
    compute::queue& d_queue;
    correlation d_result;
    compute::buffer d_tiles;
    compute::buffer d_columns;
    compute::buffer d_gains;
    std::optional<pass_chain> d_forward; //!< unless one kernel does it all
    std::optional<pass_chain> d_inverse;
    // In its place, for few lags.
    compute::buffer d_row_phasors;
    compute::buffer d_col_phasors;
    compute::buffer d_halfway;
};

//! The size of the tile with which `gpu` can do a whole correlation in one kernel, if there is one.
std::optional<extent> fused_padding(extent window, extent area, int gpu);
void correlate_fused(compute::queue& on, int count, const pack_step& step);

} // namespace gr::gpudsp::sar
