// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace gr::gpudsp::compute {

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task)
{
    if (count == 1) {
        task(0);
        return;
    }
    // Tasks are coarse, and those that touch files are uneven, so they are dealt out singly.
    tbb::parallel_for(std::size_t{ 0 }, count, task, tbb::simple_partitioner());
}

void parallel_for_beside_gpu(std::size_t count, const std::function<void(std::size_t)>& task)
{
    static tbb::task_arena fewer(thread_count() - thread_count() / 8);
    fewer.execute([&] { parallel_for(count, task); });
}

void parallel_ranges(std::size_t total,
                     std::size_t run,
                     const std::function<void(std::size_t, std::size_t)>& task)
{
    parallel_for((total + run - 1) / run,
                 [&](std::size_t index) { task(index * run, std::min(run, total - index * run)); });
}

} // namespace gr::gpudsp::compute
