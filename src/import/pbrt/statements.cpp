#include "import/pbrt/statements.hpp"

#include "core/cancellation.hpp"
#include "import/text.hpp"

namespace rayscope::import::pbrt {
namespace {

struct Token {
    enum class Kind { end, word, string, open, close };

    Kind kind = Kind::end;
    std::string_view text;
    size_t line = 0;
};

class Tokens {
public:
    Tokens(std::string_view text, FileLocation file) : file_(std::move(file)) {
        file_.in_errors([&] { rest_ = utf8_text(text); });
        next();
    }

    const Token& peek() const { return ahead_; }
    Token next() { return std::exchange(ahead_, scan()); }
    FileLocation place_of(const Token& token) const { return {file_.included_file, token.line}; }

    bool skip(Token::Kind kind) {
        if (ahead_.kind != kind) return false;
        next();
        return true;
    }

private:
    std::string_view take(size_t length) {
        const std::string_view taken = rest_.substr(0, length);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    Token scan() {
        while (!rest_.empty() && std::string_view(" \t\r\n#").find(rest_[0]) != std::string_view::npos) {
            line_ += rest_[0] == '\n' || (rest_[0] == '\r' && !rest_.starts_with("\r\n"));
            take(rest_[0] == '#' ? rest_.find_first_of("\r\n") : 1);
        }
        if (rest_.empty()) return {Token::Kind::end, "", line_};
        if (rest_[0] == '[' || rest_[0] == ']')
            return {rest_[0] == '[' ? Token::Kind::open : Token::Kind::close, take(1), line_};
        if (rest_[0] != '"')
            return {Token::Kind::word, take(std::ranges::find_if(rest_, ends_word) - rest_.begin()), line_};
        const size_t end = rest_.find_first_of("\"\r\n", 1);
        if (end == rest_.npos || rest_[end] != '"')
            FileLocation{file_.included_file, line_}.fail("a string has no closing quote");
        return {Token::Kind::string, take(end + 1).substr(1, end - 1), line_};
    }

    static bool ends_word(char c) {
        return is_space(c) || c == '\n' || c == '\r' || c == '"' || c == '[' || c == ']' || c == '#';
    }

    std::string_view rest_;
    FileLocation file_;
    size_t line_ = 1;
    Token ahead_;
};

/// What follows a keyword, before any parameters.
struct Form {
    int numbers = 0;
    int texts = 0;
};

const std::map<std::string_view, Form>& forms() {
    static const std::map<std::string_view, Form> all = {{"Accelerator", {0, 1}},
                                                         {"ActiveTransform", {}},
                                                         {"AreaLightSource", {0, 1}},
                                                         {"Attribute", {0, 1}},
                                                         {"AttributeBegin", {}},
                                                         {"AttributeEnd", {}},
                                                         {"Camera", {0, 1}},
                                                         {"ColorSpace", {0, 1}},
                                                         {"ConcatTransform", {16}},
                                                         {"CoordSysTransform", {0, 1}},
                                                         {"CoordinateSystem", {0, 1}},
                                                         {"Film", {0, 1}},
                                                         {"Identity", {}},
                                                         {"Import", {0, 1}},
                                                         {"Include", {0, 1}},
                                                         {"Integrator", {0, 1}},
                                                         {"LightSource", {0, 1}},
                                                         {"LookAt", {9}},
                                                         {"MakeNamedMaterial", {0, 1}},
                                                         {"MakeNamedMedium", {0, 1}},
                                                         {"Material", {0, 1}},
                                                         {"MediumInterface", {0, 1}},
                                                         {"NamedMaterial", {0, 1}},
                                                         {"ObjectBegin", {0, 1}},
                                                         {"ObjectEnd", {}},
                                                         {"ObjectInstance", {0, 1}},
                                                         {"Option", {}},
                                                         {"PixelFilter", {0, 1}},
                                                         {"ReverseOrientation", {}},
                                                         {"Rotate", {4}},
                                                         {"Sampler", {0, 1}},
                                                         {"Scale", {3}},
                                                         {"Shape", {0, 1}},
                                                         {"Texture", {0, 3}},
                                                         {"Transform", {16}},
                                                         {"TransformBegin", {}},
                                                         {"TransformEnd", {}},
                                                         {"TransformTimes", {2}},
                                                         {"Translate", {3}},
                                                         {"WorldBegin", {}},
                                                         {"WorldEnd", {}}};
    return all;
}

double take_number(Tokens& tokens) {
    const Token token = tokens.next();
    const auto number = token.kind == Token::Kind::word ? parse_number(token.text) : std::nullopt;
    if (token.kind == Token::Kind::end) tokens.place_of(token).fail("the file ends in the middle of a statement");
    if (!number || !(std::abs(*number) < 1e30))
        tokens.place_of(token).fail("expected a finite number, not \"{}\"", printable(token.text));
    return *number;
}

Parameter take_parameter(Tokens& tokens) {
    const Token declaration = tokens.next();
    Words words(declaration.text, declaration.line);
    Parameter parameter{.place = tokens.place_of(declaration)};
    parameter.type = words.next();
    parameter.name = words.next();
    if (parameter.name.empty() || !words.empty())
        parameter.place.fail("expected a parameter such as \"float radius\", not \"{}\"", printable(declaration.text));
    const auto take_value = [&] {
        const Token& token = tokens.peek();
        if (token.kind == Token::Kind::string || token.text == "true" || token.text == "false") {
            parameter.texts.emplace_back(tokens.next().text);
        } else {
            parameter.numbers.push_back(take_number(tokens));
        }
    };
    if (!tokens.skip(Token::Kind::open)) {
        take_value();
        return parameter;
    }
    while (!tokens.skip(Token::Kind::close)) take_value();
    return parameter;
}

Statement take_statement(Tokens& tokens, bool is_first) {
    const Token keyword = tokens.next();
    Statement statement{.keyword = std::string(keyword.text), .place = tokens.place_of(keyword)};
    const auto form = forms().find(keyword.text);
    // A stranger's scene could include any file, so its words are not shown until it has proved to be of this format.
    if (form == forms().end() && is_first) statement.place.fail("not a pbrt file: it does not start with a statement");
    if (form == forms().end()) statement.place.fail("\"{}\" is no statement of pbrt-v4", printable(keyword.text));

    const bool has_brackets = form->second.numbers > 0 && tokens.skip(Token::Kind::open);
    for (int i = 0; i < form->second.numbers; ++i) statement.numbers.push_back(take_number(tokens));
    if (has_brackets && !tokens.skip(Token::Kind::close))
        statement.place.fail("{} needs {} numbers", keyword.text, form->second.numbers);
    for (int i = 0; i < form->second.texts; ++i) {
        if (tokens.peek().kind != Token::Kind::string) statement.place.fail("{} needs a name in quotes", keyword.text);
        statement.texts.emplace_back(tokens.next().text);
    }
    if (keyword.text == "ActiveTransform" ||
        (keyword.text == "MediumInterface" && tokens.peek().kind == Token::Kind::string))
        statement.texts.emplace_back(tokens.next().text);
    while (tokens.peek().kind == Token::Kind::string) statement.parameters.add(take_parameter(tokens));
    return statement;
}

}  // namespace

const Parameter& Statement::require(const std::string& name) const {
    const Parameter* parameter = parameters.find(name);
    if (!parameter) place.fail("this {} needs the parameter \"{}\"", keyword, name);
    return *parameter;
}

void Statement::warn_of_unused(Scene& scene, std::string_view kind, std::string_view type) const {
    parameters.warn_of_unused(scene, fmt::format("the {} \"{}\"", kind, printable(type)));
}

void parse_statements(std::string_view text, const FileLocation& file,
                      const std::function<void(const Statement&)>& handle) {
    Tokens tokens(text, file);
    for (bool is_first = true; tokens.peek().kind != Token::Kind::end; is_first = false) {
        stop_if_cancelled();
        const Statement statement = take_statement(tokens, is_first);
        statement.place.in_errors([&] { handle(statement); });
    }
}

}  // namespace rayscope::import::pbrt
