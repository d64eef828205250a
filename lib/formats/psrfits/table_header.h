// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "formats/files/input_file.h"

namespace gr::gpudsp::formats {

//! Refuses a table whose header, at that byte, would make CFITSIO abort or take any amount of
//! memory. Other extensions, and other damage, are left to CFITSIO.
void check_table_header(const input_file& file, std::int64_t offset, int extension);

} // namespace gr::gpudsp::formats
