// SPDX-License-Identifier: GPL-3.0-or-later
// The resampler's interpolation, on a scene in the device's memory.
#include "bench/cases.h"
#include "bench/image_reference.h"
#include "core/samples/require.h"
#include "engines/sar/resampler/interpolator.h"

namespace gr::gpudsp::bench {
namespace {

constexpr int field_side = 65;

//! It changes by a few pixels across the scene, and is `shift` at the scene's last pixel.
offset_field smooth_field(per_axis<double> shift)
{
    offset_field field{ field_side, field_side, {} };
    for (int row = field_side - 1; row >= 0; --row) {
        for (int col = field_side - 1; col >= 0; --col) {
            // The last cell is a plain shift, which the output is checked by.
            const double away = std::max(row + col - 2, 0) / 32.0;
            field.values.insert(field.values.end(),
                                { shift.azimuth + away * away / 4, shift.range + std::sin(away) });
        }
    }
    return field;
}

} // namespace

result resample(const compute::device& where)
{
    const sar::shape scene{ where.is_gpu() ? 8192 : 1024, 4096 };
    const per_axis<double> shift{ -4.37, -5.61 };
    const auto on = compute::make_queue(where);
    const compute::buffer input = on->upload(speckle(scene, shift), "the benchmark");
    const compute::buffer output = on->allocate(input.bytes(), "the benchmark");
    const auto rows = static_cast<int>(scene.rows);
    const sar::held_image image{
        input.data<sar::pixel>(), rows, static_cast<int>(scene.cols), rows
    };
    const auto rate_of = [&](const std::function<void()>& action) {
        return static_cast<double>(scene.pixels()) / median_seconds(*on, 5, action);
    };
    const double copy_rate = rate_of([&] { on->copy(output.data(), input.data(), input.bytes()); });

    sar::interpolator engine(*on, smooth_field(shift), scene, scene);
    // The strips of the block. A carrier of 0 costs what any other does.
    const std::int64_t strip_rows = where.is_gpu() ? 2048 : 128;
    const double rate = rate_of([&] {
        for (std::int64_t row = 0; row < scene.rows; row += strip_rows) {
            const sar::row_span strip{ row, row + strip_rows };
            const std::vector<sar::row_carrier> carriers(engine.needs(strip).count());
            engine.run(image, carriers, strip, output.data<sar::pixel>() + row * scene.cols);
        }
    });

    const narrow_image got = on->download(output.data<std::complex<float>>(), scene.pixels());
    const narrow_image expected = speckle(scene, {});
    double errors = 0;
    double powers = 0;
    for (std::int64_t row = scene.rows - scene.rows / field_side; row < scene.rows; ++row) {
        for (std::int64_t at = (row + 1) * scene.cols - scene.cols / field_side;
             at < (row + 1) * scene.cols;
             ++at) {
            errors += std::norm(got[at] - expected[at]);
            powers += std::norm(expected[at]);
        }
    }
    const double error = std::sqrt(errors / powers);
    if (!(error < 0.07)) {
        fail("the benchmark's output is wrong: it is out by {:.2g} of the signal, rms", error);
    }
    return { rate, "pixels", copy_rate, "a copy", { { "rms_error", error } } };
}

} // namespace gr::gpudsp::bench
