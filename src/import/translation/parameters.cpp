#include "import/translation/parameters.hpp"

#include <zlib.h>

#include "core/cancellation.hpp"
#include "core/files.hpp"
#include "import/limits.hpp"
#include "import/text.hpp"

namespace rayscope::import::translation {
namespace {

/// An error that has its place already.
struct PlacedError : Error {
    using Error::Error;
};

}  // namespace

void FileLocation::fail_with(const std::string& cause) const {
    if (included_file) throw PlacedError("{}:{}: {}", *included_file, line, cause);
    throw LineError(line, "{}", cause);
}

void FileLocation::in_errors(const std::function<void()>& action) const {
    try {
        action();
    } catch (const LineError&) {
        throw;
    } catch (const PlacedError&) {
        throw;
    } catch (const Error& error) {
        fail_with(error.what());
    }
}

std::span<const double> Parameter::exactly(size_t count) const {
    if (numbers.size() != count) place.fail("\"{}\" needs {} number{}", printable(name), count, count == 1 ? "" : "s");
    return numbers;
}

const std::string& Parameter::text() const {
    if (texts.size() != 1) place.fail("\"{}\" needs one string", printable(name));
    return texts[0];
}

void Parameters::add(Parameter parameter) {
    Parameter& entry = parameters_[parameter.name];
    entry = std::move(parameter);
}

const Parameter* Parameters::find(const std::string& name) const {
    const auto found = parameters_.find(name);
    if (found == parameters_.end()) return nullptr;
    found->second.is_used = true;
    return &found->second;
}

float Parameters::number(const std::string& name, float absent) const {
    const Parameter* given = find(name);
    return given ? static_cast<float>(given->exactly(1)[0]) : absent;
}

int Parameters::integer(const std::string& name, int absent, int min, int max) const {
    const Parameter* given = find(name);
    if (!given) return absent;
    const double value = given->exactly(1)[0];
    if (value != std::floor(value) || value < min || value > max)
        given->place.fail("\"{}\" must be a whole number from {} to {}", name, min, max);
    return static_cast<int>(value);
}

bool Parameters::flag(const std::string& name, bool absent) const {
    const Parameter* given = find(name);
    if (!given) return absent;
    const std::string word = lower_case(given->text());
    if (word != "true" && word != "false") given->place.fail("\"{}\" must be true or false", name);
    return word == "true";
}

std::string Parameters::text(const std::string& name, const std::string& absent) const {
    const Parameter* given = find(name);
    return given ? given->text() : absent;
}

vec3 Parameters::vector(const std::string& name, vec3 absent) const {
    const Parameter* given = find(name);
    if (!given) return absent;
    const auto numbers = given->exactly(3);
    return {numbers[0], numbers[1], numbers[2]};
}

void Parameters::ignore(std::initializer_list<const char*> names) const {
    for (const char* name : names) find(name);
}

void Parameters::ignore_all() const {
    for (const auto& entry : parameters_) entry.second.is_used = true;
}

void Parameters::warn_of_unused(Scene& scene, std::string_view owner) const {
    for (const auto& [name, parameter] : parameters_) {
        if (!parameter.is_used) warn(scene, "the parameter \"{}\" of {} is left out", printable(name), owner);
    }
}

Includes::Includes(const Source& source) : source_(source) {
    std::error_code ignored;
    open_.push_back(weakly_canonical(source.path, ignored));
}

void Includes::read(const std::string& reference, const FileLocation& place, Scene& scene,
                    const std::function<void(std::string_view, const FileLocation&)>& read) {
    stop_if_cancelled();
    std::filesystem::path path;
    std::string text;
    place.in_errors([&] {
        path = follow_reference(source_, reference);
        std::error_code ignored;
        const std::filesystem::path real = weakly_canonical(path, ignored);
        if (std::ranges::count(open_, real) > 0) throw Error("{} includes itself", path.string());
        check_limit(open_.size(), max_include_depth, "nested includes");
        check_limit(++count_, max_includes, "includes");
        text = read_unpacked(path);
        if (seen_.insert(real).second) {
            scene.files.push_back(path);
        } else {
            check_limit(repeated_bytes_ += text.size(), max_repeated_bytes, "bytes of files that are included again");
        }
        open_.push_back(real);
    });
    read(text, {std::make_shared<std::string>(path), 1});
    open_.pop_back();
}

std::string read_unpacked(const std::filesystem::path& path) {
    std::string bytes = read_file(path);
    if (extension_of(path) == ".gz") with_file_in_errors(path, [&] { bytes = inflated(bytes); });
    return bytes;
}

std::string inflated(std::string_view bytes) {
    check_limit(bytes.size(), UINT32_MAX, "compressed bytes");
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data())),
                    .avail_in = static_cast<uInt>(bytes.size())};
    constexpr int either_header = 32;
    if (inflateInit2(&stream, MAX_WBITS + either_header) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
    std::string result;
    for (int status = Z_OK; status != Z_STREAM_END;) {
        check_limit(result.size(), unpacked_size_allowance + max_compression_ratio * bytes.size(), "unpacked bytes");
        result.resize(result.size() + (stream.avail_out = 1 << 16));
        stream.next_out = reinterpret_cast<Bytef*>(&result[result.size() - stream.avail_out]);
        status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) throw Error("its compressed data is damaged or cut short");
        result.resize(result.size() - stream.avail_out);
    }
    return result;
}

}  // namespace rayscope::import::translation
