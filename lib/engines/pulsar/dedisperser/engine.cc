// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/dedisperser.h>

#include "core/engine/engine_base.h"
#include "core/samples/choice.h"
#include "core/samples/mebibyte.h"
#include "engines/pulsar/changing_dms.h"
#include "engines/pulsar/dedisperser/batches.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace gr::gpudsp::dedisperse {
namespace {

class engine : public kernel::dedisperser, public core::engine_base
{
public:
    engine(const dedisperse::settings& asked,
           std::size_t memory_limit,
           bool chooses_precision,
           const kernel::placement& where)
        : engine_base("dedisperser", { asked.input }, { asked.output_format() }, where),
          d_settings(asked),
          d_changing(asked.dms.size()),
          d_memory_limit(memory_limit > 0 ? memory_limit : usual_memory_limit),
          d_limit_grows(memory_limit == 0),
          d_chooses_precision(chooses_precision && this->where().is_gpu() &&
                              asked.dms.size() >= fewest_dms_for_half)
    {
    }

    void set_aside(std::function<std::size_t(std::size_t)> bytes) override
    {
        d_set_aside = std::move(bytes);
    }
    bool expect_rounding(bool is_rounded) override
    {
        return d_chooses_precision &&
               std::exchange(d_settings.allows_half, is_rounded) != is_rounded;
    }
    void set_dms(const std::vector<double>& dms) override { d_changing.give(dms); }
    std::int64_t fft_size() const override { return d_fft_size; }
    std::int64_t overlap() const override { return d_overlap; }

    std::pair<std::int64_t, std::int64_t> keep_stretch(std::int64_t first,
                                                       std::int64_t count) override
    {
        if (!d_batches) {
            fail("the dedisperser has no plan yet; describe its input before keep_stretch()");
        }
        const std::int64_t most = INT64_MAX / 4 / d_settings.instants_per_row();
        require(first >= 0 && first <= most && (count > 0 || count == -1),
                "a stretch of {} spectra from number {} is not possible; give a first of 0 or "
                "more, and a count above 0, or -1 for all",
                count,
                first);
        require(d_settings.normalise_ffts == 0,
                "normalise_ffts measures from the input's start; set it to 0 to keep a stretch");
        const bool has_end = count > 0 && count <= most;
        const auto [begin, end] = d_batches->input_for(first, first + (has_end ? count : 1));
        d_stretch = { begin, first };
        d_rows_left = has_end ? count : INT64_MAX;
        return { begin, has_end ? end - begin : -1 };
    }

private:
    descriptions plan_for(const stream_description& input) override
    {
        if (!d_batches || !d_batches->job().suits(input) ||
            d_batches->job().settings.allows_half != d_settings.allows_half) {
            require_between_segments();
            plan job(d_settings, input);
            d_batches.reset();
            const workspace cut = fit_in_memory(job);
            d_fft_size = job.fft_size * std::int64_t{ job.instants_per_point };
            d_overlap = job.overlap * std::int64_t{ job.instants_per_point };
            d_batches = std::make_unique<batches>(std::move(job), cut, queue());
            note(fmt::format("FFT size {}, overlap {}", fft_size(), overlap()));
        }
        return { d_batches->job().describe_output(input) };
    }

    workspace fit_in_memory(const plan& job) const
    {
        const auto less = [](std::size_t a, std::size_t b) { return a - std::min(a, b); };
        const std::size_t driver = compute::context_bytes(where());
        // The host has other work, and cannot say what is free as exactly as a GPU.
        const std::size_t spare = where().is_gpu() || !d_limit_grows
                                      ? queue().free_memory()
                                      : std::min(queue().free_memory(), compute::host_memory() / 2);
        const std::size_t free = less(spare, d_set_aside(d_memory_limit));
        std::size_t allowed = less(d_memory_limit, driver + d_set_aside(d_memory_limit));
        auto cut = workspace::within(std::min(allowed, free), job, where());
        // A frame in slices is transformed again for each.
        while (d_limit_grows && allowed < free &&
               (cut.bytes(job, where()) > allowed || cut.slice < job.kept)) {
            allowed *= 2;
            cut = workspace::within(std::min(allowed, free), job, where());
        }
        const std::size_t needed = cut.bytes(job, where());
        const char* memory = where().is_gpu() ? "GPU memory" : "memory";
        const char* smaller = "use fewer DMs or subbands, more decimation or a smaller FFT size";
        if (needed > allowed && !d_limit_grows) {
            std::size_t enough = needed + driver;
            while (enough < needed + driver + d_set_aside(enough)) {
                enough = needed + driver + d_set_aside(enough) + mebibyte;
            }
            fail("too little {}: this job needs {} and the limit is {}; raise the limit "
                 "(--gpu-memory or memory_limit), or {}",
                 memory,
                 compute::in_words(enough),
                 compute::in_words(d_memory_limit),
                 smaller);
        }
        if (needed > free) {
            fail("too little {}: this job needs {} and only {} is free; stop other programs, or {}",
                 memory,
                 compute::in_words(needed + d_set_aside(d_memory_limit)),
                 compute::in_words(spare),
                 smaller);
        }
        return cut;
    }

