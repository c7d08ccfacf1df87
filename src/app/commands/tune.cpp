#include "app/command.hpp"
#include "app/reports/reports.hpp"
#include "core/parse.hpp"

namespace rayscope {
namespace {

class TuneCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.option("--budget", "SECONDS", "The time for the whole command. Default: 60",
                         [this](auto& text) { seconds_ = parse_number(text, 1, 1e6); });
        options_.declare(arguments);
    }

    ExitStatus run() override {
        options_.device.untuned = true;
        Workbench bench = options_.open(true);
        const Device& device = bench.renderer->device();
        const auto profile = profile_file(device);
        if (!profile) throw Error("there is nowhere to store the result: set HOME or XDG_CONFIG_HOME");
        const Tuning tuning = search(bench);
        bench.frames = tuning.settings;
        const std::vector<Choice> gains = tuning.has_winner()
                                              ? differences(strategy_for(device), tuning.confirmation->strategy)
                                              : std::vector<Choice>();
        // A search that was cut short or narrowed is no reason to forget what a wider one found.
        const bool stores = tuning.has_winner() || (tuning.untried.empty() && options_.device.choices.empty());
        if (stores) store_profile(*profile, device, gains);

        Report report = bench.start_report("tune");
        add_candidates(report, "Short trials, each against the best strategy up to that point", bench.strategy,
                       tuning.trials);
        if (tuning.confirmation)
            add_candidates(report, "The winner against the starting strategy", bench.strategy,
                           {&*tuning.confirmation, 1});
        if (!tuning.untried.empty())
            report.findings.push_back(fmt::format("A larger --budget would also try {}.", describe(tuning.untried)));
        report.findings.push_back(
            tuning.has_winner()
                ? fmt::format("Later runs on this device use {}.", gains.empty() ? "the defaults" : describe(gains))
                : "Nothing is confirmed to be faster than the starting strategy.");
        if (stores) report.findings.push_back("Stored in " + profile->string());

        Json json = bench.json();
        json.update({{"trials", Json::array()},
                     {"untried", tuning.untried.size()},
                     {"untried_choices", Json::array()},
                     {"confirmation", tuning.confirmation ? json_of(*tuning.confirmation) : Json()},
                     {"best", json_of(tuning.has_winner() ? tuning.confirmation->strategy : bench.strategy)},
                     {"profile", stores ? Json(profile->string()) : Json()}});
        for (const Choice& choice : tuning.untried) json["untried_choices"].push_back(describe({&choice, 1}));
        for (const Candidate& trial : tuning.trials) json["trials"].push_back(json_of(trial));
        options_.output.write(report, json);
        return ExitStatus::success;
    }

private:
    Tuning search(const Workbench& bench) const {
        ProgressBar bar("Tuning");
        return tune(*bench.renderer, bench.frames, bench.strategy, options_.device.choices,
                    1000 * (seconds_ - bench.load_seconds - bench.build_seconds),
                    [&](double fraction) { bar.show(fraction); });
    }

    WorkbenchOptions options_;
    double seconds_ = 60;
};

}  // namespace

std::unique_ptr<Command> tune_command() {
    return std::make_unique<TuneCommand>();
}

}  // namespace rayscope
