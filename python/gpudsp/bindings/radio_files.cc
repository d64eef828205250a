// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

namespace gr::gpudsp::python {

void bind_radio_files(py::module& /*module*/) {}

} // namespace gr::gpudsp::python
