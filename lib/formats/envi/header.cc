// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/envi/header.h"

#include "core/samples/require.h"
#include "formats/common/text.h"
#include "formats/files/input_file.h"
#include "formats/gdal/writer.h"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <cmath>

namespace gr::gpudsp::formats {
namespace {

constexpr std::size_t longest_envi_header = std::size_t{ 16 } << 20;

struct data_type {
    int code;
    const char* name;
    int size;
    const char* sample_type; //!< null if it is not read
};

constexpr data_type data_types[] = {
    { 1, "uint8", 1, nullptr },      { 2, "int16", 2, nullptr },   { 3, "int32", 4, nullptr },
    { 4, "float32", 4, "rf32" },     { 5, "float64", 8, "rf64" },  { 6, "complex64", 8, "cf32" },
    { 9, "complex128", 16, "cf64" }, { 12, "uint16", 2, nullptr }, { 13, "uint32", 4, nullptr },
    { 14, "int64", 8, nullptr },     { 15, "uint64", 8, nullptr },
};

data_type type_of(std::int64_t code)
{
    for (const data_type& type : data_types) {
        if (type.code == code) {
            return type;
        }
    }
    return { 0, "unknown", 0, nullptr };
}

auto one_of(std::string set)
{
    return [set = std::move(set)](char each) { return set.find(each) != std::string::npos; };
}

//! GDAL takes an underscore for a space.
std::string plain_key(std::string key)
{
    key.erase(std::remove_if(key.begin(), key.end(), one_of(" \t_")), key.end());
    return in_lower_case(key);
}

std::vector<std::string> pieces(const std::string& text, const char* separators)
{
    std::vector<std::string> found;
    boost::split(found, text, one_of(separators));
    found.erase(std::remove(found.begin(), found.end(), ""), found.end());
    return found;
}

} // namespace

std::optional<envi_header> envi_header::read(const std::string& path)
{
    const input_file file(path);
    const auto without_preamble = [](const std::string& text) {
        const std::string byte_order_mark = "\xef\xbb\xbf";
        return boost::trim_left_copy_if(text, one_of(byte_order_mark + " \t\r\n"));
    };
    const auto starts_as_envi = [](const std::string& text) {
        return boost::istarts_with(text, "ENVI", std::locale::classic());
    };
    std::string start = file.head(256);
    if (!starts_as_envi(without_preamble(start))) {
        // Passed over, such a header would leave its byte order and type unheeded.
        start.erase(std::remove_if(start.begin(), start.end(), one_of({ '\0', '\xfe', '\xff' })),
                    start.end());
        if (starts_as_envi(without_preamble(start))) {
            fail("{} is saved as UTF-16 or UTF-32; save it as ASCII or UTF-8", path);
        }
        return std::nullopt;
    }
    return envi_header(path, without_preamble(file.head(longest_envi_header)));
}

envi_header::envi_header(std::string path, const std::string& text) : d_path(std::move(path))
{
    const std::vector<std::string> lines = pieces(text, "\r\n");
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        const std::size_t equals = line->find('=');
        const std::string key = boost::trim_copy(line->substr(0, equals));
        if (equals == std::string::npos || boost::starts_with(key, ";")) {
            continue;
        }
        std::string value = boost::trim_copy(line->substr(equals + 1));
        if (value.empty() && line + 1 != lines.end() &&
            boost::starts_with(boost::trim_copy(line[1]), "{")) {
            value = boost::trim_copy(*++line);
        }
        const bool is_list = boost::starts_with(value, "{");
        while (is_list && line->find('}') == std::string::npos) {
            if (++line == lines.end()) {
                fail("{} never closes the {{ after {:?}; mend the header", d_path, key);
            }
            value += " " + *line;
        }
        d_values.emplace(plain_key(key), is_list ? value : value.substr(0, value.find(';')));
    }
}

std::int64_t envi_header::number(const std::string& key,
                                 std::int64_t least,
                                 std::optional<std::int64_t> fallback) const
{
    std::optional<std::int64_t> found;
    const auto [first, last] = d_values.equal_range(plain_key(key));
    for (auto entry = first; entry != last; ++entry) {
        const std::string text = boost::trim_copy(entry->second);
        const std::optional<std::int64_t> value = parsed<std::int64_t>(text);
        if (!value || *value < least) {
            fail("{} gives '{}' as {:?}; it must be a whole number of at least {}",
                 d_path,
                 key,
                 text.substr(0, 40),
                 least);
        }
        if (found && found != value) {
            fail("{} gives '{}' as both {} and {}; remove one", d_path, key, *found, *value);
        }
        found = value;
    }
    if (!found && !fallback) {
        fail("{} has no line '{} = ...'; add it", d_path, key);
    }
    return found.value_or(fallback.value_or(0));
}

bool envi_header::departs_from(const std::string& key, double usual) const
{
    const auto entry = d_values.find(plain_key(key));
    const std::vector<std::string> list =
        pieces(entry == d_values.end() ? "" : entry->second, "{}, \t");
    return std::any_of(list.begin(), list.end(), [&](const std::string& text) {
        return parsed<double>(text) != usual;
    });
}

