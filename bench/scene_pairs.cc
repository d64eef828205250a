// SPDX-License-Identifier: GPL-3.0-or-later
// The offset tracker and the interferogram, on scenes in the device's memory.
#include "bench/bare_fft.h"
#include "bench/cases.h"
#include "bench/image_reference.h"
#include "core/compute/arithmetic.h"
#include "core/samples/require.h"
#include "engines/sar/interferogram/multilooker.h"
#include "engines/sar/offset_tracker/tracker.h"

namespace gr::gpudsp::bench {
namespace {

sar::shape scene_for(const compute::device& where)
{
    return { where.is_gpu() ? 8192 : 1024, 4096 };
}

//! Seconds for the scene, with strip(first band, its first pixel, bands) called as the block would.
template <typename Strip>
double seconds_in_strips(compute::queue& on, const sar::strip_plan& plan, const Strip& strip)
{
    return median_seconds(on, 5, [&] {
        for (std::int64_t band = 0; band < plan.results().rows; band += plan.strip_bands) {
            strip(band,
                  band * plan.step.rows * plan.scene.cols,
                  std::min(plan.strip_bands, plan.results().rows - band));
        }
    });
}

result time_tracker(int window, int search, const compute::device& where)
{
    const per_axis<double> shift{ 0.6685 * search, -0.3905 * search };
    const sar::tracker_settings settings{
        scene_for(where), { window, window }, { search, search }, { window, window }
    };
    const sar::strip_plan plan = sar::plan_strips(settings, where);
    const auto on = compute::make_queue(where);
    const compute::buffer reference = on->upload(speckle(plan.scene, {}), "the benchmark");
    const compute::buffer secondary = on->upload(speckle(plan.scene, shift), "the benchmark");
    const std::size_t windows = plan.results().pixels();
    const compute::buffer found = on->upload(std::vector<sar::offset>(windows), "the benchmark");

    sar::tracker engine(*on, settings);
    const double seconds = seconds_in_strips(*on, plan, [&](auto band, auto first, auto bands) {
        engine.run(reference.data<sar::pixel>() + first,
                   secondary.data<sar::pixel>() + first,
                   band,
                   bands,
                   found.data<sar::offset>() + band * plan.results().cols);
    });

    double squares = 0;
    for (const sar::offset& one : on->download(found.data<sar::offset>(), windows)) {
        squares += std::pow(one.azimuth - shift.azimuth, 2) + std::pow(one.range - shift.range, 2);
    }
    const double error = std::sqrt(squares / 2 / static_cast<double>(windows));
    if (!(error < 1.0 / std::min(window, 64))) {
        fail("the benchmark's output is wrong: its offsets are out by {:.2g} pixels rms", error);
    }
    // Each correlation goes forward and back along both axes.
    const auto correlation_seconds = [&](int size) {
        return 4.0 * size * size / bare_fft_rate(*on, size);
    };
    return { static_cast<double>(windows) / seconds,
             "windows",
             1 / (correlation_seconds(compute::power_of_two_from(settings.area().rows)) +
                  correlation_seconds(2 * settings.chip().rows)),
             where.is_gpu() ? "cuFFT's transforms for the two correlations alone"
                            : "FFTW's transforms for the two correlations alone",
             { { "rms_error_pixels", error } } };
}

} // namespace

result offsets(const compute::device& where) { return time_tracker(64, 20, where); }

case_list offsets_neighbours()
{
    case_list cases;
    for (const auto& sizes :
         { std::pair(32, 8), { 48, 16 }, { 64, 8 }, { 64, 40 }, { 100, 20 }, { 128, 32 } }) {
        cases.emplace_back(fmt::format("offsets/window={},search={}", sizes.first, sizes.second),
                           [sizes](const compute::device& where) {
                               return time_tracker(sizes.first, sizes.second, where);
                           });
    }
    return cases;
}

result interferogram_engine(const compute::device& where)
{
    const std::complex<float> gain = std::polar(2.0F, 0.5F);
    const sar::multilook_settings settings{ scene_for(where), { 4, 4 } };
    const sar::strip_plan plan = sar::plan_strips(settings, where);
    const auto on = compute::make_queue(where);
    narrow_image pixels = speckle(plan.scene, {});
    const compute::buffer secondary = on->upload(pixels, "the benchmark");
    for (std::complex<float>& pixel : pixels) {
        pixel *= gain;
    }
    const compute::buffer reference = on->upload(pixels, "the benchmark");
    const std::size_t cells = plan.results().pixels();
    const compute::buffer products = on->upload(narrow_image(cells), "the benchmark");
    const compute::buffer coherences = on->upload(std::vector<float>(cells), "the benchmark");

    sar::multilooker engine(*on, settings);
    const double seconds = seconds_in_strips(*on, plan, [&](auto band, auto first, auto bands) {
        engine.run(reference.data<sar::pixel>() + first,
                   secondary.data<sar::pixel>() + first,
                   bands,
                   products.data<sar::pixel>() + band * plan.results().cols,
                   coherences.data<float>() + band * plan.results().cols);
    });

    const narrow_image phases = on->download(products.data<std::complex<float>>(), cells);
    const std::vector<float> coherence = on->download(coherences.data<float>(), cells);
    for (std::size_t i = 0; i < cells; ++i) {
        if (!(std::abs(std::arg(phases[i] / gain)) < 1e-4 && coherence[i] > 0.9999)) {
            fail("the benchmark's output is wrong: cell {} has phase {} and coherence {}",
                 i,
                 std::arg(phases[i]),
                 coherence[i]);
        }
    }
    // Each image's rows go forward, and back at twice the length.
    return { static_cast<double>(plan.scene.pixels()) / seconds,
             "pixel pairs",
             bare_fft_rate(*on, plan.scene.cols) / 6,
             where.is_gpu() ? "cuFFT's transforms alone" : "FFTW's transforms alone",
             {} };
}

} // namespace gr::gpudsp::bench
