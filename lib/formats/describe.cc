// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/filterbank_header.h"
#include "formats/hdf5.h"
#include "formats/lofar_reader.h"
#include "samples/require.h"

namespace gr::gpudsp {

recording describe(const std::string& path)
{
    const formats::input_file file(path);
    const std::string first_bytes = file.head(16);
    if (formats::hdf5::has_signature(first_bytes)) {
        return formats::describe_lofar(path);
    }
    if (formats::looks_like_filterbank(first_bytes)) {
        return formats::describe_filterbank(file);
    }
    fail("{} is neither a LOFAR .h5 file nor a SIGPROC filterbank; for a .raw file, name the .h5 "
         "file beside it",
         path);
}

} // namespace gr::gpudsp
