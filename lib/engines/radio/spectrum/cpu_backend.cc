// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/cpu_fft.h"
#include "core/compute/parallel.h"
#include "core/compute/thread_scratch.h"
#include "core/compute/vectorised.h"
#include "core/samples/decode.h"
#include "engines/radio/spectrum/backend.h"

#include <algorithm>

namespace gr::gpudsp::welch {
namespace {

using complex = std::complex<float>;

//! About the values that make a task worth handing to a thread.
constexpr std::size_t task_values = 1 << 15;

template <typename Value>
GPUDSP_VECTORISED void
apply_window(const Value* values, const float* window, std::size_t count, float* windowed)
{
    for (std::size_t i = 0; i < count; ++i) {
        windowed[i] = samples::decode(values[i]) * window[i];
    }
}

GPUDSP_VECTORISED void add_powers(const float* parts, std::size_t bins, float* sums)
{
    for (std::size_t i = 0; i < bins; ++i) {
        sums[i] += parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1];
    }
}

class cpu_backend : public backend
{
public:
    explicit cpu_backend(const plan& job)
        : d_job(job),
          d_parts(job.settings.format.is_complex ? 2 : 1),
          d_fft(job.settings.size, job.settings.format.is_complex)
    {
        for (const float value : job.window) {
            d_window.insert(d_window.end(), d_parts, value);
        }
    }

    int most_ffts() const override
    {
        // Enough for every thread, but not so many large ones that they take gigabytes.
        const int size = d_job.settings.size;
        return std::clamp(
            compute::thread_count() * d_job.group_size, (1 << 20) / size, (1 << 24) / size);
    }

    void pick_channel(const void* items, std::size_t count, void* picked) override
    {
        const std::size_t stride = d_job.settings.format.values();
        samples::with_values(d_job.settings.format.encoding, items, [&](const auto* values) {
            const auto* from = values + d_job.settings.channel * d_parts;
            auto* to = static_cast<std::decay_t<decltype(*values)>*>(picked);
            for (std::size_t i = 0; i < count; ++i) {
                std::copy_n(from + i * stride, d_parts, to + i * d_parts);
            }
        });
    }

    void sum_groups(const void* picked, const batch& work, float* group_sums) override
    {
        const std::size_t group_values =
            d_window.size() * std::min<std::int64_t>(work.group_size, work.averages);
        compute::parallel_ranges(work.groups(),
                                 compute::divide_up(task_values, group_values),
                                 [&](std::size_t first, std::size_t count) {
                                     for (std::size_t i = first; i < first + count; ++i) {
                                         sum_group(picked,
                                                   work.ffts_of_group(static_cast<int>(i)),
                                                   group_sums + i * d_job.bins);
                                     }
                                 });
    }

    void average(const averaging& work) override
    {
        const std::size_t bins = d_job.bins;
        compute::parallel_ranges(
            work.batch.averages_touched() * bins,
            task_values,
            [&](std::size_t first, std::size_t count) {
                for (const std::size_t end = first + count; first < end;) {
                    const std::size_t column = first % bins;
                    const std::size_t columns = std::min(bins - column, end - first);
                    work.run(static_cast<int>(first / bins),
                             { static_cast<int>(column), static_cast<int>(columns) });
                    first += columns;
                }
            });
    }

private:
    void sum_group(const void* picked, span ffts, float* sums) const
    {
        auto* windowed = compute::thread_scratch<float, cpu_backend>(d_window.size());
        auto* transformed = compute::thread_scratch<complex, cpu_backend>(d_job.bins + 1);
        std::fill_n(sums, d_job.bins, 0.0F);
        for (int fft = ffts.first; fft < ffts.first + ffts.count; ++fft) {
            samples::with_values(d_job.settings.format.encoding, picked, [&](const auto* values) {
                apply_window(
                    values + d_parts * fft * d_job.hop, d_window.data(), d_window.size(), windowed);
            });
            d_fft.run(windowed, transformed);
            add_powers(reinterpret_cast<const float*>(transformed), d_job.bins, sums);
        }
    }

    const plan& d_job;
    std::size_t d_parts;         //!< of one sample
    std::vector<float> d_window; //!< a value for each part
    compute::cpu_forward_fft d_fft;
};

} // namespace

std::unique_ptr<backend> make_cpu_backend(const plan& job)
{
    return std::make_unique<cpu_backend>(job);
}

} // namespace gr::gpudsp::welch
