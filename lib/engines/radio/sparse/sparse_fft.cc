// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/sparse_fft.h>

#include "core/samples/choice.h"
#include "engines/radio/sparse/frame_engine.h"
#include "engines/radio/sparse/sfft_plan.h"

namespace gr::gpudsp::sparse {
namespace {

class bin_engine : public kernel::sparse_fft, public frame_engine
{
public:
    // No encoding is int32, so the bins have the format of floats.
    bin_engine(const sparse::settings& asked, const kernel::placement& where, bool scans)
        : frame_engine("sparse_fft",
                       asked,
                       { stream_format("rf32", asked.k),
                         stream_format(asked.doubles ? "cf64" : "cf32", asked.k) },
                       where,
                       scans)
    {
    }

    sparse_tuning tuning() const override
    {
        if (!asked().is_sparse_enough()) {
            return asked().tuning;
        }
        const sfft_plan plan(asked(), sfft_plan::effort::quick);
        return { static_cast<int>(plan.buckets),
                 plan.location_loops,
                 plan.estimation_loops,
                 plan.votes,
                 plan.tolerance,
                 static_cast<int>(plan.filter_size),
                 plan.filter_loops };
    }

    void set_max_unexplained(double max_unexplained) override
    {
        revise([&](sparse::settings& asked) { asked.max_unexplained = max_unexplained; });
    }

private:
    bin_ports ports() override
    {
        const auto place = [&](int port) {
            return port < output_count() ? output(port).write_pointer() : nullptr;
        };
        return { static_cast<std::int32_t*>(place(0)),
                 place(1),
                 static_cast<std::uint64_t>(asked().size),
                 asked().doubles };
    }

    void present(const answer& found, kernel::frame_result& result) override
    {
        if (marks_are_heard() || !found.is_written) {
            result.bins.reserve(found.tones.size());
            result.coefficients.reserve(found.tones.size());
            for (const tone& one : found.tones) {
                result.bins.push_back(
                    static_cast<std::int32_t>(place_among(one.frequency, asked().size)));
                result.coefficients.emplace_back(one.coefficient.re, one.coefficient.im);
            }
        }
        if (found.is_written) {
            for (int port = 0; port < output_count(); ++port) {
                output(port).wrote(1);
            }
            return;
        }
        put_padded<std::int32_t>(0, result.bins, -1);
        if (asked().doubles) {
            put_padded<std::complex<double>>(1, result.coefficients, 0);
        } else {
            put_padded<std::complex<float>>(1, result.coefficients, 0);
        }
    }

    template <typename Stored, typename Value>
    void put_padded(int port, const std::vector<Value>& values, Stored padding)
    {
        std::vector<Stored> item(values.begin(), values.end());
        item.resize(asked().k, padding);
        put(port, item.data());
    }
};

} // namespace
} // namespace gr::gpudsp::sparse

namespace gr::gpudsp::kernel {

sparse_fft::sptr sparse_fft::make(const settings& asked, const placement& where)
{
    const stream_format format(asked.sample_type);
    require(format.is_complex,
            "sample_type is '{}', but the sparse FFT takes complex samples; the tone finder takes "
            "real ones",
            asked.sample_type);
    choice("precision", asked.precision, { "auto", "single", "double" });
    const bool doubles = asked.precision == "auto" ? format.encoding == encoding::float64
                                                   : asked.precision == "double";
    const sparse::settings parsed{ format,      asked.size,
                                   asked.k,     sparse::method_named(asked.method),
                                   false,       asked.max_unexplained,
                                   asked.seed,  doubles,
                                   asked.tuning };
    sparse::check_plan(parsed);
    return std::make_shared<sparse::bin_engine>(parsed, where, asked.reads_whole_frame);
}

} // namespace gr::gpudsp::kernel
