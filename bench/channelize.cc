// SPDX-License-Identifier: GPL-3.0-or-later
// Times an HF receiver: real int16 through 262145 taps, with an FFT of 2^20 and decimation by 512.
#include "bench/bare_fft.h"
#include "bench/cases.h"
#include "bench/channel_reference.h"
#include "bench/endpoints.h"
#include "bench/stored_noise.h"
#include "core/compute/cpu_fft.h"
#include "core/compute/parallel.h"
#include "core/compute/random_bits.h"
#include "core/compute/thread_scratch.h"
#include "core/samples/decode.h"
#include "core/samples/require.h"
#include "engines/radio/channelizer/rounds.h"

#ifdef GPUDSP_HAVE_CUDA
#include "core/compute/cuda_fft.h"
#endif

#include <gnuradio/gpudsp/channelizer.h>
#include <gnuradio/top_block.h>

#include <algorithm>

namespace gr::gpudsp::bench {
namespace {

constexpr double sample_rate = 61.44e6;

//! By default the main job.
struct receiver_job {
    int channels = 256;
    const char* sample_type = "rs16";
    std::int64_t decimation = 512;
    std::int64_t taps = (1 << 18) + 1;
    std::int64_t fft_size = 1 << 20;
};

struct checked_output {
    std::size_t channel;
    std::int64_t output;
    std::complex<float> value;
};

class receiver
{
public:
    explicit receiver(const receiver_job& asked)
        : decimation(asked.decimation),
          noise(stream_format(asked.sample_type)),
          d_taps(kaiser_taps(asked.taps, 1 / static_cast<double>(decimation), 11))
    {
        channel first;
        first.rate = sample_rate / static_cast<double>(decimation);
        // No channel falls on a bin, and no two have the same fraction of one.
        first.frequency = 70001.3;
        first.taps = filter_taps(d_taps);
        wanted = { stream_format(asked.sample_type),
                   uniform_grid(first, 30.4567891e6 / asked.channels, asked.channels),
                   {},
                   false,
                   0,
                   asked.fft_size,
                   0 };
    }

    //! Against the definition, for a stream that repeats the first `period` samples of the noise.
    double error_db(const std::vector<checked_output>& outputs, std::int64_t period) const
    {
        if (period > noise.items()) {
            fail("the benchmark's ring is longer than its noise");
        }
        double error = 0;
        double size = 0;
        for (const checked_output& one : outputs) {
            const std::complex<double> expected = reference_output(
                d_taps,
                [&](std::int64_t index) {
                    return noise.sample(index % period) /
                           samples::full_scale(wanted.format.encoding);
                },
                static_cast<long double>(wanted.channels[one.channel].frequency) / sample_rate,
                decimation,
                one.output);
            error += std::norm(std::complex<double>(one.value) - expected);
            size += std::norm(expected);
        }
        const double decibels = 10 * std::log10(error / size);
        if (!(decibels < -90)) {
            fail("the benchmark's output is wrong: {} samples differ from the definition by {:.1f} "
                 "dB",
                 outputs.size(),
                 decibels);
        }
        return decibels;
    }

