// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engines/sar/image.h"
#include "engines/sar/pixel.h"

namespace gr::gpudsp::sar {

//! Rows [begin, end).
struct row_span {
    std::int64_t begin;
    std::int64_t end;

    GPUDSP_HOST_DEVICE std::int64_t count() const { return end - begin; }
};

//! An image of which a ring holds some rows.
struct held_image {
    const pixel* ring;
    int rows; //!< of the image
    int cols;
    int capacity; //!< in rows

    GPUDSP_HOST_DEVICE const pixel* row(int number) const
    {
        return ring + std::int64_t{ number % capacity } * cols;
    }
    //! Beyond the image it is 0.
    GPUDSP_HOST_DEVICE pixel at(int number, int col) const
    {
        return number >= 0 && col >= 0 && number < rows && col < cols ? row(number)[col] : pixel{};
    }
};

} // namespace gr::gpudsp::sar
