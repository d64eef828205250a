// SPDX-License-Identifier: GPL-3.0-or-later
// The sparse FFT against whole FFTs.
#include <gnuradio/gpudsp/sparse_fft.h>

#include "bench/cases.h"
#include "bench/endpoints.h"
#include "bench/tone_frames.h"
#include "core/compute/gpu.h"
#include "core/compute/row_fft.h"
#include "core/samples/require.h"
#include "engines/radio/sparse/analyser.h"
#include "engines/radio/sparse/frame_scan.h"

namespace gr::gpudsp::bench {
namespace {

using sparse::method;

//! Several frames, which are taken in turn so that none stays in the cache.
class frame_set
{
public:
    frame_set(compute::queue& worker,
              tone_synthesiser& maker,
              const sparse::settings& job,
              bool on_host,
              std::optional<double> snr_db = {})
        : d_host(on_host && worker.device().is_gpu() ? compute::make_queue({}) : nullptr),
          d_on{ worker, d_host ? *d_host : worker },
          d_job(job),
          d_gain(snr_db ? std::sqrt(std::pow(10, *snr_db / 10) / job.k) : 1)
    {
        const int count = job.size >= 1 << 22 || !worker.device().is_gpu() ? 4 : 16;
        for (int i = 0; i < count; ++i) {
            d_truths.push_back(random_tones(job.size, job.k, i));
            d_frames.push_back(maker.make(d_truths.back(), d_gain, snr_db.has_value()));
            if (d_host) {
                move_to_host(d_frames.back());
            }
        }
    }

    const sparse::devices& on() const { return d_on; }
    void* next() { return d_frames[d_turn++ % d_frames.size()].data(); }

    sparse::analyser analyser(method way) const
    {
        sparse::settings job = d_job;
        job.method = way;
        return { job, d_on };
    }

    double seconds(sparse::analyser& timed)
    {
        return median_seconds(d_on.worker.device().is_gpu() ? 19 : 3, [&] { timed.run(next()); });
    }

    //! With the pass over the whole frame that the blocks make too.
    double seconds_with_scan(sparse::analyser& timed)
    {
        sparse::frame_scan scan(d_on.reader, d_job.input, d_job.size);
        return median_seconds(9, [&] {
            void* frame = next();
            timed.run(frame, scan.run(frame).power);
        });
    }

    struct quality {
        double missed = 0; //!< a fraction of the tones
        double invented = 0;
        double mean_error = 0;
        double sparse_frames = 0; //!< a fraction
    };

    quality judge(sparse::analyser& judged) const
    {
        quality sum;
        const auto count = static_cast<double>(d_frames.size());
        for (std::size_t i = 0; i < d_frames.size(); ++i) {
            const sparse::answer found = judged.run(d_frames[i].data());
            const tone_score one = score(found, d_truths[i], d_job.size, d_gain);
            sum.missed += one.missed / count / d_job.k;
            sum.invented += one.invented / count / d_job.k;
            sum.mean_error += one.mean_error * (d_job.k - one.missed) / count / d_job.k;
            sum.sparse_frames += found.method == method::sparse ? 1 / count : 0;
        }
        sum.mean_error = sum.missed < 1 ? sum.mean_error / (1 - sum.missed) : NAN;
        return sum;
    }

    //! Gives the mean error.
    double require_exact(sparse::analyser& judged) const
    {
        const quality found = judge(judged);
        if (found.missed > 0 || found.invented > 0 || !(found.mean_error < 1e-4)) {
            fail("the benchmark's output is wrong: {:.2g} of the tones are missed, and the mean "
                 "error is {:.2g}",
                 found.missed,
                 found.mean_error);
        }
        return found.mean_error;
    }

private:
    void move_to_host(compute::buffer& frame)
    {
        // Large enough to have pages of its own, which can be pinned.
        compute::buffer copy =
            d_host->allocate(std::max<std::size_t>(frame.bytes(), 4 << 20), "the benchmark");
        d_pins.push_back(
            compute::pin_host_memory(d_on.worker.device().gpu, copy.data(), frame.bytes()));
        d_on.worker.copy(copy.data(), frame.data(), frame.bytes());
        d_on.worker.wait();
        frame = std::move(copy);
    }