    channelize::settings wanted;
    std::int64_t decimation;
    stored_noise noise;

private:
    std::vector<double> d_taps;
};

//! The library's real forward transforms alone, in frames a second.
double forward_transform_rate(std::size_t fft_size, const compute::device& where)
{
    constexpr std::size_t frames = 32;
    const auto on = compute::make_queue(where);
    const compute::buffer input =
        on->upload(stored_noise(stream_format("rf32")).bytes(), "the benchmark");
    const std::size_t bins = fft_size / 2 + 1;
#ifdef GPUDSP_HAVE_CUDA
    if (where.is_gpu()) {
        constexpr int passes = 8;
        const compute::buffer output =
            on->allocate(frames * bins * sizeof(float2), "the benchmark");
        const compute::cuda_real_fft fft(*on, fft_size, frames);
        return passes * frames / median_seconds(*on, 9, [&] {
                   for (int pass = 0; pass < passes; ++pass) {
                       fft.run(input.data<float>(), output.data<float2>());
                   }
               });
    }
#endif
    const compute::cpu_forward_fft fft(fft_size, false);
    const std::size_t tasks = std::size_t{ 8 } * compute::thread_count();
    return static_cast<double>(tasks) / median_seconds(5, [&] {
               compute::parallel_for(tasks, [&](std::size_t task) {
                   fft.run(input.data<float>() + task % frames * fft_size,
                           compute::thread_scratch<std::complex<float>, receiver>(bins));
               });
           });
}

result with_baseline(const compute::device& where, double rate, double error)
{
    const receiver_job asked;
    // The overlap is transformed but not counted, on both sides.
    return { rate,
             "samples",
             forward_transform_rate(asked.fft_size, where) *
                 static_cast<double>(asked.fft_size - (asked.taps - 1)),
             where.is_gpu() ? "cuFFT's forward transforms alone"
                            : "FFTW's forward transforms alone",
             { { "error_db", error } } };
}

//! The rate, and the error in dB.
std::pair<double, double> time_engine(const receiver& setup, const compute::device& where)
{
    const std::int64_t decimation = setup.decimation;
    const std::int64_t noise_samples = setup.noise.items();
    const std::size_t sample_size = setup.wanted.format.item_size();
    const std::vector<channel>& channels = setup.wanted.channels;
    const auto sizes = std::make_shared<const channelize::plan>(setup.wanted, sample_rate);
    channelize::rounds engine(sizes, where);
    for (std::size_t index = 0; index < channels.size(); ++index) {
        engine.tune(
            index,
            0,
            { channels[index].frequency, sizes->filter_for(index, channels[index]), false });
    }

    // As in the block, the next input is copied into the engine while a round runs.
    const auto intake = compute::make_queue(where);
    const compute::buffer noise = intake->upload(setup.noise.bytes(), "the benchmark");
    const auto take_input = [&](std::int64_t left) {
        while (left > 0) {
            const std::int64_t place = engine.input().end() % noise_samples;
            const std::int64_t count = std::min(
                { left, noise_samples - place, static_cast<std::int64_t>(engine.input().room()) });
            intake->copy(engine.input().append(count),
                         noise.data() + place * sample_size,
                         count * sample_size);
            left -= count;
        }
        intake->wait_eagerly();
    };
    take_input(engine.samples_in_round() + 1);
    const int rounds = where.is_gpu() ? 64 : 4;
    const double seconds = median_seconds(where.is_gpu() ? 15 : 5, [&] {
        for (int round = 0; round < rounds; ++round) {
            engine.compute();
            take_input(engine.samples_in_round());
            engine.wait();
        }
    });

    std::vector<checked_output> outputs;
    for (std::size_t index = 0; index < channels.size(); index += 1 + channels.size() / 128 * 2) {
        const auto back = static_cast<std::int64_t>(compute::random_bits(2, index) %
                                                    (engine.samples_in_round() / decimation));
        const std::int64_t output = engine.samples_done() / decimation - 1 - back;
        outputs.push_back(
            { index,
              output,
              intake->download(
                  static_cast<const std::complex<float>*>(engine.result(index, output)), 1)[0] });
    }
    return { static_cast<double>(rounds * engine.samples_in_round()) / seconds,
             setup.error_db(outputs, noise_samples) };
}

//! With many channels or little decimation the inverse transforms count, so they are in the
//! baseline.
result time_neighbour(const receiver_job& asked, const compute::device& where)
{
    const receiver setup(asked);
    const auto [rate, error] = time_engine(setup, where);
    const channelize::plan sizes(setup.wanted, sample_rate);
    const auto on = compute::make_queue(where);
    const auto seconds = [&](std::int64_t points) {
        return static_cast<double>(points) / bare_fft_rate(*on, points);
    };
    const double frame_seconds = seconds(sizes.fft_size / (sizes.format.is_complex ? 1 : 2)) +
                                 asked.channels * seconds(sizes.channels[0].inverse_size);
    return { rate,
             "samples",
             static_cast<double>(sizes.hop) / frame_seconds,
             where.is_gpu() ? "cuFFT's transforms alone" : "FFTW's transforms alone",
             { { "error_db", error }, { "fft_size", sizes.fft_size } } };
}

} // namespace

result channelize_engine(const compute::device& where)
{
    const auto [rate, error] = time_engine(receiver({}), where);
    return with_baseline(where, rate, error);
}

case_list channelize_neighbours()
{
    case_list cases;
    const auto add = [&](const std::string& name, const receiver_job& asked) {
        cases.emplace_back("channelize/" + name, [asked](const compute::device& where) {
            return time_neighbour(asked, where);
        });
    };
    for (const int channels : { 1, 16, 1024, 4096 }) {
        add(fmt::format("channels={}", channels), { channels });
    }
    for (const char* type : { "rf32", "cu8", "cs16", "cf32" }) {
        add(fmt::format("input={}", type), { 256, type });
    }
    for (const int size : { 1 << 19, 3 << 19, 1 << 21, 1 << 22, 1 << 23 }) {
        receiver_job asked;
        asked.fft_size = size;
        add(fmt::format("fft-size={}", size), asked);
    }
    // Short filters, with as many channels as fill half of the band.
    for (const int factor : { 4, 32, 250, 256, 1280, 4096 }) {
        add(fmt::format("decimate={}", factor), { factor / 2, "cs16", factor, 32 * factor + 1, 0 });
    }
    return cases;
}

result channelize_flowgraph(const compute::device& where)
{
    const receiver setup({ 64 });
    const std::int64_t decimation = setup.decimation;
    const std::size_t count = setup.wanted.channels.size();
    const std::int64_t length = where.is_gpu()
                                    ? std::int64_t{ 1 } << 35
                                    : (std::int64_t{ 1 } << 27) * compute::thread_count();
    const auto source = gnuradio::make_block_sptr<lapping_source>(
        sizeof(std::int16_t), setup.noise.bytes(), length);
    const auto block = channelizer::make(setup.wanted.format,
                                         setup.wanted.channels,
                                         sample_rate,
                                         0.0,
                                         false,
                                         0,
                                         setup.wanted.fft_size,
                                         0,
                                         where.id());
    const gr::top_block_sptr flowgraph = gr::make_top_block("bench");
    flowgraph->connect(source, 0, block, 0);

    std::vector<checked_output> outputs;
    std::vector<std::shared_ptr<timing_sink>> sinks;
    outputs.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        checked_output& kept = outputs.emplace_back();
        kept = { index,
                 static_cast<std::int64_t>(compute::random_bits(2, index) % (length / decimation)),
                 {} };
        sinks.push_back(gnuradio::make_block_sptr<timing_sink>(
            sizeof(gr_complex),
            [&kept](std::uint64_t first, std::size_t items, const void* values) {
                if (const std::uint64_t place = kept.output - first; place < items) {
                    kept.value = static_cast<const gr_complex*>(values)[place];
                }
            }));
        flowgraph->connect(block, static_cast<int>(index), sinks.back(), 0);
    }
    flowgraph->run();
    if (!block->error().empty()) {
        fail("{}", block->error());
    }
    for (const auto& sink : sinks) {
        if (static_cast<std::int64_t>(sink->items()) != length / decimation) {
            fail("the benchmark's output is wrong: {} of {} items came",
                 sink->items(),
                 length / decimation);
        }
    }
    return with_baseline(where,
                         sinks.back()->median_rate() * static_cast<double>(decimation),
                         setup.error_db(outputs, static_cast<std::int64_t>(source->period())));
}

} // namespace gr::gpudsp::bench
