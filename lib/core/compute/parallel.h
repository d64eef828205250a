// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <functional>

namespace gr::gpudsp::compute {

//! The cores that this process may use.
int thread_count();

//! Runs task(0) to task(count - 1) on the process's one pool. Passes on the first exception.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

//! The same on all but one core in eight. Threads that spin on a GPU would hold up a task there.
void parallel_for_beside_gpu(std::size_t count, const std::function<void(std::size_t)>& task);

//! Runs task(first, count) over `total` things in runs of `run`.
void parallel_ranges(std::size_t total,
                     std::size_t run,
                     const std::function<void(std::size_t, std::size_t)>& task);

} // namespace gr::gpudsp::compute
