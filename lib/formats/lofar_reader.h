// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "formats/lofar_header.h"

namespace gr::gpudsp::formats {

//! The four components of a LOFAR voltage observation, read as one stream.
class lofar_reader
{
public:
    //! `path` is any one of the four .h5 files.
    explicit lofar_reader(const std::string& path);

    //! The first component's, which the others agree with.
    const lofar_header& header() const { return d_headers.front(); }

    //! Reads items of header().format(). Several threads may call it at once.
    void read(std::int64_t first, std::size_t count, void* items) const;

private:
    void
    read_floats(std::size_t component, std::int64_t first, std::size_t count, float* values) const;

    std::vector<lofar_header> d_headers;
    std::vector<input_file> d_raws;
};

recording describe_lofar(const std::string& path);

} // namespace gr::gpudsp::formats
