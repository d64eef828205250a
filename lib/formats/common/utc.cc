// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/common/utc.h"

#include "core/samples/require.h"
#include "formats/common/text.h"

#include <fmt/format.h>

#include <cmath>
#include <ctime>

namespace gr::gpudsp::formats {

std::optional<written_time> parse_utc(const std::string& text)
{
    std::tm fields{};
    const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
    if (rest == nullptr) {
        return std::nullopt;
    }
    std::tm day = fields;
    day.tm_sec = 0;
    if (timegm(&day); day.tm_mday != fields.tm_mday) {
        return std::nullopt; // the month has no such day
    }
    // By hand, because strtod() follows the locale.
    double digits = 0;
    double scale = 1;
    for (rest += *rest == '.' ? 1 : 0; *rest >= '0' && *rest <= '9'; ++rest) {
        if (scale < 1e15) {
            digits = 10 * digits + (*rest - '0');
            scale *= 10;
        }
    }
    std::tm zone{};
    if ((*rest == '+' || *rest == '-') && strptime(rest, "%z", &zone) == nullptr) {
        return std::nullopt;
    }
    return written_time{ { timegm(&fields) - zone.tm_gmtoff, digits / scale }, 1 / scale };
}

std::optional<timestamp> parse_mjd(const std::string& text)
{
    const std::size_t point = std::min(text.size(), text.find('.'));
    const std::string decimals = text.substr(std::min(text.size(), point + 1));
    if (point == 0 || point > 6 ||
        (text.substr(0, point) + decimals).find_first_not_of("0123456789") != std::string::npos) {
        return std::nullopt;
    }
    long double fraction = 0;
    for (auto digit = decimals.rbegin(); digit != decimals.rend(); ++digit) {
        fraction = (fraction + (*digit - '0')) / 10;
    }
    return timestamp::from_mjd(std::stoi(text.substr(0, point)))
        .advanced(std::llround(fraction * 86400e12L), 1e12);
}

timestamp stated_time(const char* parameter, const std::string& text)
{
    constexpr std::size_t longest = 64;
    const char* utc = R"(^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?$)";
    std::optional<timestamp> time = parse_mjd(text);
    if (const auto written = parse_utc(text);
        written && text.size() <= longest && !find_pattern(text, utc).empty()) {
        time = written->time;
    }
    if (!time || time->seconds < 0) {
        reject("{} is {:?}; give a time after 1970, in UTC like 2020-01-01T00:16:40.5 or "
               "as an MJD like 58849.0116",
               parameter,
               text);
    }
    return *time;
}

std::optional<std::string> utc_text(const timestamp& time)
{
    constexpr std::int64_t picoseconds_a_second = 1'000'000'000'000;
    if (!(time.fraction >= 0 && time.fraction < 1)) {
        return std::nullopt;
    }
    const std::int64_t picoseconds = std::llround(time.fraction * picoseconds_a_second);
    const std::time_t seconds = time.seconds + picoseconds / picoseconds_a_second;
    std::tm fields{};
    if (gmtime_r(&seconds, &fields) == nullptr || fields.tm_year < -1900 ||
        fields.tm_year > 9999 - 1900) {
        return std::nullopt;
    }
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:012}Z",
                       fields.tm_year + 1900,
                       fields.tm_mon + 1,
                       fields.tm_mday,
                       fields.tm_hour,
                       fields.tm_min,
                       fields.tm_sec,
                       picoseconds % picoseconds_a_second);
}

} // namespace gr::gpudsp::formats
