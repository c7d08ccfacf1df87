#include <future>

#include "app/command.hpp"
#include "app/job_options.hpp"
#include "app/job_runner.hpp"
#include "app/reports/reports.hpp"
#include "core/child_process.hpp"
#include "core/system.hpp"
#include "job/video.hpp"

namespace rayscope {
namespace {

class RenderCommand : public Command {
public:
    void declare(Arguments& arguments) override { options_.declare(arguments); }

    ExitStatus run() override {
        if (options_.ends_with_parent) system::end_with_parent();
        const FileClaims claims = options_.check();
        // NVIDIA's driver would set up eight hardware queues and take them down again, and a render needs only one.
        system::set_default_variable("CUDA_DEVICE_MAX_CONNECTIONS", "1");
        const ExitStatus status = options_.models.is_list() ? render_list(claims) : render_one(claims);
        system::exit_if_stop_requested();
        return status;
    }

private:
    /// Starting the drivers takes as long as reading a large scene.
    std::future<std::vector<DeviceChoice>> open_devices() const {
        return std::async(options_.is_dry_run ? std::launch::deferred : std::launch::async,
                          [this] { return options_.device.open_several(); });
    }

    FileClaims with_files_of(const PreparedJob& work, FileClaims claims) const {
        claim_files(work.scene, claims);
        for (const auto& file : options_.files_of(work.job)) claims.write_with_folders("the output", file);
        return claims;
    }

    JobResult render(JobRunner& runner, PreparedJob& work) const {
        JobResult result = runner.run(std::move(work.scene), work.job);
        for (const auto& video : options_.videos) {
            result.was_stopped = result.was_stopped ||
                                 !encode_video(with_model_name(video, work.job.names.model), *work.job.frames[0].frame,
                                               work.job.frames.size(), options_.sequence.fps(), system::stop_requested);
        }
        if (work.views_file && !result.was_stopped) work.views_file();
        return result;
    }

    ExitStatus render_one(const FileClaims& claims) const {
        const std::filesystem::path& model = options_.models.all().front();
        // A name that cannot be written is refused before a large scene is loaded.
        if (const auto files = options_.has_numbers() ? std::nullopt : options_.foresee_files(model)) {
            FileClaims early = claims;
            for (const auto& file : *files) early.write_with_folders("the output", file);
        }
        auto devices = open_devices();
        PreparedJob work = options_.prepare(model);
        const FileClaims all_claims = with_files_of(work, claims);
        if (options_.is_dry_run) {
            if (options_.output.json_file()) claims.create_folders();
            print_recipe(work.scene, work.job);
            return ExitStatus::success;
        }
        JobRunner runner(devices.get(), options_.prints_progress);
        all_claims.create_folders();
        report_job(work.job, render(runner, work), options_.output);
        return ExitStatus::success;
    }

    /// A file appears only when it is whole, and a list leaves no unfinished picture, so the files' existence tells.
    bool is_finished(const std::vector<std::filesystem::path>& files) const {
        std::error_code is_missing;
        return !options_.models.overwrites() && std::ranges::all_of(files, [&](const auto& file) {
            const std::filesystem::path folder = file.parent_path(), video = folder.parent_path() / folder.stem();
            // A finished video's frames have been deleted.
            return is_regular_file(file, is_missing) ||
                   (is_video(video) && frames_of_video(video).parent_path() == folder);
        });
    }

    /// Reports the models that are known to be finished without loading them, and returns the others.
    std::vector<std::filesystem::path> unfinished_models(ListReport& report) const {
        options_.check_names();
        std::vector<std::filesystem::path> models;
        for (const auto& model : options_.models.own_share()) {
            if (const auto files = options_.foresee_files(model); files && is_finished(*files)) {
                report.add_skipped(model);
            } else {
                models.push_back(model);
            }
        }
        return models;
    }

    /// Throws if the file lies beside one of the models, and is a part of it. `known` has the folders seen so far.
    void check_neighbours(const std::filesystem::path& file, std::map<std::filesystem::path, FileClaims>& known) const {
        std::error_code missing;
        if (!exists(file, missing)) return;
        const auto [entry, is_new] = known.try_emplace(absolute(file).parent_path());
        for (const auto& model :
             is_new ? options_.models.in_folder(entry->first) : std::vector<std::filesystem::path>()) {
            try {
                entry->second.read("a file of another model", load_scene(model, options_.scene.load_options()).files);
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is reported when its turn comes.
            }
        }
        entry->second.write("the output", file);
    }

    ExitStatus render_list(const FileClaims& claims) const {
        ListReport report(options_.output);
        const std::vector<std::filesystem::path> models = unfinished_models(report);
        if (!options_.is_dry_run || options_.output.json_file()) claims.create_folders();
        if (options_.is_dry_run) {
            options_.output.write(fmt::format("{} of the models would be loaded\n", models.size()),
                                  {{"unfinished", models}});
            return ExitStatus::success;
        }
        if (models.empty()) return report.finish(false);
        auto devices = open_devices();
        // The next model is read while the device renders this one.
        const auto start_loading = [&](size_t index) {
            return std::async(std::launch::async, [this, model = models[index]] { return options_.prepare(model); });
        };
        std::future<PreparedJob> next = start_loading(0);
        JobRunner runner(devices.get(), options_.prints_progress);
        std::map<std::filesystem::path, FileClaims> neighbours;
        for (size_t i = 0; i < models.size() && !system::stop_requested(); ++i) {
            std::future<PreparedJob> current = std::exchange(next, {});
            current.wait();
            if (i + 1 < models.size()) next = start_loading(i + 1);
            try {
                PreparedJob work = current.get();
                if (is_finished(options_.files_of(work.job))) {
                    report.add_skipped(models[i]);
                    continue;
                }
                const FileClaims all_claims = with_files_of(work, claims);
                for (const auto& file : options_.files_of(work.job)) check_neighbours(file, neighbours);
                all_claims.create_folders();
                const JobResult result = render(runner, work);
                if (!result.was_stopped)
                    report.add_rendered(models[i], text_of_job(work.job, result), json_of_job(work.job, result));
            } catch (const Error& error) {
                report.add_failed(models[i], error.what());
            } catch (const std::bad_alloc&) {
                report.add_failed(models[i], "out of memory");
            }
        }
        return report.finish(system::stop_requested());
    }

    void print_recipe(const Scene& scene, const RenderJob& job) const {
        if (job.view.renders(Layer::picture)) warn_if_dark(scene);
        const Recipe recipe = recipe_of_job(scene, job);
        check_expected_recipe(job, recipe);
        std::string text;
        for (const auto& [name, value] : recipe) text += fmt::format("{:<15}{}\n", name, value);
        options_.output.write(text, {{"recipe", recipe}});
    }

    JobOptions options_;
};

}  // namespace

std::unique_ptr<Command> render_command() {
    return std::make_unique<RenderCommand>();
}

}  // namespace rayscope
