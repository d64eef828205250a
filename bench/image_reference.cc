// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/image_reference.h"

#include "core/compute/parallel.h"
#include "engines/pulsar/simulator/noise.h"

namespace gr::gpudsp::bench {
namespace {

std::complex<double> turn(double turns) { return std::polar(1.0, 2 * compute::pi * turns); }

//! Each line along the axis becomes `length` points, of which point m is the sum over j of
//! weight(m, j) line[j].
template <typename Weight>
wide_image
mix_lines(const wide_image& tiles, sar::shape tile, bool across, std::int64_t length, Weight weight)
{
    const std::int64_t points = across ? tile.rows : tile.cols;
    const std::int64_t stride = across ? tile.cols : 1;
    wide_image mixed(tiles.size() / points * length);
    compute::parallel_ranges(mixed.size(), 256, [&](std::size_t first, std::size_t count) {
        for (auto i = static_cast<std::int64_t>(first); count > 0; ++i, --count) {
            const std::int64_t start = i / (length * stride) * points * stride + i % stride;
            const std::int64_t place = i / stride % length;
            std::complex<double> sum;
            for (std::int64_t j = 0; j < points; ++j) {
                sum += weight(place, j) * tiles[start + j * stride];
            }
            mixed[i] = sum;
        }
    });
    return mixed;
}

} // namespace

wide_image direct_dft(const wide_image& tiles, sar::shape tile, bool across)
{
    const std::int64_t length = across ? tile.rows : tile.cols;
    wide_image roots(length);
    for (std::int64_t i = 0; i < length; ++i) {
        roots[i] = turn(-static_cast<double>(i) / static_cast<double>(length));
    }
    return mix_lines(tiles, tile, across, length, [&](std::int64_t bin, std::int64_t j) {
        return roots[bin * j % length];
    });
}

wide_image direct_upsample(const wide_image& tiles, sar::shape tile, bool across, int factor)
{
    // The periodic sinc, which is even.
    const std::int64_t points = across ? tile.rows : tile.cols;
    const std::int64_t length = points * factor;
    std::vector<double> kernel(length, 1);
    for (std::int64_t i = 1; i < length; ++i) {
        const double angle = compute::pi * static_cast<double>(i) / static_cast<double>(length);
        kernel[i] = std::sin(angle * static_cast<double>(points)) / static_cast<double>(points) /
                    (points % 2 == 0 ? std::tan(angle) : std::sin(angle));
    }
    return mix_lines(tiles, tile, across, length, [&](std::int64_t m, std::int64_t j) {
        return kernel[std::abs(m - j * factor)];
    });
}

wide_image direct_deramp(const wide_image& tiles, sar::shape tile)
{
    wide_image flat = tiles;
    const auto [rows, cols] = tile;
    for (auto* pixels = flat.data(); pixels < flat.data() + flat.size(); pixels += rows * cols) {
        std::complex<double> azimuth;
        std::complex<double> range;
        for (std::int64_t i = 0; i < rows * cols; ++i) {
            azimuth += i / cols + 1 < rows ? pixels[i + cols] * std::conj(pixels[i]) : 0;
            range += i % cols + 1 < cols ? pixels[i + 1] * std::conj(pixels[i]) : 0;
        }
        const double down = std::arg(azimuth);
        const double along = std::arg(range);
        compute::parallel_for(rows, [&](std::size_t row) {
            for (std::int64_t col = 0; col < tile.cols; ++col) {
                pixels[row * tile.cols + col] *= std::polar(
                    1.0, -down * static_cast<double>(row) - along * static_cast<double>(col));
            }
        });
    }
    return flat;
}

double relative_error(const wide_image& got, const wide_image& expected)
{
    double error = got.size() == expected.size() ? 0 : INFINITY;
    double largest = 0;
    for (std::size_t i = 0; i < std::min(got.size(), expected.size()); ++i) {
        const double difference = std::norm(got[i] - expected[i]);
        error = std::isnan(difference) ? INFINITY : std::max(error, difference);
        largest = std::max(largest, std::norm(expected[i]));
    }
    return std::sqrt(error / largest);
}

narrow_image noisy_ramps(std::size_t pixels, std::uint64_t seed)
{
    narrow_image image(pixels);
    compute::parallel_ranges(pixels, 1 << 16, [&](std::size_t first, std::size_t count) {
        const std::complex<double> step = turn(0.1234);
        std::complex<double> tone = 2.0 * turn(0.1234 * static_cast<double>(first));
        for (std::size_t i = first; i < first + count; ++i, tone *= step) {
            image[i] = std::complex<float>(tone) + simulate::gaussian(seed, i);
        }
    });
    return image;
}

narrow_image speckle(sar::shape size, per_axis<double> shift)
{
    constexpr std::int64_t period = 250;
    const auto frequency = [](std::int64_t bin) {
        return static_cast<double>(2 * bin < period ? bin : bin - period) / period;
    };
    wide_image spectrum(period * period);
    for (std::int64_t i = 0; i < period * period; ++i) {
        const double down = frequency(i / period);
        const double along = frequency(i % period);
        if (std::max(std::abs(down), std::abs(along)) < 0.4) {
            // The forward transform below takes these as negative frequencies.
            spectrum[i] = std::complex<double>(simulate::gaussian(1, i)) *
                          turn(down * shift.azimuth + along * shift.range);
        }
    }
    const sar::shape square{ period, period };
    const wide_image patch = direct_dft(direct_dft(spectrum, square, false), square, true);
    narrow_image image(size.pixels());
    compute::parallel_for(size.rows, [&](std::size_t row) {
        for (std::int64_t col = 0; col < size.cols; ++col) {
            image[row * size.cols + col] = patch[row % period * period + col % period];
        }
    });
    return image;
}

} // namespace gr::gpudsp::bench
