// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/psrfits/fits_file.h"

#include "core/samples/require.h"
#include "formats/common/text.h"
#include "formats/files/input_file.h"
#include "formats/files/output_files.h"
#include "formats/psrfits/table_header.h"

#include <fcntl.h>
#include <fitsio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

namespace gr::gpudsp::formats {
namespace {

template <typename Value>
constexpr int type_code = std::is_same_v<Value, std::uint8_t>   ? TBYTE
                          : std::is_same_v<Value, std::int16_t> ? TSHORT
                          : std::is_same_v<Value, std::int32_t> ? TINT
                          : std::is_same_v<Value, float>        ? TFLOAT
                                                                : TDOUBLE;

std::string printable(std::string text)
{
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '_');
    return text;
}

//! A quote takes two of a card's 68 places, and must not be cut in half.
std::string cut_to_card(const std::string& text)
{
    std::size_t kept = 0;
    for (std::size_t places = 0; kept < text.size(); ++kept) {
        places += text[kept] == '\'' ? 2 : 1;
        if (places > 68) {
            break;
        }
    }
    return text.substr(0, kept);
}

} // namespace

struct fits_file::state {
    explicit state(std::string name) : name(std::move(name)) {}
    state(const state&) = delete;
    state& operator=(const state&) = delete;
    ~state()
    {
        if (int ignored = 0; fits != nullptr) {
            fits_close_file(fits, &ignored);
        }
        std::free(memory); // NOLINT(cppcoreguidelines-no-malloc): CFITSIO grows it with realloc
    }

    //! Calls a function of CFITSIO's, whose last argument is the status.
    template <typename Function, typename... Arguments>
    void call(const std::string& subject, Function function, Arguments... arguments) const
    {
        int status = 0;
        errno = 0;
        function(arguments..., &status);
        check(subject, status);
    }

    void check(const std::string& subject, int status) const
    {
        if (status == 0) {
            return;
        }
        if (writes && errno != 0 && (status == WRITE_ERROR || status == FILE_NOT_CLOSED)) {
            fail_to_write(name);
        }
        std::array<char, FLEN_STATUS> words{};
        fits_get_errstatus(status, words.data());
        fits_clear_errmsg();
        if (writes) {
            fail("writing {} of {} failed (CFITSIO: {})", subject, name, words.data());
        }
        fail("{} is cut or damaged in {} (CFITSIO: {}); copy the file again",
             name,
             subject,
             words.data());
    }

    //! Even as a "disk file", CFITSIO drops a name's leading blanks, expands ~ and tries NAME.gz.
    void attach(descriptor opened)
    {
        file = std::move(opened);
        const std::string alias = fmt::format("/proc/self/fd/{}", file.get());
        call("the primary header",
             fits_open_diskfile,
             &fits,
             alias.c_str(),
             writes ? READWRITE : READONLY);
    }

    std::string name;
    bool writes = false;
    const input_file* input = nullptr;
    descriptor file;
    void* memory = nullptr;
    std::size_t memory_size = 0;
    fitsfile* fits = nullptr;
};

fits_file::fits_file(std::unique_ptr<state> opened) : d_state(std::move(opened)) {}
fits_file::fits_file(fits_file&&) noexcept = default;
fits_file& fits_file::operator=(fits_file&&) noexcept = default;
fits_file::~fits_file() = default;

fits_file fits_file::open(const input_file& file)
{
    // CFITSIO would unpack a compressed file into memory, however large.
    if (file.head(9) != "SIMPLE  =") {
        fail("{} is no FITS file; if it is compressed, unpack it", file.path());
    }
    auto own = std::make_unique<state>(file.path());
    descriptor copy(fcntl(file.handle(), F_DUPFD_CLOEXEC, 0));
    if (!copy) {
        fail("{} cannot be opened: {}", file.path(), last_system_error());
    }
    own->input = &file;
    own->attach(std::move(copy));
    return fits_file(std::move(own));
}

