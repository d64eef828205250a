// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/fft.h>

#include "core/samples/choice.h"
#include "engines/sar/fft/fft_plan.h"
#include "engines/sar/lines/pass_chain.h"
#include "engines/sar/tile_engine.h"

namespace gr::gpudsp::sar {
namespace {

tile_format tile_of(const fft_settings& job, bool is_spectrum, bool vectors)
{
    const shape size = is_spectrum ? job.spectrum() : job.image;
    const std::string type =
        std::string(job.is_real && !is_spectrum ? "r" : "c") + (job.is_double ? "f64" : "f32");
    return { stream_format(type, vectors ? static_cast<int>(size.cols) : 1), size.rows, size.cols };
}

class fft_engine : public kernel::fft, public tile_engine
{
public:
    fft_engine(const fft_settings& job, bool vectors, const kernel::placement& where)
        : tile_engine("fft",
                      tile_of(job, !job.forward, vectors),
                      tile_of(job, job.forward, vectors),
                      job.works_by_rows(),
                      where),
          d_passes(make_passes(job))
    {
    }

    std::optional<cell_grid> cells() const override { return std::nullopt; }

private:
    pass_chain make_passes(const fft_settings& job)
    {
        const bool by_rows = job.works_by_rows();
        const auto longest = std::max(by_rows ? 1 : job.image.rows, job.image.cols);
        // Azimuth is transformed into a tile of its own on the way to a real image, and cuFFT may
        // ask for as much again to do a large one in place.
        const double tiles_between =
            (job.is_real && !job.forward ? 1 : 0) + (where().is_gpu() ? 1 : 0);
        require_memory((by_rows ? 0 : tiles_between * input_tile().bytes()) +
                       line_work_bytes(where(), static_cast<double>(longest), job.is_double));
        return { queue(), fft_passes(job), input_piece_bytes() };
    }

    void
    transform(const void* input, void* output, std::uint64_t /*first*/, std::size_t count) override
    {
        d_passes.run(input, output, count);
    }

    pass_chain d_passes;
};

} // namespace
} // namespace gr::gpudsp::sar

namespace gr::gpudsp::kernel {

fft::sptr fft::make(const settings& asked, const placement& where)
{
    sar::require_shape({ asked.rows, asked.cols });
    const std::string& type = asked.sample_type;
    require(type == "cf32" || type == "cf64" || type == "rf32" || type == "rf64",
            "sample_type is '{}'; use cf32, cf64, rf32 or rf64, and put an unpacker before "
            "integers",
            type);
    const auto normalise =
        choice<sar::normalisation>("normalise", asked.normalise, { "none", "size", "unitary" });
    const sar::fft_settings parsed{ { asked.rows, asked.cols },
                                    sar::parse_axes(asked.axes),
                                    asked.forward,
                                    type[0] == 'r',
                                    type[2] == '6',
                                    asked.range_window,
                                    asked.azimuth_window,
                                    asked.shift,
                                    normalise };
    return std::make_shared<sar::fft_engine>(parsed, asked.vectors, where);
}

} // namespace gr::gpudsp::kernel
