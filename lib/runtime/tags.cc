// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/tags.h"

#include "core/samples/require.h"
#include "core/samples/sigproc_keys.h"

#include <cmath>

namespace gr::gpudsp {
namespace {

using runtime::to_pmt;

void from_pmt(const pmt::pmt_t& from, double& to) { to = pmt::to_double(from); }
void from_pmt(const pmt::pmt_t& from, int& to) { to = static_cast<int>(pmt::to_long(from)); }
void from_pmt(const pmt::pmt_t& from, std::int64_t& to) { to = pmt::to_long(from); }
void from_pmt(const pmt::pmt_t& from, bool& to) { to = pmt::to_bool(from); }
void from_pmt(const pmt::pmt_t& from, std::string& to) { to = pmt::symbol_to_string(from); }
void from_pmt(const pmt::pmt_t& from, std::vector<double>& to)
{
    to = pmt::f64vector_elements(from);
}
void from_pmt(const pmt::pmt_t& from, timestamp& to) { to = runtime::read_time(from); }
template <typename Value>
void from_pmt(const pmt::pmt_t& from, std::optional<Value>& to)
{
    from_pmt(from, to.emplace());
}

//! Adds an entry, unless the value is unknown.
struct writer {
    pmt::pmt_t dictionary = pmt::make_dict();

    template <typename Value>
    void operator()(const char* name, const Value& value)
    {
        if constexpr (std::is_same_v<Value, std::vector<double>>) {
            if (value.empty()) {
                return;
            }
        }
        dictionary = runtime::dictionary({ { name, value } }, dictionary);
    }
};

//! Reads an entry, if it is there.
struct reader {
    pmt::pmt_t dictionary;

    template <typename Value>
    void operator()(const char* name, Value& value) const
    {
        const pmt::pmt_t entry = runtime::entry_in(dictionary, name);
        if (!pmt::is_null(entry)) {
            from_pmt(entry, value);
        }
    }
};

template <typename Description, typename Visitor>
void visit_description(Description& description, Visitor& visit)
{
    visit("sample_rate", description.sample_rate);
    visit("frequencies", description.frequencies);
    visit("channel_width", description.channel_width);
    visit("lower_sideband", description.lower_sideband);
    visit("circular_feeds", description.circular_feeds);
    visit("start_time", description.start_time);
    visit("host_clock", description.host_clock);
    visit("source_name", description.source_name);
    visit("right_ascension", description.right_ascension);
    visit("declination", description.declination);
    visit("telescope", description.telescope);
    visit("origin", description.origin);
    visit("part", description.part);
    visit("product", description.product);
    visit("dms", description.dms);
    visit("fft_size", description.fft_size);
    visit("overlap", description.overlap);
    visit("fft_span", description.fft_span);
    visit("powers_averaged", description.powers_averaged);
    visit("exposure_lead", description.exposure_lead);
    visit("aligned", description.aligned);
    visit("aligned_frequency", description.aligned_frequency);
    visit("rm", description.rm);
    samples::visit_sigproc_keys(description, visit);
    visit("fd_hand", description.psrfits.fd_hand);
    visit("fd_sang", description.psrfits.fd_sang);
    visit("fd_xyph", description.psrfits.fd_xyph);
    visit("be_phase", description.psrfits.be_phase);
    visit("be_dcc", description.psrfits.be_dcc);
    visit("image_rows", description.image_rows);
    visit("image_cols", description.image_cols);
}

template <typename Format, typename Visitor>
void visit_shape(Format& format, Visitor& visit)
{
    visit("channels", format.channels);
    visit("polarisations", format.polarisations);
    visit("trials", format.trials);
    visit("channel_major", format.channel_major);
}

} // namespace

std::vector<gr::tag_t> description_tags(const stream_format& format,
                                        const stream_description& description,
                                        std::uint64_t offset)
{
    std::vector<gr::tag_t> tags;
    const auto add = [&](const pmt::pmt_t& key, const pmt::pmt_t& value) {
        tags.push_back(runtime::tag_at(offset, key, value));
    };
    add(runtime::keys().description, runtime::description_value(format, description));
    if (description.start_time) {
        add(runtime::keys().time, to_pmt(*description.start_time));
    }
    if (description.sample_rate > 0) {
        add(runtime::keys().rate, to_pmt(description.sample_rate));
    }
    if (!description.frequencies.empty()) {
        add(runtime::keys().frequency, to_pmt(description.center_frequency()));
    }
    return tags;
}

stream_description read_description(const pmt::pmt_t& value)
{
    require(pmt::is_dict(value), "a description is a dictionary; make it with description_tags()");
    stream_description description;
    const reader read{ value };
    visit_description(description, read);
    return description;
}

namespace runtime {

const tag_keys& keys()
{
    static const tag_keys interned;
    return interned;
}

gr::tag_t tag_at(std::uint64_t item, const pmt::pmt_t& key, const pmt::pmt_t& value)
{
    gr::tag_t tag;
    tag.offset = item;
    tag.key = key;
    tag.value = value;
    return tag;
}

bool describes_stream(const gr::tag_t& tag)
{
    return tag.key == keys().description || tag.key == keys().time || tag.key == keys().rate ||
           tag.key == keys().frequency;
}

pmt::pmt_t description_value(const stream_format& format, const stream_description& description)
{
    writer write;
    write("sample_type", format.sample_type());
    visit_shape(format, write);
    visit_description(description, write);
    return write.dictionary;
}

stream_format read_format(const pmt::pmt_t& description)
{
    const reader read{ description };
    std::string sample_type;
    read("sample_type", sample_type);
    stream_format format(sample_type);
    visit_shape(format, read);
    return format;
}

bool agrees_with(const pmt::pmt_t& description, const stream_format& expected)
{
    // Ports of different sizes cannot be connected, so something stands between them.
    const stream_format tagged = read_format(description);
    return tagged == expected ||
           (read_description(description).image_cols > 0 && tagged.channels == 1 &&
            expected.channels == 1 && tagged.item_size() != expected.item_size());
}

std::vector<gr::tag_t> description_repeated(const gr::tag_t& description, std::uint64_t item)
{
    const stream_format format = read_format(description.value);
    stream_description later = read_description(description.value);
    const auto instants = static_cast<std::int64_t>(item - description.offset) * format.instants();
    later.start_time = later.start_time && later.sample_rate > 0
                           ? std::optional(later.start_time->advanced(instants, later.sample_rate))
                           : std::nullopt;
    return later.image_cols > 0 ? std::vector<gr::tag_t>() : description_tags(format, later, item);
}

timestamp read_time(const pmt::pmt_t& value)
{
    const bool is_tuple = pmt::is_tuple(value);
    const timestamp whole{ static_cast<std::int64_t>(pmt::to_uint64(
                               is_tuple ? pmt::tuple_ref(value, 0) : pmt::car(value))),
                           pmt::to_double(is_tuple ? pmt::tuple_ref(value, 1) : pmt::cdr(value)) };
    require(std::abs(whole.fraction) < 1e15, "its fraction of a second is {}", whole.fraction);
    return whole.advanced(0, 1); // brings the fraction into [0, 1)
}

} // namespace runtime
} // namespace gr::gpudsp
