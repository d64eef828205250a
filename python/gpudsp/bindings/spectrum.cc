// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

namespace gr::gpudsp::python {

void bind_spectrum(py::module& /*module*/) {}

} // namespace gr::gpudsp::python
