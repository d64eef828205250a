// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/sigmf/reader.h"

#include "core/samples/require.h"
#include "formats/common/band.h"
#include "formats/common/text.h"
#include "formats/common/utc.h"
#include "formats/sigmf/names.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace gr::gpudsp::formats {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::int64_t largest_meta_file = std::int64_t{ 1 } << 30;
constexpr std::int64_t most_sigmf_channels = 1 << 24;
//! Leaves room to add and subtract indices and offsets.
constexpr std::int64_t largest_count = std::int64_t{ 1 } << 61;

//! A JSON object, whose faults are reported by file and key. A null counts as absent.
class section
{
public:
    section(const json& object, const std::string& path, std::string place)
        : d_object(object), d_path(path), d_place(std::move(place))
    {
        if (!object.is_object()) {
            fail("{}: {} is not a JSON object; mend the metadata", d_path, d_place);
        }
    }

    [[noreturn]] void refuse(const char* key, const char* wanted) const
    {
        const json* value = find(key);
        const std::string found = value == nullptr         ? "missing"
                                  : value->is_structured() ? "an " + std::string(value->type_name())
                                                           : value->dump();
        fail("{}: {} in {} is {}; it must be {}", d_path, key, d_place, found, wanted);
    }

    std::optional<double> number(const char* key) const
    {
        const json* value = typed(key, &json::is_number, "a number");
        return value == nullptr ? std::nullopt : std::optional(value->get<double>());
    }

    std::optional<std::int64_t> count(const char* key) const
    {
        const std::optional<double> value = number(key);
        if (value && (*value < 0 || *value > largest_count || *value != std::floor(*value))) {
            refuse(key, "a whole number from 0 to 2^61");
        }
        return value ? std::optional(d_object.at(key).get<std::int64_t>()) : std::nullopt;
    }

    std::string text(const char* key) const
    {
        const json* value = typed(key, &json::is_string, "a string");
        return value == nullptr ? "" : value->get<std::string>();
    }

    bool flag(const char* key, bool otherwise = false) const
    {
        const json* value = typed(key, &json::is_boolean, "true or false");
        return value == nullptr ? otherwise : value->get<bool>();
    }

    std::vector<double> numbers(const char* key) const
    {
        std::vector<double> values;
        for (const json& value : list(key)) {
            if (!value.is_number()) {
                refuse(key, "a list of numbers");
            }
            values.push_back(value.get<double>());
        }
        return values;
    }

    section member(const char* key) const
    {
        if (find(key) == nullptr) {
            refuse(key, "an object");
        }
        return { d_object.at(key), d_path, key };
    }

    std::vector<section> members(const char* key) const
    {
        std::vector<section> found;
        for (const json& value : list(key)) {
            found.emplace_back(value, d_path, fmt::format("{}[{}]", key, found.size()));
        }
        return found;
    }

private:
    const json* find(const char* key) const
    {
        const auto found = d_object.find(key);
        return found == d_object.end() || found->is_null() ? nullptr : &*found;
    }

    const json* typed(const char* key, bool (json::*fits)() const, const char* wanted) const
    {
        const json* value = find(key);
        if (value != nullptr && !(value->*fits)()) {
            refuse(key, wanted);
        }
        return value;
    }

    const json& list(const char* key) const
    {
        static const json empty = json::array();
        const json* value = typed(key, &json::is_array, "a list");
        return value == nullptr ? empty : *value;
    }

    const json& d_object;
    const std::string& d_path;
    std::string d_place;
};

json parse_file(const std::string& path)
{
    const input_file file(path, "a SigMF recording needs its metadata");
    if (file.size() > largest_meta_file) {
        fail("{} has {} bytes, too many for metadata; check that it is JSON", path, file.size());
    }
    try {
        return json::parse(file.head(file.size()));
    } catch (const json::exception& problem) {
        // The library goes on to quote bytes, which need not be text.
        const std::string said = problem.what();
        const std::size_t begin = said.find(' ') + 1;
        fail("{} is not JSON ({}); mend the metadata",
             path,
             said.substr(begin, said.find("; last read") - begin));
    }
}

bool is_dataset_of(const std::string& meta, const fs::path& file)
{
    try {
        const json root = parse_file(meta);
        return section(root, meta, "").member("global").text("core:dataset") == file.filename();
    } catch (const std::runtime_error&) {
        return false; // the file was not named as SigMF, so it does not depend on this
    }
}

//! 0 if it is not stated.
double rate_in(const section& entry, const char* key)
{
    const double rate = entry.number(key).value_or(0);
    if (rate != 0 && rate < least_rate) {
        entry.refuse(key, "at least 1e-9");
    }
    return rate;
}

