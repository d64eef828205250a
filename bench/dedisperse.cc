// SPDX-License-Identifier: GPL-3.0-or-later
// Times the LOFAR job.
#include "bench/bare_fft.h"
#include "bench/cases.h"
#include "bench/endpoints.h"
#include "bench/lofar_job.h"
#include "core/compute/parallel.h"
#include "engines/pulsar/dedisperser/batches.h"
#include "engines/pulsar/requantiser/quantiser.h"
#include "engines/pulsar/scales/follower.h"

#include <gnuradio/gpudsp/dedisperser.h>
#include <gnuradio/gpudsp/requantiser.h>

#include <algorithm>
#include <cstring>

namespace gr::gpudsp::bench {
namespace {

// About what the block puts out in one call.
constexpr std::size_t ring_bytes = std::size_t{ 250 } << 20;

result with_baseline(const lofar_job& setup, compute::queue& on, double rate, double error)
{
    // A sample-DM has all the polarisations, and the overlap is transformed but not counted.
    const double points_per_sample_dm =
        static_cast<double>(setup.job.polarisations) * setup.job.fft_size / setup.job.step();
    return { rate,
             "sample-DMs",
             bare_fft_rate(on, setup.job.bins) / points_per_sample_dm,
             on.device().is_gpu() ? "cuFFT's inverse transforms alone"
                                  : "FFTW's inverse transforms alone",
             { { "rms_error_in_levels", error } } };
}

result time_engines(const lofar_job& setup, const compute::device& where)
{
    const dedisperse::plan& job = setup.job;
    const auto on = compute::make_queue(where);
    const auto cut = dedisperse::workspace::within(std::size_t{ 3 } << 30, job, where);
    dedisperse::batches dedisperser(job, cut, *on);
    const std::size_t batch_rows = cut.frames * setup.rows_per_frame();
    // A CPU's batch is short, and the scales must be known within the warm-up. As by default, the
    // interval is whole groups.
    const int interval =
        where.is_gpu() ? 0 : std::clamp(static_cast<int>(batch_rows) / 256 * 256, 256, 4096);
    scales::follower follower({ job.output, false, interval }, *on);
    follower.restart(job.describe_output(setup.input));
    requantise::quantiser quantiser(job.output, 8, *on);
    quantiser.expect(job.describe_output(setup.input));

    const std::size_t series = job.output.values();
    const std::size_t rows_at_once =
        std::clamp<std::size_t>(ring_bytes / job.output.item_size(), 1, batch_rows);
    const compute::buffer input = on->upload(setup.noise.bytes(), "the benchmark");
    const compute::buffer floats =
        on->allocate(rows_at_once * job.output.item_size(), "the benchmark");
    const compute::buffer levels = on->allocate(batch_rows * series, "the benchmark");
    const auto period = static_cast<std::size_t>(setup.noise.items());

    // Input is kept topped up and rows are drawn as they come, as a flowgraph would.
    std::size_t appended = 0;
    const auto top_up = [&] {
        while (dedisperser.room() > 0) {
            const std::size_t count = std::min(dedisperser.room(), period - appended % period);
            on->copy(dedisperser.append(count),
                     input.data() + appended % period * setup.item_size(),
                     count * setup.item_size());
            appended += count;
        }
    };
    std::int64_t batches = 0;
    const auto one_batch = [&] {
        for (std::size_t done = 0; done < batch_rows;) {
            top_up();
            if (follower.can_release()) {
                const scales::scaled_rows next = follower.release(batch_rows - done);
                quantiser.convert(next.rows,
                                  levels.data() + done * series,
                                  next.count,
                                  follower.scales_on_device());
                done += next.count;
            } else {
                auto* rows = floats.data<float>();
                const std::size_t made =
                    dedisperser.pull(rows, std::min(rows_at_once, follower.room()));
                dedisperser.settle();
                follower.hold(rows, made);
            }
        }
        ++batches;
    };
    const int batches_per_run = where.is_gpu() ? 4 : 1;
    const double seconds = median_seconds(5, [&] {
        for (int batch = 0; batch < batches_per_run; ++batch) {
            one_batch();
        }
        on->wait();
    });

    const std::size_t frame_values = setup.rows_per_frame() * series;
    const auto last_frame =
        on->download(levels.data<std::uint8_t>() + levels.bytes() - frame_values, frame_values);
    const double error = setup.check_levels(last_frame,
                                            quantiser.widened(follower.scales()),
                                            batches * cut.frames - 1,
                                            static_cast<std::int64_t>(period));
    const auto rows = static_cast<double>(batches_per_run * batch_rows);
    return with_baseline(setup, *on, rows * setup.sample_dms_per_row() / seconds, error);
}

} // namespace

result dedisperse_engine(const compute::device& where) { return time_engines(lofar_job(), where); }

case_list dedisperse_neighbours()
{
    case_list cases;
    const auto add = [&](const std::string& name, const auto& change) {
        lofar_settings asked;
        change(asked);
        cases.emplace_back("dedisperse/" + name, [asked](const compute::device& where) {
            return time_engines(lofar_job(asked), where);
        });
    };
    const auto choose_sizes = [](lofar_settings& asked) {
        asked.fft_size = 0;
        asked.overlap = -1;
    };
    for (const int dms : { 1, 8, 1000 }) {
        add(fmt::format("dms={}", dms), [&](lofar_settings& asked) { asked.spread_dms(dms); });
    }
    for (const int size : { 8192, 16384, 32768, 49152, 131072, 262144, 1048576 }) {
        add(fmt::format("fft-size={}", size),
            [&](lofar_settings& asked) { asked.fft_size = size; });
    }
    for (const int channels : { 1, 2, 32, 128, 1024, 4096 }) {
        add(fmt::format("channels={}", channels), [&](lofar_settings& asked) {
            choose_sizes(asked);
            asked.channels = channels;
        });
    }
    for (const int factor : { 1, 2, 3, 4, 8, 64, 512 }) {
        add(fmt::format("decimate={}", factor),
            [&](lofar_settings& asked) { asked.decimation = factor; });
    }
    for (const int subbands : { 1, 200 }) {
        add(fmt::format("subbands={}", subbands),
            [&](lofar_settings& asked) { asked.input.channels = subbands; });
    }
    for (const char* type : { "cs16", "cf32", "rs8" }) {
        add(fmt::format("input={}", type), [&](lofar_settings& asked) {
            choose_sizes(asked);
            asked.input = stream_format(type, asked.input.channels, 2);
        });
    }
    add("polarisations=1", [](lofar_settings& asked) { asked.input.polarisations = 1; });
    add("precision=single", [](lofar_settings& asked) { asked.allows_half = false; });
    add("product=IQUV,precision=single", [](lofar_settings& asked) {
        asked.product = dedisperse::product::stokes;
        asked.allows_half = false;
    });
    add("product=IQUV", [](lofar_settings& asked) { asked.product = dedisperse::product::stokes; });
    return cases;
}

result dedisperse_flowgraph(const compute::device& where)
{
    const lofar_job setup;
    const dedisperse::plan& job = setup.job;
    const dedisperse::settings& asked = job.settings;
    const std::int64_t frames = where.is_gpu() ? 1920 : 24 * compute::thread_count();
    const auto source = gnuradio::make_block_sptr<lapping_source>(
        setup.item_size(), setup.noise.bytes(), frames * job.step());
    const auto first = dedisperser::make(asked.input,
                                         asked.dms,
                                         asked.channels,
                                         asked.decimation,
                                         "I",
                                         asked.fft_size,
                                         asked.overlap,
                                         true,
                                         setup.input.sample_rate,
                                         setup.input.center_frequency(),
                                         "upper",
                                         0,
                                         0,
                                         where.id());
    const auto second = requantiser::make(first->output_format(), 8, "running", 0, 0, where.id());

    // The last frame runs past the stream's end, so the one before it is kept.
    const std::size_t series = job.output.values();
    const std::uint64_t top = (frames - 2) * setup.rows_per_frame();
    std::vector<std::uint8_t> kept(setup.rows_per_frame() * series);
    const auto sink = gnuradio::make_block_sptr<timing_sink>(
        series, [&](std::uint64_t start, std::size_t count, const void* rows) {
            for (auto row = std::max(start, top);
                 row < std::min<std::uint64_t>(start + count, top + setup.rows_per_frame());
                 ++row) {
                std::memcpy(&kept[(row - top) * series],
                            static_cast<const char*>(rows) + (row - start) * series,
                            series);
            }
        });
    run_chain({ source, first, second, sink });

    const double error = setup.check_levels(
        kept, sink->scales(), frames - 2, static_cast<std::int64_t>(source->period()));
    return with_baseline(setup,
                         *compute::make_queue(where),
                         sink->median_rate() * setup.sample_dms_per_row(),
                         error);
}

} // namespace gr::gpudsp::bench
