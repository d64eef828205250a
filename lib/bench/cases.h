// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compute/queue.h"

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
};

result channelize_engine(const compute::device& where);
result channelize_flowgraph(const compute::device& where);
result dedisperse_engine(const compute::device& where);
result dedisperse_flowgraph(const compute::device& where);
result edges(const compute::device& where);

//! The median time of `runs` calls, after one to warm up. `action` waits for its own work.
double median_seconds(int runs, const std::function<void()>& action);

} // namespace gr::gpudsp::bench
