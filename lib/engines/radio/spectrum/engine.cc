// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/spectrum.h>

#include "core/engine/engine_base.h"
#include "core/engine/history.h"
#include "core/samples/require.h"
#include "engines/radio/spectrum/backend.h"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace gr::gpudsp::welch {
namespace {

std::unique_ptr<backend> make_backend(const plan& job, compute::queue& on)
{
    if constexpr (compute::built_with_cuda) {
        if (on.device().is_gpu()) {
            return make_gpu_backend(job, on);
        }
    }
    return make_cpu_backend(job);
}

//! Samples wait until they complete a vector or fill a batch.
class engine : public kernel::spectrum, public core::engine_base
{
public:
    engine(const plan& job, const kernel::placement& where)
        : engine_base("spectrum", { job.settings.format }, { job.output_format() }, where),
          d_job(job),
          d_wanted(job),
          d_backend(make_backend(d_job, queue())),
          d_samples(queue(),
                    job.settings.format.item_size() / job.settings.format.channels,
                    std::int64_t{ d_backend->most_ffts() } * job.hop + job.settings.overlap,
                    core::history::layout::sliding,
                    "a spectrum's input"),
          d_sums(queue().allocate(sizeof(double) * job.bins, "a spectrum's sums")),
          d_spare_sums(queue().allocate(d_sums.bytes(), "a spectrum's sums")),
          d_group_sums(queue().allocate(sizeof(float) * job.bins * d_backend->most_ffts(),
                                        "a spectrum's sums"))
    {
    }

    double noise_bandwidth() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_wanted.noise_bandwidth;
    }

    void set_averages(std::int64_t averages) override
    {
        revise(&welch::settings::averages, averages);
    }

    void set_window(const name_or_values& window) override
    {
        revise(&welch::settings::window, window);
    }

    std::vector<double> frequencies(const stream_description& input) const override
    {
        std::vector<double> axis(d_job.bins);
        for (std::size_t bin = 0; bin < axis.size(); ++bin) {
            axis[bin] = d_job.frequency_of(static_cast<double>(bin), input);
        }
        return axis;
    }

private:
    template <typename Value>
    void revise(Value welch::settings::*field, const Value& value)
    {
        const std::lock_guard lock(d_mutex);
        if (welch::settings asked = d_wanted.settings; asked.*field != value) {
            asked.*field = value;
            d_wanted = plan(std::move(asked));
            d_is_revised = true;
        }
    }

    //! Between two averages.
    void adopt_revision()
    {
        const std::lock_guard lock(d_mutex);
        d_is_revised = false;
        d_job.settings.averages = d_wanted.settings.averages;
        if (d_job.window != d_wanted.window) {
            queue().wait();
            d_job.window = d_wanted.window;
            d_backend = make_backend(d_job, queue());
        }
    }

    void resume_revised()
    {
        adopt_revision();
        d_resumed = { d_samples.begin(), output().position() - first_output() };
        stream_description later = d_segment;
        if (later.start_time && later.sample_rate > 0) {
            later.start_time = later.start_time->advanced(d_samples.begin(), later.sample_rate);
        }
        put_mark({ 0, output().position(), d_job.describe_output(later) });
    }

    std::uint64_t output_item(int /*port*/, std::uint64_t item) const override
    {
        const auto [samples, vectors] = d_resumed;
        return vectors + (item - std::min(item, samples)) / (d_job.hop * d_job.settings.averages);
    }

    descriptions plan_for(const stream_description& input) override
    {
        if (!is_under_way()) {
            adopt_revision();
        }
        return { d_job.describe_output(input) };
    }

    descriptions open(const stream_description& input) override
    {
        const welch::settings& asked = d_job.settings;
        d_calibration = {
            d_job.bins,           asked.format.is_complex,
            input.lower_sideband, asked.scale == "magnitude",
            asked.decibels,       asked.scale == "density" ? 1 / input.sample_rate : 1
        };
        adopt_revision();
        d_segment = input;
        d_resumed = {};
        d_samples.restart();
        d_summed = 0;
        d_finishing = false;
        return plan_for(input);
    }

