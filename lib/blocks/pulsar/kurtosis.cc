// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/kurtosis.h>
#include <gnuradio/gpudsp/kurtosis.h>

#include "blocks/pulsar/filterbank_block.h"

namespace gr::gpudsp {
namespace {

class kurtosis_impl : public filterbank_block<kurtosis>
{
public:
    explicit kurtosis_impl(const kernel::kurtosis::sptr& engine)
        : filterbank_block(engine, runtime::trait::passes_flags), d_kernel(*engine)
    {
    }

    std::vector<double> flagged_fractions() const override { return d_kernel.flagged_fractions(); }
    double flagged_fraction() const override { return d_kernel.flagged_fraction(); }
    void set_sigma(double sigma) override { d_kernel.set_sigma(sigma); }

private:
    kernel::kurtosis& d_kernel;
};

} // namespace

kurtosis::sptr kurtosis::make(const stream_format& format,
                              int window,
                              double sigma,
                              double powers_averaged,
                              const std::string& device)
{
    return runtime::make_transform<kurtosis_impl>(
        kernel::kurtosis::make({ format, window, sigma, powers_averaged }, { device }));
}

} // namespace gr::gpudsp
