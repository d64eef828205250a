// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/dm_transform/sums.h"

#include "engines/pulsar/dm_transform/steps.h"

#include <algorithm>
#include <utility>

namespace gr::gpudsp::search {
namespace {

template <typename Value>
sum_job<Value>
job_of(Value* memory, const compute::buffer& sums, const compute::buffer& taps, std::int64_t first)
{
    return { memory,
             sums.data<sum>(),
             static_cast<unsigned>(sums.bytes() / sizeof(sum)),
             taps.data<tap>(),
             static_cast<std::uint32_t>(first) };
}

} // namespace

void sum_table::add(tap to, const std::vector<tap>& from, float scale)
{
    d_sums.push_back({ to,
                       static_cast<std::int32_t>(d_taps.size()),
                       static_cast<std::int32_t>(from.size()),
                       scale });
    d_are_plain = d_are_plain && from.size() == 1 && from[0].lag == 0;
    d_taps.insert(d_taps.end(), from.begin(), from.end());
}

void sum_table::upload(compute::queue& on)
{
    if (!d_sums.empty()) {
        d_sums_there = on.upload(std::exchange(d_sums, {}), "the DM transform's plan");
        d_taps_there = on.upload(std::exchange(d_taps, {}), "the DM transform's plan");
    }
}

void sum_table::merge(compute::queue& on, const store& memory, std::int64_t first, int count) const
{
    memory.visit([&](auto* values) {
        const auto job = job_of(values, d_sums_there, d_taps_there, first);
        using value = std::decay_t<decltype(*values)>;
        const std::size_t pieces = std::size_t{ job.count } * (count / tile);
        if constexpr (std::is_same_v<value, float>) {
            run_lanes(on, pieces, merge_step<value>{ job }, 128);
        } else if (!on.device().is_gpu()) {
            run_lanes_on_cpu(pieces, merge_step<value>{ job }, 128);
        } else if constexpr (compute::built_with_cuda) {
            merge_on_gpu(on, job, count / tile);
        }
    });
}

void sum_table::fold(
    compute::queue& on, const store& memory, std::int64_t first, int count, int factor) const
{
    const int length = std::min(count, tile / factor);
    const auto pieces = static_cast<unsigned>(count / length);
    memory.visit([&](auto* values) {
        const auto job = job_of(values, d_sums_there, d_taps_there, first);
        using value = std::decay_t<decltype(*values)>;
        if constexpr (compute::built_with_cuda && std::is_same_v<value, bfloat>) {
            if (d_are_plain && on.device().is_gpu() && fold_on_gpu(on, job, count, factor)) {
                return;
            }
        }
        run_lanes(on,
                  std::size_t{ job.count } * pieces,
                  fold_step<value>{ job, factor, length, pieces },
                  512);
    });
}

} // namespace gr::gpudsp::search