void read_global(const section& global, iq_header& header)
{
    const std::optional<sample_coding> coding = sample_coding::named(global.text("core:datatype"));
    if (!coding) {
        global.refuse("core:datatype", "a SigMF type, such as cf32_le or ri16_le");
    }
    header.coding = *coding;
    if (coding->number == stored_number::int32 && !global.text("sdrangel:version").empty()) {
        header.coding.number = stored_number::int24_in_32;
    }
    const std::int64_t channels = global.count("core:num_channels").value_or(1);
    if (channels < 1 || channels > most_sigmf_channels) {
        global.refuse("core:num_channels", "from 1 to 2^24");
    }
    header.coding.channels = static_cast<int>(channels);
    header.sample_rate = rate_in(global, "core:sample_rate");
    header.lower_sideband = global.flag("gpudsp:lower_sideband");
    for (const section& extension : global.members("core:extensions")) {
        if (!extension.flag("optional", true)) {
            header.warnings.push_back(
                fmt::format("{} asks for the SigMF extension '{}', which is ignored; check that it "
                            "does not change what the samples mean",
                            header.name,
                            extension.text("name")));
        }
    }
}

void read_frequencies(const section& entry, int channels, capture& now)
{
    std::vector<double> each = entry.numbers("gpudsp:frequencies");
    if (each.size() == static_cast<std::size_t>(channels)) {
        now.frequencies = std::move(each);
    } else if (!each.empty()) {
        entry.refuse("gpudsp:frequencies", "a list with one frequency for each channel");
    } else if (const std::optional<double> frequency = entry.number("core:frequency")) {
        now.frequencies = { *frequency };
    }
}

//! RFC 3339 allows a space or a t for the T, and some writers put one before the zone too.
std::string as_iso_8601(std::string text)
{
    constexpr std::size_t date_size = 10;
    if (text.size() > date_size && (text[date_size] == ' ' || text[date_size] == 't')) {
        text[date_size] = 'T';
    }
    text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
    std::replace(text.begin(), text.end(), ',', '.');
    return text;
}

//! Keeps the first datetime, and those that the count of samples does not explain.
void read_time(const section& entry, double usual_rate, capture& last_timed, capture& now)
{
    const double sample_rate = last_timed.sample_rate > 0 ? last_timed.sample_rate : usual_rate;
    const std::string text = entry.text("core:datetime");
    if (text.empty()) {
        return;
    }
    const std::optional<written_time> written = parse_utc(as_iso_8601(text));
    if (!written) {
        entry.refuse("core:datetime", "like 2021-06-18T23:17:51.16Z");
    }
    if (last_timed.time && sample_rate > 0) {
        const timestamp expected =
            last_timed.time->advanced(now.counted - last_timed.counted, sample_rate);
        // Rounding is no gap. A time with few digits is more likely round than rounded.
        const double rounding = 0.999 * std::min(written->resolution, 1e-3);
        if (std::abs(written->time.seconds_since(expected)) < rounding) {
            return;
        }
    }
    now.time = written->time;
    last_timed = now;
}

void read_captures(const std::vector<section>& entries, std::int64_t origin, iq_header& header)
{
    const auto frame_size = static_cast<std::int64_t>(header.coding.frame_size());
    std::vector<capture>& captures = header.captures;
    captures[0].counted = origin;
    capture last_timed;
    for (const section& entry : entries) {
        const capture& before = captures.back();
        capture now;
        now.first = entry.count("core:sample_start").value_or(0) - origin;
        if (now.first < before.first) {
            entry.refuse("core:sample_start", "at or after that of the capture before it");
        }
        const std::int64_t between = now.first - before.first;
        if (between > (largest_count - before.byte_offset) / frame_size) {
            entry.refuse("core:sample_start", "within the data");
        }
        now.counted = entry.count("core:global_index").value_or(before.counted + between);
        now.byte_offset = before.byte_offset + between * frame_size +
                          entry.count("core:header_bytes").value_or(0);
        if (now.byte_offset > largest_count) {
            entry.refuse("core:header_bytes", "within the data");
        }
        now.sample_rate = rate_in(entry, "sdrangel:sample_rate");
        if (now.sample_rate == 0) {
            now.sample_rate = rate_in(entry, "core:sample_rate");
        }
        now.frequencies = before.frequencies;
        read_frequencies(entry, header.coding.channels, now);
        if (between == 0 && now.counted == before.counted) {
            now.time = before.time;
        }
        read_time(entry, header.sample_rate, last_timed, now);
        if (now.sample_rate != last_timed.sample_rate) {
            last_timed.time.reset(); // one rate no longer leads from it to later times
        }
        if (&entry == entries.data()) {
            captures[0].counted = now.counted - now.first;
        }
        if (between == 0) {
            captures.pop_back();
        }
        captures.push_back(std::move(now));
    }
}

