// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/unpacker.h>
#include <gnuradio/gpudsp/unpacker.h>

#include "core/samples/mebibyte.h"
#include "runtime/transform_block.h"

namespace gr::gpudsp {
namespace {

class unpacker_impl : public unpacker, public runtime::transform_block
{
public:
    explicit unpacker_impl(const kernel::unpacker::sptr& engine)
        : transform_block(engine), d_kernel(*engine)
    {
        const stream_format& format = input_layout();
        const std::size_t ring = (where().is_gpu() ? 64 : 4) * mebibyte;
        // The multiple enlarges the input ring too.
        set_output_multiple(format.instants());
        size_input_rings(ring / format.instants() / (format.is_packed() ? 4 : 1));
        size_output_ring(ring);
    }

    void set_gain(float gain) override { d_kernel.set_gain(gain); }

private:
    kernel::unpacker& d_kernel;
};

} // namespace

unpacker::sptr unpacker::make(const stream_format& format, float gain, const std::string& device)
{
    return runtime::make_transform<unpacker_impl>(
        kernel::unpacker::make({ format, gain }, { device }));
}

} // namespace gr::gpudsp