fits_file fits_file::create(const std::string& path)
{
    // CFITSIO creates only files that do not exist, and opens only those that have a header.
    const std::string empty = in_memory(path).bytes();
    descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    errno = file ? ENOSPC : errno;
    if (!file || ::write(file.get(), empty.data(), empty.size()) != ssize_t(empty.size())) {
        fail_to_write(path);
    }
    auto own = std::make_unique<state>(path);
    own->writes = true;
    own->attach(std::move(file));
    return fits_file(std::move(own));
}

fits_file fits_file::in_memory(const std::string& name)
{
    auto own = std::make_unique<state>(name);
    own->writes = true;
    const std::string subject = "the primary header";
    own->call(
        subject, fits_create_memfile, &own->fits, &own->memory, &own->memory_size, 0, realloc);
    own->call(subject, fits_create_img, own->fits, BYTE_IMG, 0, nullptr);
    return fits_file(std::move(own));
}

void fits_file::flush() { d_state->call("the end", fits_flush_file, d_state->fits); }

std::string fits_file::bytes()
{
    flush();
    return { static_cast<const char*>(d_state->memory), d_state->memory_size };
}

void fits_file::move_to_primary()
{
    d_state->call("the primary header", fits_movabs_hdu, d_state->fits, 1, nullptr);
}

bool fits_file::move_to_table(const std::string& name)
{
    // fits_movnam_hdu() does not tell a damaged header from an absent one.
    constexpr int most_tables = 1000;
    move_to_primary();
    for (int number = 2; number < most_tables; ++number) {
        if (d_state->input != nullptr) {
            LONGLONG next = 0;
            d_state->call("a header", fits_get_hduaddrll, d_state->fits, nullptr, nullptr, &next);
            check_table_header(*d_state->input, next, number - 1);
        }
        int type = 0;
        int status = 0;
        if (fits_movabs_hdu(d_state->fits, number, &type, &status) == END_OF_FILE) {
            fits_clear_errmsg();
            break;
        }
        d_state->check(fmt::format("the header of extension {}", number - 1), status);
        if (type == BINARY_TBL && text("EXTNAME") == name) {
            return true;
        }
    }
    return false;
}

void fits_file::add_table(const std::string& name, const std::vector<fits_column>& columns)
{
    std::vector<fits_column> own = columns; // CFITSIO's arguments are not const
    std::vector<char*> names;
    std::vector<char*> forms;
    std::vector<char*> units;
    for (fits_column& column : own) {
        names.push_back(column.name.data());
        forms.push_back(column.form.data());
        units.push_back(column.unit.data());
    }
    d_state->call(name,
                  fits_create_tbl,
                  d_state->fits,
                  BINARY_TBL,
                  0,
                  static_cast<int>(own.size()),
                  names.data(),
                  forms.data(),
                  units.data(),
                  name.c_str());
    for (std::size_t i = 0; i < own.size(); ++i) {
        std::string axes;
        for (const std::int64_t length : own[i].dimensions) {
            axes += fmt::format("{}{}", axes.empty() ? '(' : ',', length);
        }
        if (!axes.empty()) {
            set_text(fmt::format("TDIM{}", i + 1).c_str(), axes + ")");
        }
    }
}

void fits_file::set_text(const char* key, const std::string& value, const char* comment)
{
    const std::string kept = cut_to_card(printable(value));
    d_state->call(key, fits_update_key_str, d_state->fits, key, kept.c_str(), comment);
}

void fits_file::set_integer(const char* key, std::int64_t value, const char* comment)
{
    d_state->call(key, fits_update_key_lng, d_state->fits, key, value, comment);
}

void fits_file::set_real(const char* key, double value, const char* comment)
{
    const bool is_short = parsed<double>(fmt::format("{:.15g}", value)) == value;
    d_state->call(
        key, fits_update_key_dbl, d_state->fits, key, value, is_short ? -15 : -17, comment);
}

