// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/common/text.h"

#include <boost/algorithm/string/case_conv.hpp>

#include <filesystem>
#include <map>
#include <regex>

namespace gr::gpudsp::formats {

std::string_view trimmed(std::string_view text)
{
    constexpr const char* blanks = " \t\r";
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string in_capitals(std::string_view text)
{
    return boost::to_upper_copy(std::string(text), std::locale::classic());
}

std::string in_lower_case(std::string_view text)
{
    return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string extension_of(const std::string& path)
{
    return in_lower_case(std::filesystem::path(path).extension().native()).erase(0, 1);
}

std::vector<std::string> find_pattern(const std::string& text, const std::string& pattern)
{
    thread_local std::map<std::string, std::regex> compiled;
    std::smatch match;
    std::regex_search(text, match, compiled.try_emplace(pattern, pattern).first->second);
    return { match.begin(), match.end() };
}

} // namespace gr::gpudsp::formats
