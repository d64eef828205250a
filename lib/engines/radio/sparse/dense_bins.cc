// SPDX-License-Identifier: GPL-3.0-or-later
// The k strongest bins of a whole FFT.
#include "core/compute/row_fft.h"
#include "engines/radio/sparse/dense_steps.h"
#include "engines/radio/sparse/finder.h"
#include "engines/radio/sparse/selection.h"

#include <limits>

namespace gr::gpudsp::sparse {
namespace {

template <typename Real>
class dense_bins : public finder
{
public:
    dense_bins(const settings& asked, compute::queue& on)
        : d_queue(on),
          d_size_bits(asked.size_bits()),
          d_spectrum(on.allocate(asked.size * sizeof(complex<Real>), "a frame's spectrum")),
          d_fft(compute::make_row_fft<Real>(on, asked.size, 1)),
          d_selection(on, asked.size, asked.k),
          d_rounding(asked.doubles && asked.input.encoding == encoding::float64 ? 1e-14 : 3e-7)
    {
    }

    answer find(const frame& samples, const bin_ports& /*ports*/) override
    {
        auto* spectrum = d_spectrum.data<complex<Real>>();
        if (samples.holds<Real>()) {
            d_fft->run(static_cast<const complex<Real>*>(samples.data()), spectrum);
        } else {
            compute::run_each(d_queue, 1U << d_size_bits, convert_step<Real>{ samples, spectrum });
            d_fft->run(spectrum, spectrum);
        }
        const report& result = d_selection.run(
            all_bins<Real>{ spectrum, d_size_bits }, [] {}, [] {});
        const double whole = std::ldexp(result.totals.power, -2 * d_size_bits);

        answer found{ d_selection.list().fetched_tones(), method::dense };
        while (!found.tones.empty() &&
               power(found.tones.back().coefficient) < whole * d_rounding * d_rounding) {
            found.tones.pop_back();
        }
        found.unexplained = whole == 0 ? 0 : std::max(1 - power_of(found.tones) / whole, 0.0);
        return found;
    }

private:
    compute::queue& d_queue;
    int d_size_bits;
    compute::buffer d_spectrum;
    std::unique_ptr<compute::row_fft<Real>> d_fft;
    selection d_selection;
    double d_rounding; //!< bins under this fraction of the rms hold nothing else
};

} // namespace

std::unique_ptr<finder> make_dense_bins(const settings& asked, compute::queue& on)
{
    if (asked.doubles) {
        return std::make_unique<dense_bins<double>>(asked, on);
    }
    return std::make_unique<dense_bins<float>>(asked, on);
}

} // namespace gr::gpudsp::sparse
