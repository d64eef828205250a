// SPDX-License-Identifier: GPL-3.0-or-later
// The one place that calls CFITSIO.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gr::gpudsp::formats {

class input_file;

struct fits_column {
    std::string name;
    std::string form; //!< TFORM, such as "1D" or "512E"
    std::string unit{};
    std::vector<std::int64_t> dimensions{}; //!< TDIM, with the fastest axis first
};

//! Where a column's values lie in a row, for those who read a table on many threads.
struct fits_cell {
    char type = 0; //!< TFORM's letter
    std::int64_t values = 0;
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
    double zero = 0;  //!< TZERO
    double scale = 1; //!< TSCAL
};

/*!
 * A FITS file, and a current HDU in it. Paths are plain names, whatever they hold. Rows count from
 * 0. A fault is a std::runtime_error with the file's name and CFITSIO's words.
 */
class fits_file
{
public:
    //! It keeps a reference to `file`.
    static fits_file open(const input_file& file);
    //! With an empty primary HDU. A file that exists is emptied in place, so it may be the .part
    //! of an output_files: flush() this before its complete().
    static fits_file create(const std::string& path);
    //! The same without a file. `name` is for messages.
    static fits_file in_memory(const std::string& name);

    fits_file(fits_file&&) noexcept;
    fits_file& operator=(fits_file&&) noexcept;
    ~fits_file();

    //! Makes the file whole as it stands.
    void flush();
    //! All of a file that is in memory.
    std::string bytes();

    void move_to_primary();
    //! False, and at the last HDU, if there is no such binary table.
    bool move_to_table(const std::string& name);
    //! Appends a binary table without rows, and moves to it.
    void add_table(const std::string& name, const std::vector<fits_column>& columns);

    //! Adds or replaces a key. Text is cut to fit one card, with `_` for bytes outside ASCII.
    void set_text(const char* key, const std::string& value, const char* comment = "");
    void set_integer(const char* key, std::int64_t value, const char* comment = "");
    //! To the last bit.
    void set_real(const char* key, double value, const char* comment = "");
    //! Empty if the key is absent.
    std::string text(const char* key) const;
    //! Nothing if the key is absent or no finite number, as PSRFITS's `*` is.
    std::optional<double> number(const char* key) const;

    std::int64_t rows() const;
    //! The byte at which the current HDU's data starts.
    std::int64_t data_offset() const;
    std::optional<fits_cell> cell(const std::string& column) const;

    //! `Value` is std::uint8_t, std::int16_t, std::int32_t, float or double. The table grows.
    template <typename Value>
    void write(const std::string& column, std::int64_t row, const Value* values, std::size_t count);
    template <typename Value>
    void write(const std::string& column, std::int64_t row, const std::vector<Value>& values)
    {
        write(column, row, values.data(), values.size());
    }
    //! One number, which becomes the column's type.
    void write(const std::string& column, std::int64_t row, double value)
    {
        write(column, row, &value, 1);
    }
    void write_text(const std::string& column, std::int64_t row, const std::string& value);

private:
    struct state;

    explicit fits_file(std::unique_ptr<state> opened);
    //! From 1, or 0 if there is none.
    int find_column(const std::string& column) const;
    int column_number(const std::string& column) const;

    std::unique_ptr<state> d_state;
};

} // namespace gr::gpudsp::formats
