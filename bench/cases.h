// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/compute/queue.h"

#include <functional>
#include <map>
#include <string>

namespace gr::gpudsp::bench {

struct result {
    double rate;
    std::string unit;
    double baseline; //!< in the same unit
    std::string baseline_is;
    std::map<std::string, double> details;
    std::vector<std::map<std::string, double>> points{}; //!< of a sweep
};

result channelize_engine(const compute::device& where);
result channelize_flowgraph(const compute::device& where);
result dedisperse_engine(const compute::device& where);
result dedisperse_flowgraph(const compute::device& where);
result deramp_image(const compute::device& where);
result deramp_tiles(const compute::device& where);
result edges(const compute::device& where);
result fft_flowgraph(const compute::device& where);
result interferogram_engine(const compute::device& where);
result offsets(const compute::device& where);
result resample(const compute::device& where);
result search_coherent(const compute::device& where);
result source_dada(const compute::device& where);
result source_filterbank(const compute::device& where);
result source_guppi(const compute::device& where);
result source_vdif(const compute::device& where);
result sparse_flowgraph(const compute::device& where);
result sparse_from_host(const compute::device& where);
result sparse_resident(const compute::device& where);
result sparse_sweep(const compute::device& where);
result upsample_rows(const compute::device& where);

using case_list =
    std::vector<std::pair<std::string, std::function<result(const compute::device&)>>>;

//! Jobs around the main ones, which show where the speed falls off.
case_list channelize_neighbours();
case_list dedisperse_neighbours();
case_list offsets_neighbours();
case_list tile_neighbours();

//! The median time of `runs` calls, after one to warm up. `action` waits for its own work.
double median_seconds(int runs, const std::function<void()>& action);
//! The same, until `on` is idle. It spins, since waking from a wait would take 2% of the time.
double median_seconds(compute::queue& on, int runs, const std::function<void()>& action);

} // namespace gr::gpudsp::bench
