// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/samples/require.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>

namespace gr::gpudsp {

//! Which of `names` a setting is, as an enum that has them in that order. Any other is refused.
template <typename Enum = int>
Enum choice(const char* setting, std::string_view name, std::initializer_list<const char*> names)
{
    const auto* found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) {
        const auto* last = names.end() - 1;
        reject("{} '{}' is unknown; use {} or {}",
               setting,
               name,
               fmt::to_string(fmt::join(names.begin(), last, ", ")),
               *last);
    }
    return static_cast<Enum>(found - names.begin());
}

} // namespace gr::gpudsp
