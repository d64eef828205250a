// SPDX-License-Identifier: GPL-3.0-or-later
// C++ values as PMTs, and the dictionaries of them that tags and messages hold.
#pragma once

#include <gnuradio/gpudsp/timestamp.h>

#include <pmt/pmt.h>

#include <optional>

namespace gr::gpudsp::runtime {

inline pmt::pmt_t to_pmt(const pmt::pmt_t& value) { return value; }
inline pmt::pmt_t to_pmt(double value) { return pmt::from_double(value); }
inline pmt::pmt_t to_pmt(int value) { return pmt::from_long(value); }
inline pmt::pmt_t to_pmt(std::int64_t value) { return pmt::from_long(value); }
inline pmt::pmt_t to_pmt(std::uint64_t value) { return pmt::from_uint64(value); }
inline pmt::pmt_t to_pmt(bool value) { return pmt::from_bool(value); }
inline pmt::pmt_t to_pmt(const std::string& value) { return pmt::intern(value); }
inline pmt::pmt_t to_pmt(const std::vector<float>& all)
{
    return pmt::init_f32vector(all.size(), all);
}
inline pmt::pmt_t to_pmt(const std::vector<double>& all)
{
    return pmt::init_f64vector(all.size(), all);
}
inline pmt::pmt_t to_pmt(const timestamp& time)
{
    return pmt::make_tuple(pmt::from_uint64(time.seconds), pmt::from_double(time.fraction));
}
template <typename Value>
pmt::pmt_t to_pmt(const std::optional<Value>& value)
{
    return value ? to_pmt(*value) : pmt::PMT_NIL;
}

struct named_value {
    template <typename Value>
    named_value(const char* name, const Value& value) : name(name), value(to_pmt(value))
    {
    }

    const char* name;
    pmt::pmt_t value;
};

//! A dictionary with those of the entries that are not nil.
inline pmt::pmt_t dictionary(std::initializer_list<named_value> entries,
                             pmt::pmt_t others = pmt::make_dict())
{
    for (const auto& [name, value] : entries) {
        others = pmt::is_null(value) ? others : pmt::dict_add(others, pmt::intern(name), value);
    }
    return others;
}

inline pmt::pmt_t
entry_in(const pmt::pmt_t& entries, const char* name, const pmt::pmt_t& otherwise = pmt::PMT_NIL)
{
    return pmt::dict_ref(entries, pmt::intern(name), otherwise);
}

} // namespace gr::gpudsp::runtime
