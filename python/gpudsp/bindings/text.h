// SPDX-License-Identifier: GPL-3.0-or-later
// File names, and text from files, need not be UTF-8. Include this before pybind11.h.
#pragma once

#include <pybind11/cast.h>

#include <string>

//! Strings cross as by os.fsencode() and os.fsdecode(): a Path will do, and any name stays whole.
template <>
struct pybind11::detail::type_caster<std::string> {
    PYBIND11_TYPE_CASTER(std::string, const_name("str"));

    bool load(handle given, bool /*convert*/)
    {
        auto encoded = reinterpret_steal<object>(PyOS_FSPath(given.ptr()));
        if (encoded && isinstance<str>(encoded)) {
            encoded = reinterpret_steal<object>(PyUnicode_EncodeFSDefault(encoded.ptr()));
        }
        if (!encoded) {
            PyErr_Clear();
            return false;
        }
        value = std::string(reinterpret_borrow<bytes>(encoded));
        return true;
    }

    static handle cast(const std::string& text, return_value_policy /*policy*/, handle /*parent*/)
    {
        return PyUnicode_DecodeFSDefaultAndSize(text.data(), static_cast<ssize_t>(text.size()));
    }
};

namespace gr::gpudsp::python {

//! For people to read. Unlike a file's name, it can be printed whatever it held.
inline pybind11::object readable(const std::string& text)
{
    return pybind11::bytes(text).attr("decode")("utf-8", "replace");
}

} // namespace gr::gpudsp::python
