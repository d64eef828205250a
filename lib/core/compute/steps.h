// SPDX-License-Identifier: GPL-3.0-or-later
// Runs a step, written once as a host-and-device function object, on either kind of device.
#pragma once

#include "core/compute/parallel.h"
#include "core/compute/queue.h"

#include <array>

namespace gr::gpudsp::compute {

//! The greatest of some values, and the first place that has it.
struct maximum {
    float value;
    int index;
};

constexpr int team_scratch_size = 1024;

/*!
 * The threads that share one piece of work: a block on a GPU, and here a single thread. Every
 * member calls sync(), the sums and greatest(), all of which are barriers.
 */
class solo_team
{
public:
    static constexpr int rank() { return 0; }
    static constexpr int size() { return 1; }
    static void sync() {}
    static double sum(double value) { return value; }
    //! The sum over the members of lower rank.
    static unsigned sum_before(unsigned /*value*/) { return 0; }
    static maximum greatest(maximum found) { return found; }
    //! Room that the members share. There is one for each type and size.
    template <typename Value = float, int Size = team_scratch_size>
    static Value* scratch()
    {
        thread_local std::array<Value, Size> values;
        return values.data();
    }
    //! Adds 1 to a value in that room.
    static void count(unsigned& value) { ++value; }
};

// Defined in steps.cuh and teams.cuh, and instantiated for each step in a file that nvcc compiles.
template <typename Step>
void run_each_on_gpu(queue& on, std::size_t count, const Step& step);
template <typename Step>
void run_teams_on_gpu(queue& on, std::size_t count, const Step& step);

template <typename Step>
void run_each_on_cpu(std::size_t count, const Step& step, std::size_t run)
{
    parallel_ranges(count, run, [&](std::size_t first, std::size_t size) {
        const Step own = step; // which the stores cannot alias
        for (std::size_t i = first; i < first + size; ++i) {
            own(i);
        }
    });
}

//! Calls step(i) for each i below `count`. A CPU's threads take `run` at a time.
template <typename Step>
void run_each(queue& on, std::size_t count, const Step& step, std::size_t run = 8192)
{
    if constexpr (built_with_cuda) {
        if (on.device().is_gpu()) {
            run_each_on_gpu(on, count, step);
            return;
        }
    }
    run_each_on_cpu(count, step, run);
}

//! Calls step(team, i) for each i below `count`, from every member of a team.
template <typename Step>
void run_teams(queue& on, std::size_t count, const Step& step)
{
    if constexpr (built_with_cuda) {
        if (on.device().is_gpu()) {
            run_teams_on_gpu(on, count, step);
            return;
        }
    }
    parallel_for(count, [&](std::size_t i) {
        solo_team team;
        const Step own = step;
        own(team, static_cast<int>(i));
    });
}

} // namespace gr::gpudsp::compute