std::string fits_file::text(const char* key) const
{
    std::array<char, FLEN_VALUE> value{};
    int status = 0;
    if (fits_read_key_str(d_state->fits, key, value.data(), nullptr, &status) != 0) {
        fits_clear_errmsg();
        return "";
    }
    return std::string(trimmed(printable(value.data())));
}

std::optional<double> fits_file::number(const char* key) const
{
    // Some writers put numbers in quotes, and Fortran's exponent is D.
    std::string written = in_capitals(text(key));
    std::replace(written.begin(), written.end(), 'D', 'E');
    const auto value = parsed<double>(written.substr(written.rfind('+', 0) == 0 ? 1 : 0));
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::int64_t fits_file::rows() const
{
    LONGLONG count = 0;
    d_state->call("NAXIS2", fits_get_num_rowsll, d_state->fits, &count);
    return count;
}

std::int64_t fits_file::data_offset() const
{
    LONGLONG start = 0;
    d_state->call("a header", fits_get_hduaddrll, d_state->fits, nullptr, &start, nullptr);
    return start;
}

int fits_file::find_column(const std::string& column) const
{
    std::string pattern = column;
    int number = 0;
    int status = 0;
    if (fits_get_colnum(d_state->fits, CASEINSEN, pattern.data(), &number, &status) ==
        COL_NOT_FOUND) {
        fits_clear_errmsg();
        return 0;
    }
    d_state->check("the column " + column, status);
    return number;
}

int fits_file::column_number(const std::string& column) const
{
    const int number = find_column(column);
    d_state->check("the column " + column, number == 0 ? COL_NOT_FOUND : 0);
    return number;
}

std::optional<fits_cell> fits_file::cell(const std::string& column) const
{
    const int number = find_column(column);
    if (number == 0) {
        return std::nullopt;
    }
    // No function gives a binary column's offset.
    const FITSfile& table = *d_state->fits->Fptr;
    const tcolumn& own = table.tableptr[number - 1];
    const LONGLONG end = number < table.tfield ? table.tableptr[number].tbcol : table.rowlength;
    const std::string form = in_capitals(own.tform);
    const std::size_t letter = form.find_first_not_of(" 0123456789");
    return fits_cell{ letter == std::string::npos ? '?' : form[letter],
                      own.trepeat,
                      own.tbcol,
                      end - own.tbcol,
                      own.tzero,
                      own.tscale };
}

template <typename Value>
void fits_file::write(const std::string& column,
                      std::int64_t row,
                      const Value* values,
                      std::size_t count)
{
    const int number = column_number(column);
    // CFITSIO would go on into the next row.
    const bool fits = static_cast<std::int64_t>(count) <= cell(column).value_or(fits_cell()).values;
    d_state->check("the column " + column, fits ? 0 : BAD_ELEM_NUM);
    d_state->call("the column " + column,
                  fits_write_col,
                  d_state->fits,
                  type_code<Value>,
                  number,
                  row + 1,
                  1,
                  static_cast<LONGLONG>(count),
                  const_cast<Value*>(values)); // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

void fits_file::write_text(const std::string& column, std::int64_t row, const std::string& value)
{
    std::string own = printable(value);
    char* first = own.data();
    d_state->call("the column " + column,
                  fits_write_col_str,
                  d_state->fits,
                  column_number(column),
                  row + 1,
                  1,
                  1,
                  &first);
}

template void fits_file::write(const std::string&, std::int64_t, const std::uint8_t*, std::size_t);
template void fits_file::write(const std::string&, std::int64_t, const std::int16_t*, std::size_t);
template void fits_file::write(const std::string&, std::int64_t, const std::int32_t*, std::size_t);
template void fits_file::write(const std::string&, std::int64_t, const float*, std::size_t);
template void fits_file::write(const std::string&, std::int64_t, const double*, std::size_t);

} // namespace gr::gpudsp::formats
