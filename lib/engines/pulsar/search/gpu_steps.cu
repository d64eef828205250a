// SPDX-License-Identifier: GPL-3.0-or-later
// Compiles for the GPU the steps that both paths share.
#include "core/compute/teams.cuh"
#include "engines/pulsar/cleaner/channel_steps.h"
#include "engines/pulsar/cleaner/zero_dm_steps.h"
#include "engines/pulsar/dm_transform/steps.h"
#include "engines/pulsar/pulse_finder/steps.h"
#include "engines/pulsar/pulse_search/steps.h"

namespace gr::gpudsp::compute {

using namespace search;

template void run_each_on_gpu(queue&, std::size_t, const by_warp<load_step<std::uint8_t, float>>&);
template void run_each_on_gpu(queue&, std::size_t, const by_warp<load_step<std::uint8_t, bfloat>>&);
template void run_each_on_gpu(queue&, std::size_t, const by_warp<load_step<float, float>>&);
template void run_each_on_gpu(queue&, std::size_t, const by_warp<load_step<float, bfloat>>&);
template void run_each_on_gpu(queue&, std::size_t, const gather_step&);

template void run_each_on_gpu(queue&, std::size_t, const by_warp<part_step<std::uint8_t>>&);
template void run_each_on_gpu(queue&, std::size_t, const by_warp<part_step<float>>&);
template void run_each_on_gpu(queue&, std::size_t, const lose_step&);
template void run_each_on_gpu(queue&, std::size_t, const cell_step&);
template void run_each_on_gpu(queue&, std::size_t, const level_step&);
template void run_teams_on_gpu(queue&, std::size_t, const blank_step&);

template void run_each_on_gpu(queue&, std::size_t, const by_warp<band_step<float>>&);
template void run_each_on_gpu(queue&, std::size_t, const by_warp<band_step<bfloat>>&);
template void run_each_on_gpu(queue&, std::size_t, const impulse_step&);
template void run_each_on_gpu(queue&, std::size_t, const shift_step&);
template void run_each_on_gpu(queue&, std::size_t, const by_warp<subtract_step<float>>&);
template void run_each_on_gpu(queue&, std::size_t, const by_warp<subtract_step<bfloat>>&);

template void run_each_on_gpu(queue&, std::size_t, const by_warp<merge_step<float>>&);
template void run_each_on_gpu(queue&, std::size_t, const by_warp<fold_step<float>>&);
template void run_each_on_gpu(queue&, std::size_t, const by_warp<fold_step<bfloat>>&);

template void run_teams_on_gpu(queue&, std::size_t, const noise_step&);
template void run_each_on_gpu(queue&, std::size_t, const by_warp<boxcar_step>&);
template void run_each_on_gpu(queue&, std::size_t, const waterfall_step&);

} // namespace gr::gpudsp::compute
