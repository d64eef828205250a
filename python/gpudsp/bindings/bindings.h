// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

namespace gr::gpudsp::python {

namespace py = pybind11;

void bind_descriptions(py::module& module);
void bind_blocks(py::module& module);

} // namespace gr::gpudsp::python
