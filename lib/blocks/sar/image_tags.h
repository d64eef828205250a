// SPDX-License-Identifier: GPL-3.0-or-later
// The tags that only images have.
#pragma once

#include "formats/common/georeference.h"
#include "runtime/gr_internals/ports.h"
#include "runtime/tags.h"

namespace gr::gpudsp {

//! PMT_NIL if it is empty.
pmt::pmt_t georeference_value(const formats::georeference& place);
formats::georeference read_georeference(const pmt::pmt_t& value);
//! That on a port's next item, which may be empty.
formats::georeference next_georeference(const runtime::input_port& in);

} // namespace gr::gpudsp