void read_annotations(const std::vector<section>& entries, std::int64_t origin, iq_header& header)
{
    for (const section& entry : entries) {
        annotation note;
        note.first = entry.count("core:sample_start").value_or(0) - origin;
        note.samples = entry.count("core:sample_count").value_or(0);
        note.label = entry.text("core:label");
        note.comment = entry.text("core:comment");
        const std::optional<double> lower = entry.number("core:freq_lower_edge");
        const std::optional<double> upper = entry.number("core:freq_upper_edge");
        if (lower && upper) {
            note.band = { *lower, *upper };
        }
        header.annotations.push_back(std::move(note));
    }
    std::stable_sort(header.annotations.begin(),
                     header.annotations.end(),
                     [](const annotation& a, const annotation& b) { return a.first < b.first; });
}

//! Each file's extension in capitals, where only that exists, as on a FAT card.
sigmf_names as_found(const std::string& stem)
{
    const auto either = [&](const char* usual, const char* capitals) {
        std::error_code ignored;
        const bool is_usual =
            fs::exists(stem + usual, ignored) || !fs::exists(stem + capitals, ignored);
        return stem + (is_usual ? usual : capitals);
    };
    return { either(".sigmf-data", ".SIGMF-DATA"), either(".sigmf-meta", ".SIGMF-META") };
}

std::optional<sigmf_names> find_sigmf(const std::string& path)
{
    if (const std::string extension = extension_of(path);
        extension == "sigmf-data" || extension == "sigmf-meta") {
        sigmf_names pair = as_found(fs::path(path).replace_extension());
        (extension == "sigmf-data" ? pair.data : pair.meta) = path;
        return pair;
    }
    if (std::optional<sigmf_names> unfinished = sigmf_names::of_file(path, ".part")) {
        return unfinished;
    }
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) {
        const sigmf_names pair = as_found(path);
        const bool is_stem = !fs::is_other(path, ignored) &&
                             (fs::exists(pair.meta, ignored) || fs::exists(pair.data, ignored));
        return is_stem ? std::optional(pair) : std::nullopt;
    }
    for (const std::string& stem : { fs::path(path).replace_extension().string(), path }) {
        sigmf_names pair = as_found(stem);
        if (fs::exists(pair.meta, ignored) && is_dataset_of(pair.meta, path)) {
            return pair;
        }
    }
    return std::nullopt;
}

} // namespace

bool is_sigmf(probe& named)
{
    return named.path != "-" && (find_sigmf(named.path) || extension_of(named.path) == "sigmf");
}

std::string sigmf_meta_name(const std::string& path)
{
    const std::optional<sigmf_names> names = find_sigmf(path);
    return fs::weakly_canonical(names ? names->meta : path);
}

iq_file open_sigmf(const std::string& path, const recording_options& /*options*/)
{
    const std::optional<sigmf_names> found = find_sigmf(path);
    if (!found) {
        fail("{} is a SigMF archive; unpack it with tar xf, and name its .sigmf-meta file",
             input_file(path).path());
    }
    const sigmf_names& names = *found;
    const json parsed = parse_file(names.meta);
    const section root(parsed, names.meta, "the top level");
    const section global = root.member("global");

    const std::string dataset = global.text("core:dataset");
    if (dataset.find('/') != std::string::npos) {
        global.refuse("core:dataset", "the bare name of a file beside the metadata");
    }
    iq_header header;
    header.name =
        dataset.empty() ? names.data : fs::path(names.meta).replace_filename(dataset).string();
    const std::int64_t trailing_bytes = global.count("core:trailing_bytes").value_or(0);
    header.kind = "sigmf";
    read_global(global, header);

    // Indices should count from core:offset, but some writers count from the file's start.
    const std::vector<section> captures = root.members("captures");
    std::int64_t origin = global.count("core:offset").value_or(0);
    if (!captures.empty() && captures[0].count("core:sample_start").value_or(0) < origin) {
        origin = 0;
    }
    read_captures(captures, origin, header);
    read_annotations(root.members("annotations"), origin, header);

    input_file data(header.name, "it holds the samples of " + names.meta);
    const std::int64_t end = data.size() - trailing_bytes;
    return { std::move(data), std::move(header), end };
}

} // namespace gr::gpudsp::formats
