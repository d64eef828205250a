// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"
#include "core/compute/gpu_choice.h"
#include "engines/pulsar/requantiser/memory_share.h"
#include "engines/radio/channelizer/channel_error.h"
#include "interrupt_deadline.h"

#include <gnuradio/gpudsp/block.h>
#include <gnuradio/gpudsp/companion.h>

namespace {

//! pybind11's own would raise UnicodeDecodeError for a message that names an odd file.
void translate(std::exception_ptr thrown)
{
    using gr::gpudsp::python::readable;
    try {
        std::rethrow_exception(std::move(thrown));
    } catch (const pybind11::builtin_exception&) {
        throw;
    } catch (const gr::gpudsp::channelize::channel_error& problem) {
        const pybind11::object error = pybind11::handle(PyExc_ValueError)(readable(problem.what()));
        error.attr("channel") = problem.index;
        PyErr_SetObject(PyExc_ValueError, error.ptr());
    } catch (const std::invalid_argument& problem) {
        PyErr_SetObject(PyExc_ValueError, readable(problem.what()).ptr());
    } catch (const std::runtime_error& problem) {
        PyErr_SetObject(PyExc_RuntimeError, readable(problem.what()).ptr());
    }
}

} // namespace

PYBIND11_MODULE(gpudsp_python, module)
{
    namespace py = pybind11;
    using namespace gr::gpudsp;

    py::module::import("gnuradio.gr"); // the base classes live there
    py::register_local_exception_translator(translate);
    module.attr("__version__") = GPUDSP_VERSION;
    python::bind_descriptions(module);
    python::bind_blocks(module);
    python::bind_candidate_files(module);
    python::bind_channelizer(module);
    python::bind_command_files(module);
    python::bind_filterbanks(module);
    python::bind_folding(module);
    python::bind_image_files(module);
    python::bind_radio_files(module);
    python::bind_receivers(module);
    python::bind_recordings(module);
    python::bind_spectrum(module);
    python::bind_spectra(module);
    python::bind_sar(module);
    python::bind_sparse(module);

    const py::call_guard<py::gil_scoped_release> unlocked;
    module.def("gpu_count", &gpu_count, unlocked, "How many GPUs the blocks can use.");
    module.def("_usable_gpus", &compute::usable_gpus, unlocked, "Those that there is code for.");
    module.def("_exit_after_signal",
               &python::exit_after_signal,
               "Ends the process some time after a byte arrives on a pipe.");
    module.def("_supervise", [] { companion::supervise(); });
    module.def("_free_name", &companion::free_name);
    module.def("_requantiser_share", &requantise::memory_share, "What a dedisperser leaves free.");
}
