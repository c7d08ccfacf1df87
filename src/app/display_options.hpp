#pragma once

#include "app/arguments.hpp"
#include "scene/settings.hpp"

namespace rayscope {

/// `--exposure` and `--tonemap`.
class DisplayOptions {
public:
    void declare(Arguments& arguments);

    DisplaySettings applied_to(DisplaySettings display) const;

private:
    std::optional<float> stops_;
    bool auto_exposure_ = false;
    std::optional<ToneMap> tone_map_;
};

}  // namespace rayscope
