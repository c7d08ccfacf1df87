#include "app/baseline.hpp"
#include "app/command.hpp"
#include "app/reports/reports.hpp"
#include "core/files.hpp"

namespace rayscope {
namespace {

/// A small kernel's time varies more than a rendered frame's, so a test may take this long to get a narrow interval.
constexpr double patience_ms = 20'000;

class CompareCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.option(
            "FILE", "", "An experiment, in TOML: buffers, and variants of kernels that use them",
            [this](auto& text) { path_ = text; }, Arguments::Need::required);
        experiments_.declare(arguments);
        baseline_.declare(arguments);
        timeline_.declare(arguments);
        output_.declare_for_report(arguments);
        device_.declare_device(arguments);
    }

    ExitStatus run() override {
        FileClaims claims = output_.check();
        timeline_.claim_file(claims);
        baseline_.read("compare", "variants");
        const compare::ExperimentFile file = compare::read_experiment_file(path_);
        claims.read("a file of the experiment", file.files);

        timeline_.start();
        const Context context = device_.open();
        compare::DeviceArrays arrays(context, file.arrays);
        compare::Workloads variants = compare::prepare_variants(file, arrays);
        CompareFindings findings{path_.filename().string(), context.device(), variants,
                                 Criteria().shared_among(variants.size() - 1)};
        for (size_t i = 1; i < variants.size(); ++i) {
            ProgressBar bar(fmt::format("Timing variant {} of {}", i + 1, variants.size()));
            findings.outcomes.push_back(experiments_.run(variants[i].variant().name + experiments_.describe_delay(),
                                                         variants[0], variants[i], i, findings.criteria, bar));
        }
        timeline_.write(context.device());

        Report report = report_of(findings);
        Json json = json_of(findings);
        if (!experiments_.describe_delay().empty())
            report.findings.push_back(
                fmt::format("Each variant but the first was{}.", experiments_.describe_delay().substr(1)));
        const ExitStatus status = baseline_.judge(report, json);
        output_.write(report, json);
        return status;
    }

private:
    std::filesystem::path path_;
    TimelineOption timeline_;
    ExperimentOptions experiments_{patience_ms};
    Baseline baseline_;
    Output output_;
    DeviceOptions device_;
};

}  // namespace

std::unique_ptr<Command> compare_command() {
    return std::make_unique<CompareCommand>();
}

}  // namespace rayscope
