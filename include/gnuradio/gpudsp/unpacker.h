// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpudsp/block.h>

namespace gr::gpudsp {

/*!
 * \brief Turns samples of any encoding into floats, times a gain.
 *
 * Integers keep their own units. Unsigned ones are offset binary: their zero is 127.5 or 32767.5.
 */
class GPUDSP_API unpacker : virtual public gpudsp::block
{
public:
    using sptr = std::shared_ptr<unpacker>;

    //! \param device "auto", "cpu", "cuda" or "cuda:N"
    static sptr
    make(const stream_format& format, float gain = 1, const std::string& device = "auto");

    virtual stream_format output_format() const = 0;
};

} // namespace gr::gpudsp