    descriptions open(const stream_description& input) override
    {
        const auto plan_again = [&] {
            d_batches.reset();
            plan_for(input);
        };
        d_changing.adopt(d_settings.dms, plan_again, [this](const auto& text) { warn(text); });
        stream_description output = plan_for(input)[0];
        const auto [first_instant, first_row] = std::exchange(d_stretch, {});
        d_rows_to_skip = first_row - d_batches->restart(first_instant);
        d_lead = first_row * d_settings.instants_per_row() - first_instant;
        if (output.start_time) {
            output.start_time = output.start_time->advanced(d_lead, input.sample_rate);
        }
        return { output };
    }

    std::uint64_t output_item(int /*port*/, std::uint64_t item) const override
    {
        const auto instant = static_cast<std::int64_t>(item) * d_settings.input.instants();
        return std::max<std::int64_t>(instant - d_lead, 0) / d_settings.instants_per_row();
    }

    void forget() override
    {
        d_stretch = {};
        d_rows_left = INT64_MAX;
    }

    std::size_t feed(std::size_t most) override
    {
        const std::size_t count = std::min(most, d_batches->room());
        const std::vector<samples::lost_stretch> lost = lost_among(count);
        if (count > 0 && items_read() == 0) {
            flag_around({ 0, 0, 0, d_settings.input.channels });
        }
        for (const samples::lost_stretch& stretch : lost) {
            flag_around(stretch);
        }
        input().read_into(d_batches->append(count, lost), count);
        return count;
    }

    void close(kernel::ending /*kind*/) override
    {
        flag_around({ 0, 0, 0, d_settings.input.channels }, true);
        d_batches->finish();
    }

    //! Marks the spectra that lack power for want of some samples, counted from the next one.
    void flag_around(const samples::lost_stretch& lost, bool is_end = false)
    {
        const plan& job = d_batches->job();
        const std::int64_t per_row = d_settings.instants_per_row();
        const std::int64_t next =
            static_cast<std::int64_t>(items_read()) * d_settings.input.instants() - d_lead;
        const std::int64_t first =
            std::max<std::int64_t>(next + lost.begin - job.reach, 0) / per_row;
        const std::int64_t end =
            is_end ? next / per_row : (next + lost.end + job.reach + per_row - 1) / per_row;
        if (end > first && d_settings.product != product::voltages) {
            put_mark({ 0,
                       first_output() + first,
                       kernel::flagged_span{ static_cast<std::uint64_t>(end - first),
                                             job.series_of(lost.first_channel, lost.channels) } });
        }
    }

    bool can_emit() const override { return d_batches->has_work(); }

    void emit() override
    {
        const bool keeps = d_rows_to_skip == 0 && d_rows_left > 0;
        const std::int64_t most = keeps                ? d_rows_left
                                  : d_rows_to_skip > 0 ? d_rows_to_skip
                                                       : INT64_MAX;
        const auto rows = static_cast<std::int64_t>(
            d_batches->pull(static_cast<float*>(output().write_pointer()),
                            std::min<std::size_t>(most, output().space())));
        if (keeps) {
            output().wrote(rows);
            d_rows_left -= rows;
        } else {
            d_rows_to_skip -= std::min(rows, d_rows_to_skip);
        }
    }

    void settle() override
    {
        if (d_batches) {
            d_batches->settle();
        }
    }

    void report() override
    {
        if (d_batches && d_batches->saw_invalid_samples()) {
            warn("some input samples were NaN or infinite, and were taken as zero");
        }
    }

    dedisperse::settings d_settings;
    changing_dms d_changing;
    std::size_t d_memory_limit;
    bool d_limit_grows;
    bool d_chooses_precision;
    std::function<std::size_t(std::size_t)> d_set_aside = [](std::size_t) { return 0; };
    //! Of the recording: the instant that the input starts with, and the first row to put out.
    std::pair<std::int64_t, std::int64_t> d_stretch;
    std::int64_t d_lead = 0; //!< instants before the first row
    std::int64_t d_rows_to_skip = 0;
    std::int64_t d_rows_left = INT64_MAX;
    std::unique_ptr<batches> d_batches;
    std::atomic<std::int64_t> d_fft_size{ 0 };
    std::atomic<std::int64_t> d_overlap{ -1 };
};

} // namespace
} // namespace gr::gpudsp::dedisperse

namespace gr::gpudsp::kernel {

dedisperser::sptr dedisperser::make(const settings& asked, const placement& where)
{
    const dedisperse::settings parsed{ asked.format,
                                       asked.dms,
                                       asked.channels,
                                       asked.decimation,
                                       dedisperse::product_named(asked.product),
                                       asked.fft_size,
                                       asked.overlap,
                                       asked.taper,
                                       asked.normalise_ffts,
                                       asked.rm,
                                       asked.precision == "half" };
    choice("precision", asked.precision, { "auto", "single", "half" });
    return std::make_shared<dedisperse::engine>(
        parsed, asked.memory_limit, asked.precision == "auto", where);
}

} // namespace gr::gpudsp::kernel
