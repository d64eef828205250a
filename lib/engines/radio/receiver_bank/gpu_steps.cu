// SPDX-License-Identifier: GPL-3.0-or-later
// Compiles for the GPU the steps that both paths share.
#include "core/compute/teams.cuh"
#include "engines/radio/receiver_bank/demodulate_step.h"
#include "engines/radio/receiver_bank/floor_steps.h"
#include "engines/radio/receiver_bank/follow_step.h"
#include "engines/radio/receiver_bank/output_steps.h"

namespace gr::gpudsp::compute {

template void run_each_on_gpu(queue&, std::size_t, const receive::look_step&);
template void run_each_on_gpu(queue&, std::size_t, const receive::floor_step&);
template void run_teams_on_gpu(queue&, std::size_t, const receive::demodulate_step&);
template void run_each_on_gpu(queue&, std::size_t, const receive::follow_step&);
template void run_each_on_gpu(queue&, std::size_t, const receive::shut_step&);
template void run_each_on_gpu(queue&, std::size_t, const receive::gather_step&);
template void run_each_on_gpu(queue&, std::size_t, const receive::listen_step&);

} // namespace gr::gpudsp::compute