double envi_header::band_value(const std::string& key, double fallback) const
{
    std::optional<double> found;
    const auto [first, last] = d_values.equal_range(plain_key(key));
    for (auto entry = first; entry != last; ++entry) {
        const std::vector<std::string> list = pieces(entry->second, "{}, \t");
        if (list.empty()) {
            continue;
        }
        const std::optional<double> value =
            parsed<double>(list[0].substr(list[0][0] == '+' ? 1 : 0));
        if (list.size() > 1 || !value || !std::isfinite(*value)) {
            fail("{} gives '{}' as {:?}; it must be one number, like {{0.5}}",
                 d_path,
                 key,
                 entry->second.substr(0, 40));
        }
        if (found && found != value) {
            fail("{} gives '{}' as both {} and {}; remove one", d_path, key, *found, *value);
        }
        found = value;
    }
    return found.value_or(fallback);
}

double envi_header::file_size() const
{
    return static_cast<double>(number("lines", 0)) * number("samples", 1) * number("bands", 1, 1) *
               type_of(number("data type", 1)).size +
           number("header offset", 0, 0);
}

std::string envi_header::placing_lines() const
{
    std::string lines;
    for (const char* key :
         { "map info", "projection info", "coordinate system string", "geo points" }) {
        if (const auto entry = d_values.find(plain_key(key)); entry != d_values.end()) {
            lines += fmt::format("{} = {}\n", key, entry->second);
        }
    }
    return lines;
}

void envi_header::read_place(image_header& image) const
{
    const envi_georeference text{
        placing_lines(),
        has_auxiliary_georeference(image.path)
            ? input_file(auxiliary_path(image.path)).head(longest_envi_header)
            : ""
    };
    if (text.header.empty() && text.auxiliary.empty()) {
        return;
    }
    if (why_no_gdal().empty()) {
        image.place = gdal_for(d_path).from_envi(text);
    }
    if (image.place.empty()) {
        image.warnings.push_back(fmt::format("the georeferencing of {} is left out, since {}",
                                             image.path,
                                             why_no_gdal().empty()
                                                 ? "GDAL finds no place in it"
                                                 : "it needs GDAL, and " + why_no_gdal()));
    }
}

image_header envi_header::image(const std::string& data_path) const
{
    const data_type type = type_of(number("data type", 1));
    if (type.sample_type == nullptr) {
        fail("{} gives data type {} ({}), and only the floats 4, 5, 6 and 9 can be read; convert "
             "it with gdal_translate -of ENVI -ot Float32",
             d_path,
             number("data type", 1),
             type.name);
    }
    if (const std::int64_t bands = number("bands", 1, 1); bands > 1) {
        fail("{} has {} bands, and only one can be read; take it out with gdal_translate -of ENVI "
             "-b 1",
             d_path,
             bands);
    }
    for (const char* key : { "file compression", "major frame offsets", "minor frame offsets" }) {
        if (departs_from(key, 0)) {
            fail("{} uses {}, which cannot be read; rewrite it with gdal_translate -of ENVI",
                 d_path,
                 key);
        }
    }
    const std::int64_t order = number("byte order", 0, 0);
    if (order > 1) {
        fail("{} gives 'byte order' as {}; it must be 0 (little-endian) or 1", d_path, order);
    }

    image_header image;
    image.path = data_path;
    image.kind = "envi";
    image.name = d_path;
    image.rows = number("lines", 0);
    image.cols = number("samples", 1);
    image.coding = pixel_coding::of(stream_format(type.sample_type));
    image.coding.big_endian = order == 1;
    image.coding.gain = band_value("data gain values", 1);
    image.coding.offset = band_value("data offset values", 0);
    image.offset = number("header offset", 0, 0);
    if (const auto entry = d_values.find(plain_key("data ignore value")); entry != d_values.end()) {
        const std::vector<std::string> list = pieces(entry->second, "{}, \t");
        image.no_data = list.empty() ? std::nullopt : parsed<double>(list[0]);
    }
    read_place(image);
    if (image.rows == 0) {
        fail("{} has 0 lines, so there is no row to read; write the image again", d_path);
    }
    return image;
}

std::string envi_header::text(const stream_format& format, std::int64_t rows, std::int64_t cols)
{
    const data_type* type =
        std::find_if(std::begin(data_types), std::end(data_types), [&](const data_type& each) {
            return each.sample_type != nullptr && each.sample_type == format.sample_type();
        });
    if (type == std::end(data_types)) {
        fail("ENVI has no data type for {}; write cf32 or rf32", format.sample_type());
    }
    return fmt::format("ENVI\n"
                       "samples = {}\n"
                       "lines = {}\n"
                       "bands = 1\n"
                       "header offset = 0\n"
                       "file type = ENVI Standard\n"
                       "data type = {}\n"
                       "interleave = bsq\n"
                       "byte order = 0\n",
                       cols,
                       rows,
                       type->code);
}

} // namespace gr::gpudsp::formats
