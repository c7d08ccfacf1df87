#pragma once

#include <functional>
#include <string>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace rayscope {

/// Declares a subcommand's arguments. CLI11 is slow to compile, so only main.cpp includes it.
class Arguments {
public:
    /// Takes an argument's text. An Error that it throws is reported as bad usage of that argument.
    using Reader = std::function<void(const std::string&)>;
    enum class Need { optional, required, repeatable };

    explicit Arguments(CLI::App& app) : app_(app) {}

    /// The heading in the help of those that follow.
    void group(std::string heading) { heading_ = std::move(heading); }

    /// A name without dashes is positional. If that is repeatable, it takes one or more words.
    void option(const std::string& name, const std::string& value, const std::string& help, const Reader& read,
                Need need = Need::optional);
    void flag(const std::string& name, const std::string& help, bool& is_given);

private:
    CLI::App& app_;
    std::string heading_ = "Options";
};

}  // namespace rayscope