    std::size_t feed(std::size_t most) override
    {
        if (d_job.settings.format.channels == 1) {
            return d_samples.read_from(input(), most);
        }
        const std::size_t count = std::min(most, d_samples.room());
        if (count > 0) {
            d_backend->pick_channel(input().read(count), count, d_samples.append(count));
        }
        return count;
    }

    //! A short average is due too.
    void close(kernel::ending /*kind*/) override { d_finishing = true; }
    bool skips_tail() const override { return true; }

    std::int64_t held_ffts() const
    {
        return std::max<std::int64_t>(d_samples.held() - d_job.settings.overlap, 0) / d_job.hop;
    }

    bool can_emit() const override
    {
        return d_samples.room() == 0 || (d_is_revised && held_ffts() > 0) ||
               d_summed + held_ffts() >= (d_finishing ? 1 : d_job.settings.averages);
    }

    batch next_batch(std::size_t most_vectors) const
    {
        const std::int64_t averages = d_job.settings.averages;
        std::int64_t end = d_summed + held_ffts();
        if (!d_finishing) {
            end -= end % averages % d_job.group_size;
        }
        std::int64_t vectors = d_finishing ? compute::divide_up(end, averages) : end / averages;
        if (static_cast<std::size_t>(vectors) > most_vectors) {
            vectors = static_cast<std::int64_t>(most_vectors);
            end = vectors * averages;
        }
        return { averages,
                 d_job.group_size,
                 d_summed,
                 static_cast<int>(end - d_summed),
                 static_cast<int>(vectors) };
    }

    void emit() override
    {
        const bool is_revised = d_is_revised && held_ffts() > 0;
        if (is_revised && d_summed == 0) {
            resume_revised();
            return;
        }
        const batch work = is_revised
                               ? batch{ d_job.settings.averages, d_job.group_size, d_summed, 0, 1 }
                               : next_batch(output().space());
        if (work.ffts > 0) {
            d_backend->sum_groups(
                d_samples.at(d_samples.begin()), work, d_group_sums.data<float>());
        }
        d_backend->average({ work,
                             d_calibration,
                             d_group_sums.data<float>(),
                             d_sums.data<double>(),
                             d_spare_sums.data<double>(),
                             static_cast<float*>(output().write_pointer()) });
        output().wrote(work.vectors);
        std::swap(d_sums, d_spare_sums);
        d_samples.drop_before(d_samples.begin() + std::int64_t{ work.ffts } * d_job.hop);
        d_summed = std::max<std::int64_t>(d_summed + work.ffts - work.vectors * work.averages, 0);
    }

    void report() override
    {
        if (d_finishing && input().position() > 0 && output().position() == 0) {
            warn(fmt::format("there was no spectrum, because the input never ran for {} samples "
                             "without a retune or a gap; use a smaller size",
                             d_job.settings.size));
        }
    }

    plan d_job;
    mutable std::mutex d_mutex;
    plan d_wanted;
    std::atomic<bool> d_is_revised{ false };
    stream_description d_segment;
    //! The segment's samples and vectors before the last revision.
    std::pair<std::uint64_t, std::uint64_t> d_resumed;
    std::unique_ptr<backend> d_backend;
    core::history d_samples;
    calibration d_calibration{};
    // The two take turns, because a GPU cannot read and write one in place.
    compute::buffer d_sums;
    compute::buffer d_spare_sums;
    compute::buffer d_group_sums;
    std::int64_t d_summed = 0; //!< FFTs in d_sums
    bool d_finishing = false;
};

} // namespace
} // namespace gr::gpudsp::welch

namespace gr::gpudsp::kernel {

spectrum::sptr spectrum::make(const settings& asked, const placement& where)
{
    return std::make_shared<welch::engine>(welch::plan(asked), where);
}

} // namespace gr::gpudsp::kernel
