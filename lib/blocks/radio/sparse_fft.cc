// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/sparse_fft.h>
#include <gnuradio/gpudsp/sparse_fft.h>

#include "blocks/radio/frame_block.h"

namespace gr::gpudsp {
namespace {

class sparse_fft_impl : public sparse_fft, public frame_block
{
public:
    explicit sparse_fft_impl(const kernel::sparse_fft::sptr& engine)
        : frame_block(engine, "bins"), d_kernel(*engine)
    {
    }

    std::int64_t frames() const override { return frames_done(); }
    sparse_tuning tuning() const override { return d_kernel.tuning(); }
    void set_max_unexplained(double max_unexplained) override
    {
        d_kernel.set_max_unexplained(max_unexplained);
    }

private:
    bool has_format(int port) const override { return port > 0; }

    pmt::pmt_t message_for(const kernel::frame_result& result, pmt::pmt_t facts) override
    {
        const std::vector<std::complex<double>>& values = result.coefficients;
        const bool doubles = d_kernel.output_formats()[1].encoding == encoding::float64;
        const std::vector<gr_complex> floats(values.begin(), values.end());
        return runtime::dictionary(
            { { "bins", pmt::init_s32vector(result.bins.size(), result.bins) },
              { "coefficients",
                doubles ? pmt::init_c64vector(values.size(), values)
                        : pmt::init_c32vector(floats.size(), floats) } },
            facts);
    }

    kernel::sparse_fft& d_kernel;
};

} // namespace

sparse_fft::sptr sparse_fft::make(std::int64_t size,
                                  int k,
                                  const std::string& method,
                                  double max_unexplained,
                                  const std::string& sample_type,
                                  const std::string& precision,
                                  std::uint64_t seed,
                                  const sparse_tuning& tuning,
                                  const std::string& device)
{
    return runtime::make_transform<sparse_fft_impl>(kernel::sparse_fft::make(
        { size, k, method, max_unexplained, sample_type, precision, seed, tuning, false },
        { device }));
}

} // namespace gr::gpudsp
