// SPDX-License-Identifier: GPL-3.0-or-later
// The FFT, deramp and upsample, each as an engine and as a block.
#include "bench/bare_fft.h"
#include "bench/cases.h"
#include "bench/resident_flowgraph.h"
#include "core/samples/require.h"
#include "engines/sar/deramp/ramps.h"
#include "engines/sar/fft/fft_plan.h"
#include "engines/sar/lines/pass_chain.h"
#include "engines/sar/upsample/upsample_plan.h"

#include <gnuradio/gpudsp/deramp.h>
#include <gnuradio/gpudsp/fft.h>
#include <gnuradio/gpudsp/upsample.h>

namespace gr::gpudsp::bench {
namespace {

constexpr std::int64_t side = 8192;

//! A job on side x side random pixels, as tiles.
class tile_job
{
public:
    using definition = std::function<wide_image(const wide_image&)>;

    //! The pixels are cut down to whole tiles.
    tile_job(const compute::device& where, int gain, sar::shape tile = { 1, 1 })
        : d_queue(compute::make_queue(where)),
          d_pixels(noisy_ramps(side * side / tile.pixels() * tile.pixels(), 1)),
          d_input(d_queue->upload(d_pixels, "the benchmark")),
          d_output(d_queue->allocate(gain * d_input.bytes(), "the benchmark")),
          d_gain(gain)
    {
    }

    compute::queue& queue() const { return *d_queue; }
    const sar::pixel* input() const { return d_input.data<sar::pixel>(); }
    sar::pixel* output() const { return d_output.data<sar::pixel>(); }
    std::size_t pixels() const { return d_pixels.size(); }
    double worst_error() const { return d_worst_error; }

    //! Sets what outputs are checked against: the first and the last `checked` input pixels' own.
    void expect(std::size_t checked, const definition& define, double tolerance = 1e-5)
    {
        d_last_input.assign(d_pixels.end() - static_cast<std::ptrdiff_t>(checked), d_pixels.end());
        d_last = define({ d_last_input.begin(), d_last_input.end() });
        d_first = checked == d_pixels.size()
                      ? wide_image()
                      : define({ d_pixels.data(), d_pixels.data() + checked });
        d_tolerance = tolerance;
    }

    //! Input pixels a second.
    double unchecked_rate(const std::function<void()>& action) const
    {
        const int passes = d_queue->device().is_gpu() ? 8 : 1;
        return static_cast<double>(passes * pixels()) / median_seconds(*d_queue, passes + 3, [&] {
                   for (int pass = 0; pass < passes; ++pass) {
                       action();
                   }
               });
    }

    double rate(const std::function<void()>& action)
    {
        d_queue->zero(d_output.data(), d_output.bytes());
        const double measured = unchecked_rate(action);
        const auto* made = d_output.data<std::complex<float>>();
        if (!d_first.empty()) {
            check(d_queue->download(made, d_first.size()), d_first);
        }
        check(d_queue->download(made + d_gain * pixels() - d_last.size(), d_last.size()), d_last);
        return measured;
    }

    double copy_rate() const
    {
        return unchecked_rate([&] { d_queue->copy(output(), input(), d_input.bytes()); });
    }

    double flowgraph_rate(const std::shared_ptr<gpudsp::block>& timed, int gpu_images = 512)
    {
        const std::uint64_t images = d_queue->device().is_gpu() ? gpu_images : 8;
        const flowgraph_run run =
            run_resident(timed, d_pixels, d_last_input, images * side * side, d_gain);
        check(run.last_output, d_last);
        return run.rate;
    }

private:
    void check(const narrow_image& got, const wide_image& expected)
    {
        const double error = relative_error({ got.begin(), got.end() }, expected);
        if (!(error <= d_tolerance)) {
            fail("the benchmark's output is wrong: it differs from the definition by {:.2g}",
                 error);
        }
        d_worst_error = std::max(d_worst_error, error);
    }