    std::unique_ptr<compute::queue> d_host;
    sparse::devices d_on;
    sparse::settings d_job;
    double d_gain;
    std::vector<tone_set> d_truths;
    std::vector<compute::buffer> d_frames;
    std::vector<std::shared_ptr<void>> d_pins;
    std::size_t d_turn = 0;
};

sparse::settings headline_job(const compute::device& where)
{
    return { stream_format("cf32"), 1 << (where.is_gpu() ? 27 : 22), 1000 };
}

double bare_fft_seconds(frame_set& frames, std::size_t size)
{
    using value = sparse::complex<float>;
    compute::queue& on = frames.on().worker;
    const auto fft = compute::make_row_fft<float>(on, size, 1);
    const compute::buffer spectrum = on.allocate(size * sizeof(value), "the benchmark");
    return median_seconds(
        on, 9, [&] { fft->run(static_cast<const value*>(frames.next()), spectrum.data<value>()); });
}

//! Frames a second from a host ring. It holds half a frame three times, so the tones' bins are
//! even.
double flowgraph_rate(const sparse::settings& job, const char* way, const compute::device& where)
{
    const std::int64_t period = job.size / 2;
    const auto host = compute::make_queue({});
    const tone_set tones = random_tones(period, job.k, 0);
    const compute::buffer frame = tone_synthesiser(*host, period).make(tones);
    const std::vector<std::byte> pattern(frame.data(), frame.data() + frame.bytes());
    int wrong = 0;
    const auto sink = gnuradio::make_block_sptr<timing_sink>(
        job.k * sizeof(int), [&](std::uint64_t, std::size_t count, const void* items) {
            std::for_each_n(static_cast<const int*>(items), count * job.k, [&](int bin) {
                wrong += bin % 2 != 0 || tones.count(bin / 2) == 0 ? 1 : 0;
            });
        });
    const auto source = gnuradio::make_block_sptr<lapping_source>(
        job.input.item_size(), pattern, (where.is_gpu() ? 96 : 18) * job.size);
    source->set_min_output_buffer(0, 3 * period);
    run_chain({ source,
                sparse_fft::make(job.size, job.k, way, 0.01, "cf32", "auto", 0, {}, where.id()),
                sink });
    if (wrong > 0) {
        fail("the benchmark's output is wrong: {} of its bins have no tone", wrong);
    }
    return sink->median_rate();
}

//! The methods of one job, each made once.
struct contenders {
    sparse::analyser sparse;
    sparse::analyser dense;
    sparse::analyser automatic;
};

std::map<std::string, double> compare(frame_set& frames, contenders& ways)
{
    std::map<std::string, double> point;
    for (const auto& [name, way] : { std::pair("sparse", &ways.sparse),
                                     std::pair("dense", &ways.dense),
                                     std::pair("auto", &ways.automatic) }) {
        const frame_set::quality found = frames.judge(*way);
        point[fmt::format("{}_seconds", name)] = frames.seconds(*way);
        point[fmt::format("{}_missed", name)] = found.missed;
        point[fmt::format("{}_error", name)] = found.mean_error;
        point["auto_kept_sparse"] = found.sparse_frames; // auto comes last
    }
    return point;
}

void sweep_job(compute::queue& on,
               tone_synthesiser& maker,
               const sparse::settings& job,
               bool on_host,
               result& sweep)
{
    frame_set clean(on, maker, job, on_host);
    contenders ways{ clean.analyser(method::sparse),
                     clean.analyser(method::dense),
                     clean.analyser(method::automatic) };
    if (!job.between_bins) {
        clean.require_exact(ways.sparse);
        clean.require_exact(ways.dense);
    }
    const auto add = [&](frame_set& frames, double snr_db) {
        auto& point = sweep.points.emplace_back(compare(frames, ways));
        point.insert({ { "size", job.size },
                       { "k", job.k },
                       { "snr_db", snr_db },
                       { "on_host", on_host },
                       { "tone_finder", job.between_bins } });
        // Noise 30 dB down passes the sparse FFT's check, though not the tone finder's.
        if (snr_db >= 30 &&
            point["auto_seconds"] / point["dense_seconds"] > sweep.baseline / sweep.rate) {
            sweep.rate = 1 / point["auto_seconds"];
            sweep.baseline = 1 / point["dense_seconds"];
        }
    };
    add(clean, INFINITY);
    for (const double snr_db : { 30, 10, 0, -10, -20, -30, -40 }) {
        if (!on_host) {
            frame_set noisy(on, maker, job, false, snr_db);
            add(noisy, snr_db);
        }
    }
}

} // namespace

result sparse_resident(const compute::device& where)
{
    const auto on = compute::make_queue(where);
    const sparse::settings job = headline_job(where);
    tone_synthesiser maker(*on, job.size);
    frame_set frames(*on, maker, job, false);

    const std::size_t free_before = on->free_memory();
    sparse::analyser timed = frames.analyser(method::sparse);
    result measured{ 1 / frames.seconds(timed),
                     "frames",
                     0,
                     where.is_gpu() ? "cuFFT alone" : "FFTW alone",
                     { { "size", job.size }, { "mean_error", frames.require_exact(timed) } } };
    if (where.is_gpu()) {
        measured.details["working_bytes"] = static_cast<double>(free_before - on->free_memory());
        sparse::settings most = job;
        most.k = 50000;
        most.method = method::sparse;
        for (const char* name : { "working_bytes_for_50000", "tone_finder_bytes_for_50000" }) {
            const std::size_t free_now = on->free_memory();
            const sparse::analyser largest(most, frames.on());
            measured.details[name] = static_cast<double>(free_now - on->free_memory());
            most.between_bins = true;
        }
    }
    measured.details["rate_with_scan"] = 1 / frames.seconds_with_scan(timed);
    measured.baseline = 1 / bare_fft_seconds(frames, job.size);
    sparse::analyser dense = frames.analyser(method::dense);
    measured.details["dense_rate"] = 1 / frames.seconds(dense);
    return measured;
}

result sparse_from_host(const compute::device& where)
{
    const auto on = compute::make_queue(where);
    const sparse::settings job = headline_job(where);
    tone_synthesiser maker(*on, job.size);
    frame_set frames(*on, maker, job, true);
    sparse::analyser timed = frames.analyser(method::sparse);
    sparse::analyser dense = frames.analyser(method::dense);
    frames.require_exact(dense);
    return { 1 / frames.seconds(timed),
             "frames",
             1 / frames.seconds(dense),
             where.is_gpu() ? "the upload, cuFFT and the k strongest" : "FFTW and the k strongest",
             { { "size", job.size }, { "mean_error", frames.require_exact(timed) } } };
}

result sparse_flowgraph(const compute::device& where)
{
    const sparse::settings job = headline_job(where);
    return { flowgraph_rate(job, "sparse", where),
             "frames",
             flowgraph_rate(job, "dense", where),
             "the same block with the dense method",
             { { "size", job.size }, { "auto_rate", flowgraph_rate(job, "auto", where) } } };
}

result sparse_sweep(const compute::device& where)
{
    const auto on = compute::make_queue(where);
    result sweep{ 1, "frames", 0, "the dense method, where auto does worst against it", {} };
    for (int bits = 16; bits <= (where.is_gpu() ? 27 : 18); ++bits) {
        sparse::settings job{ stream_format("cf32"), 1 << bits };
        tone_synthesiser maker(*on, job.size);
        for (const int k : { 16, 1000, 10000 }) {
            job.k = k;
            if (job.is_sparse_enough()) {
                sweep_job(*on, maker, job, false, sweep);
            }
        }
        job.k = 1000;
        if (where.is_gpu()) {
            sweep_job(*on, maker, job, true, sweep);
        }
        job.k = 50;
        job.between_bins = true;
        sweep_job(*on, maker, job, false, sweep);
    }
    return sweep;
}

} // namespace gr::gpudsp::bench
