// SPDX-License-Identifier: GPL-3.0-or-later
// Stands in for TBB's header under TSan, which cannot see how the installed library orders its
// tasks. Suppressing those reports would hide every race between two tasks of ours.
#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <vector>

namespace tbb {

struct simple_partitioner {
};

//! Neighbouring tasks always go to different threads.
template <typename Task>
void parallel_for(std::size_t first, std::size_t end, const Task& task, simple_partitioner /*how*/)
{
    constexpr std::size_t threads = 3;
    std::vector<std::future<void>> shares;
    for (std::size_t start = first; start < std::min(end, first + threads); ++start) {
        shares.push_back(std::async(std::launch::async, [=, &task] {
            for (std::size_t index = start; index < end; index += threads) {
                task(index);
            }
        }));
    }
    for (std::future<void>& share : shares) {
        share.get();
    }
}

} // namespace tbb
