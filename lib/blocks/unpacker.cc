// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/unpacker.h>

#include "blocks/signatures.h"
#include "samples/require.h"
#include "stream/transform_block.h"
#include "unpack/unpack.h"

#include <cmath>

namespace gr::gpudsp {
namespace {

class unpacker_impl : public unpacker, public stream::transform_block
{
public:
    unpacker_impl(const stream_format& format, float gain, const std::string& device)
        : gr::block("unpacker", one_port(format), one_port(format.encoded_as(encoding::float32))),
          transform_block(format, format.encoded_as(encoding::float32), 1, device),
          d_gain(gain)
    {
        const std::size_t ring = (where().is_gpu() ? 64 : 4) * mebibyte;
        size_input_rings(ring);
        size_output_ring(ring);
    }

    stream_format output_format() const override { return output_layout(); }

private:
    stream_description begin_segment(const stream_description& description) override
    {
        return description;
    }

    std::size_t accept(std::size_t most) override
    {
        const std::size_t count = std::min(most, output().space());
        unpack::run(queue(),
                    { input_layout().encoding,
                      input().read(count),
                      static_cast<float*>(output().vacancy()),
                      count * input_layout().values(),
                      d_gain });
        output().wrote(count);
        return count;
    }

    float d_gain;
};

} // namespace

unpacker::sptr unpacker::make(const stream_format& format, float gain, const std::string& device)
{
    require(std::isfinite(gain), "gain is {}; it must be a finite number", gain);
    return gnuradio::make_block_sptr<unpacker_impl>(format, gain, device);
}

} // namespace gr::gpudsp
