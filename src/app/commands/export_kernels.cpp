#include "app/command.hpp"
#include "app/output.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "render/interface.hpp"

namespace rayscope {
namespace {

class ExportKernelsCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.option(
            "FOLDER", "", "Where to write them; give it to --kernels afterwards",
            [this](auto& text) { folder_ = text; }, Arguments::Need::required);
    }

    ExitStatus run() override {
        const TextFiles files = read_kernel_sources().files;
        for (const auto& [name, text] : files) {
            if (const std::filesystem::path path = folder_ / name; exists(path) && read_file(path) != text)
                throw Error("{}: it differs from the built-in file, so nothing was written; choose another folder",
                            path.string());
        }
        for (const auto& [name, text] : files) write_file_and_folders(folder_ / name, text);
        Output().print_text(fmt::format("wrote {} files to {}\n", files.size(), folder_.string()));
        return ExitStatus::success;
    }

private:
    std::filesystem::path folder_;
};

}  // namespace

std::unique_ptr<Command> export_kernels_command() {
    return std::make_unique<ExportKernelsCommand>();
}

}  // namespace rayscope
