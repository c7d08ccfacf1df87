#include "app/display_options.hpp"

#include "app/values.hpp"

namespace rayscope {

void DisplayOptions::declare(Arguments& arguments) {
    arguments.option("--exposure", "EV|auto", "In stops; for the screen, PNG and JPEG", [this](auto& text) {
        auto_exposure_ = text == "auto";
        stops_ = auto_exposure_ ? 0 : parse_number(text, -64, 64);
    });
    arguments.option("--tonemap", "NAME", list_names(names_of(ToneMap{})),
                     [this](auto& text) { tone_map_ = parse_name<ToneMap>(text); });
}

DisplaySettings DisplayOptions::applied_to(DisplaySettings display) const {
    if (stops_) std::tie(display.auto_exposure, display.exposure) = std::pair(auto_exposure_, *stops_);
    display.tone_map = tone_map_.value_or(display.tone_map);
    return display;
}

}  // namespace rayscope
