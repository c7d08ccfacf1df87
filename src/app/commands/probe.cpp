#include "measure/probe.hpp"

#include "app/command.hpp"
#include "app/device_options.hpp"
#include "app/output.hpp"
#include "core/parse.hpp"

namespace rayscope {
namespace {

class ProbeCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.option("--ms", "N", "How long each operation is repeated for. Default: 200",
                         [this](auto& text) { ms_each_ = parse_number(text, 0, 60'000); });
        output_.declare_for_report(arguments);
        device_.declare_device(arguments);
    }

    ExitStatus run() override {
        output_.check();
        const Context context = device_.open();
        const Device& device = context.device();
        Report report{"rayscope probe", {{"device", describe(device)}}};
        Table table{"Times, in ms", {"group", "operation", "median", "min", "max", "repeats", "rate", "unit"}};
        table.legend =
            "median, min and max are taken over the repeats. rate is the speed at the median, in the unit beside it.";
        Json json = json_of_run(device, strategy_for(device));
        std::map<std::string, std::vector<std::pair<std::string, double>>> bars;
        for (const auto& [group, name, ms, amount, unit] : probe(context)) {
            const auto at = [&ms = ms](double fraction) {
                return ms.empty() ? std::nullopt : std::optional(quantile(ms, fraction));
            };
            const auto rate = unit.empty() || ms.empty() ? std::nullopt : std::optional(1000 * amount / *at(0.5));
            table.rows.push_back({group,
                                  name,
                                  {at(0.5), 4},
                                  {at(0), 4},
                                  {at(1), 4},
                                  {ms.size(), 0},
                                  rate ? Cell(rate, 1) : Cell(""),
                                  rate ? unit + "/s" : ""});
            json["probes"].push_back({{"group", group},
                                      {"name", name},
                                      {"median_ms", json_or_null(at(0.5))},
                                      {"min_ms", json_or_null(at(0))},
                                      {"max_ms", json_or_null(at(1))},
                                      {"repeats", ms.size()},
                                      {"rate", json_or_null(rate)},
                                      {"rate_unit", table.rows.back().back().text}});
            if (!ms.empty()) bars[group].emplace_back(name, *at(0.5));
        }
        report.tables = {table};
        for (const auto& [group, medians] : bars) report.plots.push_back({"Medians: " + group, bar_plot(medians)});
        output_.write(report, json);
        return ExitStatus::success;
    }

private:
    std::vector<ProbeTimes> probe(const Context& context) const {
        ProgressBar bar("Probing");
        return probe_runtime(context, ms_each_, [&](double fraction) { bar.show(fraction); });
    }

    DeviceOptions device_;
    Output output_;
    double ms_each_ = 200;
};

}  // namespace

std::unique_ptr<Command> probe_command() {
    return std::make_unique<ProbeCommand>();
}

}  // namespace rayscope
