#include "app/time_options.hpp"

#include "app/values.hpp"

namespace rayscope {

void TimeOptions::declare(Arguments& arguments) {
    arguments.group("Time");
    arguments.option("--animation", "INDEX|NAME", "Which of a glTF file's animations",
                     [this](auto& text) { animation = text; });
    arguments.option("--time", "SECONDS", "The moment of the animation and the camera path",
                     [this](auto& text) { seconds = parse_number(text, 0, 1e6); });
}

}  // namespace rayscope
