// SPDX-License-Identifier: GPL-3.0-or-later
// Errors. A bad argument is std::invalid_argument; a bad file or device is std::runtime_error.
#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace gr::gpudsp {

//! For where the values are slow to work out.
template <typename... Values>
[[noreturn]] void reject(fmt::format_string<const Values&...> message, const Values&... values)
{
    throw std::invalid_argument(fmt::format(message, values...));
}

template <typename... Values>
void require(bool holds, fmt::format_string<const Values&...> message, const Values&... values)
{
    if (!holds) {
        reject(message, values...);
    }
}

template <typename... Values>
[[noreturn]] void fail(fmt::format_string<const Values&...> message, const Values&... values)
{
    throw std::runtime_error(fmt::format(message, values...));
}

} // namespace gr::gpudsp
