// SPDX-License-Identifier: GPL-3.0-or-later
// Compiles for the GPU the steps that both paths share.
#include "core/compute/teams.cuh"
#include "engines/radio/sparse/dense_steps.h"
#include "engines/radio/sparse/frame_scan.h"
#include "engines/radio/sparse/held_out.h"
#include "engines/radio/sparse/local_floor.h"
#include "engines/radio/sparse/noise_floor.h"
#include "engines/radio/sparse/selection.h"
#include "engines/radio/sparse/sfft_estimation.h"
#include "engines/radio/sparse/spectral_peaks.h"
#include "engines/radio/sparse/stride_steps.h"

namespace gr::gpudsp::compute {

using namespace sparse;

#define GPUDSP_FOR_EACH(Step) template void run_each_on_gpu(queue&, std::size_t, const Step&)
#define GPUDSP_TEAMS(Step) template void run_teams_on_gpu(queue&, std::size_t, const Step&)

#define GPUDSP_SELECTION(Source)                                                                   \
    GPUDSP_TEAMS(tile_step<Source>);                                                               \
    GPUDSP_TEAMS(digit_step<Source>);                                                              \
    GPUDSP_FOR_EACH(collect_step<Source>)

#define GPUDSP_PRECISION(Real)                                                                     \
    GPUDSP_FOR_EACH(hash_step<Real>);                                                              \
    GPUDSP_TEAMS(level_step<Real>);                                                                \
    GPUDSP_TEAMS(mark_step<Real>);                                                                 \
    GPUDSP_TEAMS(estimate_step<Real>);                                                             \
    GPUDSP_TEAMS(check_step<Real>);                                                                \
    GPUDSP_FOR_EACH(convert_step<Real>);                                                           \
    GPUDSP_SELECTION(all_bins<Real>)

GPUDSP_PRECISION(float);
GPUDSP_PRECISION(double);
GPUDSP_SELECTION(spectral_peaks);
GPUDSP_SELECTION(aliased_peaks);
GPUDSP_TEAMS(digit_step<stored_keys>);
GPUDSP_TEAMS(narrow_step);
GPUDSP_TEAMS(vote_step);
GPUDSP_TEAMS(scan_step);
GPUDSP_TEAMS(cell_level_step);
GPUDSP_FOR_EACH(surroundings_step);
GPUDSP_TEAMS(sample_levels_step<aliased_peaks>);
GPUDSP_TEAMS(median_step);
GPUDSP_FOR_EACH(erase_step);
GPUDSP_FOR_EACH(publish_step);
GPUDSP_FOR_EACH(window_step);
GPUDSP_FOR_EACH(subsample_step);
GPUDSP_FOR_EACH(shift_power_step);
GPUDSP_TEAMS(unfold_step);

} // namespace gr::gpudsp::compute
