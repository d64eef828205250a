// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/common/sky_position.h"

#include "core/samples/require.h"
#include "formats/common/text.h"

#include <fmt/format.h>

namespace gr::gpudsp::formats {
namespace {

constexpr std::size_t longest_position = 128;

struct angle {
    double size; //!< in the unit of the first field
    bool is_negative;
    bool is_sexagesimal;
    std::string unit; //!< as written after the first field; empty for a colon or a blank
};

std::optional<angle> parse_angle(const std::string& text)
{
    // Catalogues and papers have their own minus sign, and marks for the fields.
    const char* pattern = R"(^ *(\+|-|−)? ?(\d+(?:\.\d*)?)(?![\d.])(h|d|°)?)"
                          R"((?:[: ]*(\d+(?:\.\d*)?)(?![\d.])(?:m|'|′)?)"
                          R"((?:[: ]*(\d+(?:\.\d*)?)(?:s|"|″)?)?)? *$)";
    const auto match = find_pattern(text.size() <= longest_position ? text : "", pattern);
    if (match.empty()) {
        return std::nullopt;
    }
    angle found{ 0, !match[1].empty() && match[1] != "+", !match[4].empty(), match[3] };
    double scale = 1;
    bool had_fraction = false;
    for (const int index : { 2, 4, 5 }) {
        const std::string& field = match[index];
        const double value = parsed<double>(field).value_or(0);
        // Writers round seconds up to 60.
        if ((index > 2 && value > 60) || (had_fraction && !field.empty())) {
            return std::nullopt;
        }
        had_fraction = field.find('.') != std::string::npos;
        found.size += value / scale;
        scale *= 60;
    }
    return found;
}

} // namespace

std::optional<double> parse_right_ascension(const std::string& text)
{
    const std::optional<angle> found = parse_angle(text);
    if (!found || found->is_negative) {
        return std::nullopt;
    }
    const bool in_hours = found->unit == "h" || (found->unit.empty() && found->is_sexagesimal);
    const double degrees = found->size * (in_hours ? 15 : 1);
    return degrees <= 360 ? std::optional(degrees) : std::nullopt;
}

std::optional<double> parse_declination(const std::string& text)
{
    const std::optional<angle> found = parse_angle(text);
    if (!found || found->unit == "h" || found->size > 90) {
        return std::nullopt;
    }
    return found->is_negative ? -found->size : found->size;
}

sky_position stated_position(const std::string& text)
{
    // At a comma, at the declination's sign, or after half of the fields.
    for (const char* halves : { "^(.*),(.*)$",
                                R"(^(.*\S) *((?:\+|-|−).*)$)",
                                R"(^ *(\S+) +(\S+) *$)",
                                R"(^ *(\S+ +\S+ +\S+) +(\S+ +\S+ +\S+) *$)" }) {
        if (const auto match = find_pattern(text.size() <= longest_position ? text : "", halves);
            !match.empty()) {
            const std::optional<double> along = parse_right_ascension(match[1]);
            const std::optional<double> across = parse_declination(match[2]);
            if (along && across) {
                return { *along, *across };
            }
        }
    }
    reject("position is {:?}; give J2000 right ascension and declination, like "
           "05:34:31.97,+22:00:52.1 or in degrees like 83.6332,22.0145",
           text.substr(0, longest_position));
}

} // namespace gr::gpudsp::formats
