// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/fft.h>

#include <iostream>

int main()
{
    const auto fft = gr::gpudsp::fft::make(6, 64, "range", true, "rf32");
    std::cout << fft->output_rows() << " x " << fft->output_cols() << '\n';
}
