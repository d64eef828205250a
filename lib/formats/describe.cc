// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/filterbank_header.h"
#include "formats/hdf5.h"
#include "formats/iq_file.h"
#include "formats/lofar_reader.h"
#include "formats/sigmf_header.h"
#include "formats/wav_header.h"
#include "samples/require.h"

#include <filesystem>

namespace gr::gpudsp {
namespace {

recording describe_iq(const std::string& path)
{
    const formats::iq_file file = formats::iq_file::open(path, {});
    const formats::iq_header& header = file.header();
    recording found;
    found.kind = header.kind;
    found.format = header.coding.format();
    found.description = header.description_at(0);
    found.samples = file.samples();
    found.bits = static_cast<int>(8 * header.coding.value_size());
    found.data_offset = header.captures[0].byte_offset;
    found.warnings = header.warnings;
    return found;
}

} // namespace

recording describe(const std::string& path)
{
    if (formats::find_sigmf(path)) {
        return describe_iq(path);
    }
    const formats::input_file file(path);
    const std::string first_bytes = file.head(16);
    if (formats::hdf5::has_signature(first_bytes)) {
        return formats::describe_lofar(path);
    }
    if (formats::looks_like_filterbank(first_bytes)) {
        return formats::describe_filterbank(file);
    }
    if (formats::looks_like_wav(first_bytes) || formats::raw_coding(path, {}) ||
        std::filesystem::path(path).extension() == ".sigmf") {
        return describe_iq(path);
    }
    fail("{} is not LOFAR .h5, SIGPROC filterbank, WAV or SigMF, and its extension is no sample "
         "type such as .cu8; for a LOFAR .raw file, name the .h5 file beside it",
         path);
}

} // namespace gr::gpudsp
