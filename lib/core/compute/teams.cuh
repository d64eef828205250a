// SPDX-License-Identifier: GPL-3.0-or-later
// The GPU's side of run_teams(). It stands apart because CUB takes seconds to compile.
#pragma once

#include "core/compute/steps.cuh"

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

namespace gr::gpudsp::compute {

template <int Threads>
class team_of
{
public:
    __device__ static int rank() { return static_cast<int>(threadIdx.x); }
    __device__ static constexpr int size() { return Threads; }
    __device__ static void sync() { __syncthreads(); }

    __device__ static double sum(double value)
    {
        return reduce(value, [](double a, double b) { return a + b; });
    }

    __device__ static unsigned sum_before(unsigned value)
    {
        using scanner = cub::BlockScan<unsigned, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
        __shared__ typename scanner::TempStorage storage;
        scanner(storage).ExclusiveSum(value, value);
        __syncthreads();
        return value;
    }

    __device__ static maximum greatest(maximum found)
    {
        return reduce(found, [](maximum a, maximum b) {
            return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
        });
    }

    template <typename Value = float, int Size = team_scratch_size>
    __device__ static Value* scratch()
    {
        __shared__ Value values[Size];
        return values;
    }

    __device__ static void count(unsigned& value) { atomicAdd(&value, 1U); }

private:
    template <typename Value, typename Join>
    __device__ static Value reduce(Value value, Join join)
    {
        using reducer = cub::BlockReduce<Value, Threads>;
        __shared__ typename reducer::TempStorage storage;
        __shared__ Value result;
        const Value joined = reducer(storage).Reduce(value, join);
        if (threadIdx.x == 0) {
            result = joined;
        }
        __syncthreads();
        value = result;
        __syncthreads();
        return value;
    }
};

//! Specialised for a step that would otherwise take so many registers that too few blocks run.
template <typename Step>
constexpr int blocks_at_once = 0;

template <typename Step>
__global__ void __launch_bounds__(step_threads, blocks_at_once<Step>) team_kernel(Step step)
{
    await_earlier_work();
    team_of<step_threads> team;
    step(team, static_cast<int>(blockIdx.x));
}

template <typename Step>
void run_teams_on_gpu(queue& on, std::size_t count, const Step& step)
{
    launch_early<team_kernel<Step>>(on, count, step_threads, step);
}

} // namespace gr::gpudsp::compute
