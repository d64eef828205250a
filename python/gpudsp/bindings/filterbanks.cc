// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"
#include "formats/registry.h"

#include <gnuradio/gpudsp/filterbanks.h>

#include <pybind11/functional.h>

namespace gr::gpudsp::python {
namespace {

//! For pictures, which need no flowgraph. The floats come as bytes, and what is lost is NaN.
py::bytes float_spectra(const std::string& file, std::int64_t first, std::int64_t count)
{
    const formats::reader_ptr reader = formats::open_recording({ file }, {});
    const stream_format& format = reader->facts().format;
    if (format.sample_type() != "rf32" || format.channel_major || first < 0 || count < 0 ||
        count > reader->facts().samples - first) {
        throw std::runtime_error(file + " does not hold those spectra");
    }
    std::vector<float> values(count * format.values());
    for (const auto& lost : reader->read(first, count, values.data(), formats::run_in_turn)) {
        const std::int64_t end = (lost.end - first) * format.polarisations;
        for (std::int64_t run = (lost.first - first) * format.polarisations; run < end; ++run) {
            std::fill_n(&values[run * format.channels + lost.first_channel], lost.channels, NAN);
        }
    }
    return { reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float) };
}

} // namespace

void bind_filterbanks(py::module& module)
{
    module.def("filterbank_names",
               &filterbank_names,
               arg("prefix"),
               arg("dms"),
               arg("part") = 0,
               arg("file_format") = "sigproc",
               "The names that filterbank_sink gives these DMs' files.");
    module.def("_float_spectra", float_spectra);

    py::class_<joined_filterbank>(module, "joined_filterbank", "What join_filterbanks() wrote.")
        .def_readonly("spectra", &joined_filterbank::spectra, "Its length.")
        .def_readonly("channels", &joined_filterbank::channels, "Those that are filled too.")
        .def_readonly("filled_channels", &joined_filterbank::filled_channels, "That no part holds.")
        .def_readonly("warnings", &joined_filterbank::warnings, "Faults of the parts.");
    module.def("join_filterbanks",
               &join_filterbanks,
               arg("parts"),
               arg("path"),
               arg("overwrite") = false,
               arg("progress") = py::none(),
               unlocked(),
               R"(Puts the parts of a band, in any order, into one filterbank with its gaps filled.

progress(done, total) is told of the spectra written, and may raise to give up.
Parts that do not belong together raise RuntimeError.)");
}

} // namespace gr::gpudsp::python