    std::unique_ptr<compute::queue> d_queue;
    narrow_image d_pixels;
    compute::buffer d_input;
    compute::buffer d_output;
    int d_gain;
    narrow_image d_last_input;
    wide_image d_first;
    wide_image d_last;
    double d_tolerance = 0;
    double d_worst_error = 0;
};

double deramp_rate(tile_job& job, std::int64_t size)
{
    const sar::shape tile{ size, size };
    const std::size_t tiles = job.pixels() / tile.pixels();
    // A slope's rounding, of 1e-7 or less, is multiplied by the rows and columns.
    job.expect(
        std::min<std::size_t>(tiles, 4) * tile.pixels(),
        [=](const wide_image& pixels) { return direct_deramp(pixels, tile); },
        1e-5 + 1e-7 * static_cast<double>(size));
    const auto engine = sar::make_deramper(job.queue(), { tile });
    const compute::buffer ramps = job.queue().allocate(tiles * sizeof(sar::ramp), "the benchmark");
    return job.rate(
        [&] { engine->run(job.input(), job.output(), ramps.data<sar::ramp>(), tiles); });
}

deramp::sptr deramp_block(std::int64_t size, bool tags, const compute::device& where)
{
    return deramp::make(size, size, "linear", "both", std::nullopt, tags, where.id());
}

//! Upsampling as a forward FFT, a padding and an inverse FFT.
double separate_steps_rate(tile_job& job, const sar::line_pass& pass)
{
    if constexpr (compute::built_with_cuda) {
        if (job.queue().device().is_gpu()) {
            const auto steps = sar::make_cufft_lines(job.queue(), pass);
            const auto rows = static_cast<int>(side * side / pass.length);
            return job.rate([&] { steps->run(job.input(), job.output(), rows); });
        }
    }
    return 1 / (1 / bare_fft_rate(job.queue(), pass.length) +
                pass.factor / bare_fft_rate(job.queue(), pass.output_length()));
}

result against_copy(const tile_job& job, double rate, int gain = 1)
{
    return { rate,
             "input pixels",
             job.copy_rate() * 2 / (1 + gain),
             "a copy of as many bytes",
             { { "error", job.worst_error() } } };
}

//! A tile of one row is transformed along that, and any other along both axes.
result time_fft(sar::shape tile, const compute::device& where)
{
    tile_job job(where, 1, tile);
    job.expect(tile.pixels(), [&](const wide_image& pixels) {
        return direct_dft(direct_dft(pixels, tile, false), tile, true);
    });
    sar::pass_chain engine(job.queue(),
                           sar::fft_passes({ tile, { tile.rows > 1, true } }),
                           tile.pixels() * sizeof(sar::pixel));
    return against_copy(job, job.rate([&] {
        engine.run(job.input(), job.output(), job.pixels() / tile.pixels());
    }));
}

result time_upsample(sar::shape tile, int factor, const compute::device& where)
{
    const int down = tile.rows > 1 ? factor : 1;
    tile_job job(where, down * factor, tile);
    job.expect(tile.pixels(), [&](const wide_image& pixels) {
        return direct_upsample(direct_upsample(pixels, tile, false, factor),
                               { tile.rows, tile.cols * factor },
                               true,
                               down);
    });
    sar::pass_chain engine(job.queue(),
                           sar::upsample_passes({ tile, { down, factor } }),
                           tile.pixels() * sizeof(sar::pixel));
    return against_copy(
        job,
        job.rate([&] { engine.run(job.input(), job.output(), job.pixels() / tile.pixels()); }),
        down * factor);
}

} // namespace

case_list tile_neighbours()
{
    case_list cases;
    for (const int size : { 16, 48, 100, 256, 512, 2048 }) {
        cases.emplace_back(fmt::format("deramp-tiles/{0}x{0}", size),
                           [size](const compute::device& where) {
                               tile_job job(where, 1, { size, size });
                               return against_copy(job, deramp_rate(job, size));
                           });
    }
    const sar::shape tiles[] = { { 1, 64 },    { 1, 1000 }, { 1, 1024 },  { 1, 5001 }, { 1, 16384 },
                                 { 1, 32768 }, { 64, 64 },  { 100, 100 }, { 512, 512 } };
    for (const sar::shape tile : tiles) {
        cases.emplace_back(fmt::format("fft/{}x{}", tile.rows, tile.cols),
                           [tile](const compute::device& where) { return time_fft(tile, where); });
        cases.emplace_back(
            fmt::format("upsample/{}x{}", tile.rows, tile.cols),
            [tile](const compute::device& where) { return time_upsample(tile, 2, where); });
    }
    for (const int factor : { 3, 4, 8 }) {
        cases.emplace_back(fmt::format("upsample/factor={}", factor),
                           [factor](const compute::device& where) {
                               return time_upsample({ 1, 4096 }, factor, where);
                           });
    }
    return cases;
}

result deramp_tiles(const compute::device& where)
{
    tile_job job(where, 1);
    result measured{ INFINITY, "pixels", job.copy_rate(), "a copy", {} };
    for (const int size : { 32, 128, 64 }) {
        const double rate = deramp_rate(job, size);
        measured.details[fmt::format("rate_{}", size)] = rate;
        measured.rate = std::min(measured.rate, rate);
    }
    measured.details["flowgraph_rate_64"] = job.flowgraph_rate(deramp_block(64, false, where));
    measured.details["tagged_flowgraph_rate_64"] =
        job.flowgraph_rate(deramp_block(64, true, where), 32);
    measured.details["error"] = job.worst_error();
    return measured;
}

result deramp_image(const compute::device& where)
{
    tile_job job(where, 1);
    return { deramp_rate(job, side),
             "pixels",
             job.copy_rate(),
             "a copy",
             { { "flowgraph_rate", job.flowgraph_rate(deramp_block(side, true, where), 128) },
               { "error", job.worst_error() } } };
}

result upsample_rows(const compute::device& where)
{
    constexpr sar::shape row{ 1, 4096 };
    tile_job job(where, 2);
    job.expect(2 * row.cols,
               [&](const wide_image& pixels) { return direct_upsample(pixels, row, false, 2); });
    const std::vector<sar::line_pass> passes = sar::upsample_passes({ row, { 1, 2 } });
    sar::pass_chain engine(job.queue(), passes, row.cols * sizeof(sar::pixel));
    const auto block = upsample::make(1, row.cols, 1, 2, "cf32", {}, {}, "split", where.id());
    return { job.rate([&] { engine.run(job.input(), job.output(), side * side / row.cols); }),
             "input pixels",
             separate_steps_rate(job, passes[0]),
             where.is_gpu() ? "cuFFT, a padding kernel and cuFFT" : "FFTW's two transforms alone",
             { { "flowgraph_rate", job.flowgraph_rate(block, 256) },
               { "error", job.worst_error() } } };
}

result fft_flowgraph(const compute::device& where)
{
    constexpr sar::shape row{ 1, side };
    tile_job job(where, 1);
    job.expect(2 * side, [&](const wide_image& pixels) { return direct_dft(pixels, row, false); });
    sar::pass_chain engine(job.queue(), sar::fft_passes({ row }), side * sizeof(sar::pixel));
    const auto block =
        fft::make(1, side, "range", true, "cf32", {}, {}, false, "none", false, where.id());
    return { job.flowgraph_rate(block),
             "points",
             bare_fft_rate(job.queue(), side),
             where.is_gpu() ? "cuFFT alone" : "FFTW alone",
             { { "engine_rate", job.rate([&] { engine.run(job.input(), job.output(), side); }) },
               { "error", job.worst_error() } } };
}

} // namespace gr::gpudsp::bench
