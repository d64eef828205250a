// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness.h"

void gr::gpudsp::fuzz::try_input(std::string_view input) { read_sequence(input, ".fits"); }
