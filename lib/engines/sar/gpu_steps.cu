// SPDX-License-Identifier: GPL-3.0-or-later
// Compiles for the GPU the steps that both paths share.
#include "core/compute/teams.cuh"
#include "engines/sar/deramp/chirp.h"
#include "engines/sar/deramp/ramp.h"
#include "engines/sar/flatten/steps.h"
#include "engines/sar/goldstein_filter/steps.h"
#include "engines/sar/interferogram/multilook_steps.h"
#include "engines/sar/offset_tracker/few_lags.h"
#include "engines/sar/offset_tracker/tracker_steps.h"
#include "engines/sar/resampler/steps.h"

namespace gr::gpudsp::compute {

template <>
constexpr int blocks_at_once<sar::resample_step> = 2;

template void run_each_on_gpu(queue&, std::size_t, const sar::magnitude_step&);
template void run_each_on_gpu(queue&, std::size_t, const sar::square_step&);
template void run_each_on_gpu(queue&, std::size_t, const sar::column_lags_step&);
template void run_each_on_gpu(queue&, std::size_t, const sar::row_lags_step&);
template void run_each_on_gpu(queue&, std::size_t, const sar::row_lag_step&);
template void run_each_on_gpu(queue&, std::size_t, const sar::flatten_step&);
template void run_each_on_gpu(queue&, std::size_t, const sar::blend_step&);
template void run_each_on_gpu(queue&, std::size_t, const sar::range_carrier_step&);
template void run_each_on_gpu(queue&, std::size_t, const sar::look_cell_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::pack_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::match_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::peak_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::find_chirp_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::chirp_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::dechirp_chip_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::range_lag_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::look_column_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::cut_patch_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::sharpen_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::zone_sum_step&);
template void run_teams_on_gpu(queue&, std::size_t, const sar::resample_step&);

} // namespace gr::gpudsp::compute
