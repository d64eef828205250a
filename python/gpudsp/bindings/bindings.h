// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "text.h"

#include <gnuradio/gpudsp/block.h>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace gr::gpudsp::python {

namespace py = pybind11;

using py::arg;
using unlocked = py::call_guard<py::gil_scoped_release>;

template <typename Block, typename... Bases>
using derived =
    py::class_<Block, Bases..., gpudsp::block, gr::block, gr::basic_block, std::shared_ptr<Block>>;
template <typename Block>
using bound = derived<Block, stream_transform>;
template <typename Block>
using bound_image = derived<Block, image_transform>;
template <typename Block>
using bound_source = derived<Block, source>;
template <typename Block>
using bound_sink = derived<Block, sink>;

constexpr const char* retune_help = "Tells of a retune, for the items that have yet to arrive.";

void bind_descriptions(py::module& module);
void bind_blocks(py::module& module);
void bind_candidate_files(py::module& module);
void bind_channelizer(py::module& module);
void bind_command_files(py::module& module);
void bind_filterbanks(py::module& module);
void bind_folding(py::module& module);
void bind_image_files(py::module& module);
void bind_radio_files(py::module& module);
void bind_receivers(py::module& module);
void bind_recordings(py::module& module);
void bind_sar(py::module& module);
void bind_sparse(py::module& module);
void bind_spectra(py::module& module);
void bind_spectrum(py::module& module);

} // namespace gr::gpudsp::python
