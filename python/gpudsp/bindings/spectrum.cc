// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/spectrum.h>

namespace gr::gpudsp::python {

void bind_spectrum(py::module& module)
{
    const char* revision_help = "Ends the average that is under way, and holds from the next.";
    bound<spectrum>(module,
                    "spectrum",
                    R"(Averaged, calibrated spectra, as float vectors that rise in frequency.

size: of the FFT, 4 to 2^22. Complex input gives so many bins, with DC in the middle; real input
    gives half as many, without the Nyquist bin.
averages: FFTs in each vector. overlap: samples that they share. decibels: which stop at -300.
window: rectangular, hann, hamming, blackman, blackman-harris, flat-top, or `size` values.
scale: power (a complex tone of amplitude A reads A^2, and a real cosine A^2 / 2), magnitude (both
read A) or density (power per Hz). Integers are scaled to plus or minus 1.
channel: which of a vector stream's channels to take.
sample_rate, center_freq: of that channel, in Hz; 0 and None take them from the tags.
device: auto, cpu, cuda or cuda:N.)")
        .def(py::init(&spectrum::make),
             arg("format"),
             arg("size") = 1024,
             arg("averages") = 1,
             arg("window") = "hann",
             arg("overlap") = 0,
             arg("scale") = "power",
             arg("decibels") = false,
             arg("channel") = 0,
             arg("sample_rate") = 0.0,
             arg("center_freq") = py::none(),
             arg("device") = "auto")
        .def("prepare",
             &spectrum::prepare,
             arg("input"),
             "Checks an input so described and sets frequencies(). Returns the output's "
             "description.")
        .def("set_averages", &spectrum::set_averages, arg("averages"), unlocked(), revision_help)
        .def("set_window", &spectrum::set_window, arg("window"), unlocked(), revision_help)
        .def("frequencies",
             &spectrum::frequencies,
             "Each bin's frequency in Hz, for the latest input. The rate must be known.")
        .def("set_center_freq", &spectrum::set_center_freq, arg("center_freq"), retune_help)
        .def("noise_bandwidth",
             &spectrum::noise_bandwidth,
             "The window's equivalent noise bandwidth, in bins.");
}

} // namespace gr::gpudsp::python
