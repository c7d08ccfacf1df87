// scripts/rayscope-slurm, with an sbatch that runs each job at once.

#include "core/files.hpp"
#include "core/parse.hpp"
#include "pictures_fixture.hpp"

namespace rayscope::test {
namespace {

using testing::HasSubstr;

class Slurm : public Pictures {
protected:
    Slurm() {
        add_program("squeue", "");
        add_program("scontrol", "cat slurm.conf");
        // The jobs are numbered from 1. The script after-task, if there is one, runs after each task.
        add_program("sbatch", R"(
            cat >job
            echo "$*" >>submitted
            for word; do [[ $word == --array=* ]] && tasks=${word#*=}; done
            tasks=${tasks%\%*}
            for task in ${tasks//,/ }; do
                [[ $task == "$DYING_TASK" ]] || SLURM_ARRAY_TASK_ID=$task bash job >&2 || touch failed
                [[ ! -e after-task ]] || bash after-task
            done
            [[ $tasks || $DYING_TASK || -e failed ]] || bash job >&2
            wc -l <submitted)");
    }

    Outcome submit(const std::string& arguments, const std::string& dying_task = "") const {
        Process script(
            {"sh", "-c", "export PATH=\"$PWD/bin:$PATH\" RAYSCOPE=\"$1\" DYING_TASK=$2; exec \"$0\" " + arguments,
             project_file("scripts/rayscope-slurm"), RAYSCOPE_PROGRAM, dying_task},
            folder / "slurm.log");
        const int status = script.exit_status().value_or(-1);
        return {status, script.output()};
    }

private:
    void add_program(const std::string& name, const std::string& text) const {
        permissions(folder.write("bin/" + name, "#!/bin/bash\n" + text), std::filesystem::perms::owner_all);
    }
};

TEST_F(Slurm, ADeadTaskIsRunAgainAndTheMergeIsTheSingleRender) {
    const std::string command = "--tasks 3 corner.toml --spp 32 -o a.exr --checkpoint-interval 5";
    EXPECT_THAT(submit(command, "1").out, HasSubstr("the tasks 0,1,2\n"));
    EXPECT_FALSE(exists(folder / "a.exr"));
    EXPECT_THAT(submit(command).out, HasSubstr("the tasks 1\n"));
    json_of("render corner.toml --spp 32 -o whole.exr");
    EXPECT_LT(difference("whole.exr", "a.exr"), rounding);
}

TEST_F(Slurm, TheFinalJobDenoises) {
    EXPECT_EQ(submit("--tasks 2 corner.toml --spp 8 --denoise -o a.exr").status, 0);
    json_of("render corner.toml --spp 8 --denoise -o whole.exr");
    EXPECT_LT(difference("whole.exr", "a.exr"), 0.01);
    EXPECT_THAT(submit("--tasks 2 corner.toml --spp 8 --denoise --denoiser=filter -o b.exr"),
                testing::FieldsAre(2, HasSubstr("need --frames"), ""));
}

TEST_F(Slurm, ASequenceIsNeverMadeOfTwoScenes) {
    const std::string command = "--tasks 2 corner.toml --spp 2 --frames 4 -o 'a#.png'";
    const std::string scene = read_file(folder / "corner.toml");
    submit(command, "1");
    folder.write("corner.toml", scene + "\n[material.new]");
    EXPECT_THAT(submit(command), testing::FieldsAre(1, HasSubstr("the scene has changed"), ""));
    folder.write("corner.toml", scene);
    EXPECT_EQ(submit(command).status, 0);
    EXPECT_TRUE(exists(folder / "a0.png") && exists(folder / "a3.png"));
}

TEST_F(Slurm, ATaskRefusesASceneThatWasEditedAfterItsSubmission) {
    folder.write("after-task", "sed -i s/0.216/0.9/ corner.toml");
    EXPECT_THAT(submit("--tasks 2 corner.toml --spp 2 --frames 4 -o 'a#.png'").out,
                HasSubstr("another scene, or its files have changed"));
    EXPECT_TRUE(exists(folder / "a#.png.parts/work/frames/a1.png"));
    EXPECT_FALSE(exists(folder / "a#.png.parts/work/frames/a2.png"));
    EXPECT_FALSE(exists(folder / "a0.png"));
}

TEST_F(Slurm, MoreTasksThanAnArrayHoldsAreThrottledInSeveral) {
    folder.write("slurm.conf", "MaxArraySize            = 2\nMaxJobCount             = 10000\n");
    const Outcome outcome = submit("--tasks 5%3 corner.toml --spp 10 -o a.exr");
    EXPECT_THAT(outcome.out, HasSubstr("job 2 renders the tasks 2,3\n"));
    using testing::EndsWith;
    EXPECT_THAT(split(read_file(folder / "submitted"), '\n'),
                testing::ElementsAre(EndsWith("--array=0,1%3"), EndsWith("--array=0,1%3 --dependency=afterany:1"),
                                     EndsWith("--array=0%3 --dependency=afterany:2"),
                                     HasSubstr("--dependency=afterok:1:2:3 "), ""));
    EXPECT_EQ(attribute("a.exr", "samples.picture"), "0-9");
}

TEST_F(Slurm, TheLimitsOnArraysComeFromTheClusterAndFromSbatchsOptions) {
    folder.write("slurm.conf", "MaxArraySize = 0");
    EXPECT_THAT(submit("--tasks 2 corner.toml --spp 2 -o a.exr"), testing::FieldsAre(1, HasSubstr("MaxArraySize"), ""));
    EXPECT_EQ(submit("--tasks 2%0 corner.toml --spp 2 -o a.exr").status, 2);
    folder.write("slurm.conf", "MaxArraySize = 9\nSchedulerParameters = defer,max_array_tasks=1");
    EXPECT_THAT(submit("--tasks 2 corner.toml --spp 2 -o a.exr -- --array=%4").out, HasSubstr("the tasks 1\n"));
    EXPECT_THAT(read_file(folder / "submitted"), HasSubstr("--array=0%4\n"));
}

TEST_F(Slurm, TheTasksShareAListOfModels) {
    folder.write("list", "card.toml\ncorner.toml\nslide.gltf\n");
    const std::string command =
        "--tasks 2 --models list --views orbit:2 --size 8x8 --spp 1 -o 'out/{name}/#.png' -o 'out/{name}/#.exr'";
    EXPECT_EQ(submit(command, "1").status, 0);
    EXPECT_TRUE(exists(folder / "out/card/1.png") && exists(folder / "out/slide/1.exr"));
    EXPECT_FALSE(exists(folder / "out/corner"));
    EXPECT_THAT(submit(command).out, testing::AllOf(HasSubstr("skipped 2"), HasSubstr("rendered 1 of 1")));
    EXPECT_TRUE(exists(folder / "out/corner/1.png"));
    for (const std::string views : {"--views orbit:2", "--camera all"})
        EXPECT_EQ(submit("--tasks 2 card.toml --spp 2 -o a.png " + views).status, 2);
}

TEST_F(Slurm, NamesMayStartWithADash) {
    folder.write("-corner.toml", read_file(folder / "corner.toml"));
    EXPECT_EQ(submit("--tasks 2 -corner.toml --spp 2 -o -a.exr").status, 0);
    EXPECT_EQ(attribute("-a.exr", "samples.picture"), "0-1");
    EXPECT_EQ(submit("--tasks 1 -corner.toml --spp 2 --frames 2 --output='-b#.pfm'").status, 0);
    EXPECT_TRUE(exists(folder / "-b0.pfm") && exists(folder / "-b1.pfm"));
}

TEST_F(Slurm, WhatRenderRefusesIsNotSubmitted) {
    EXPECT_THAT(submit("--tasks 2 corner.toml --spp 64 --noise 0.1 -o a.exr"),
                testing::FieldsAre(2, HasSubstr("--noise needs --frames"), ""));
    EXPECT_EQ(submit("--tasks 2 absent.toml --spp 2 -o a.png").status, 1);
    EXPECT_EQ(submit("--tasks 2 corner.toml --spp 2 -o a.png --aov picture,depth").status, 2);
    EXPECT_FALSE(exists(folder / "job"));
}

TEST_F(Slurm, ADryRunGivesTheRecipeAndNeedsNoDevice) {
    const nlohmann::json result = json_of("render corner.toml -o a.exr --seed 5 --dry-run", "OCL_ICD_VENDORS=bin");
    EXPECT_EQ(result["recipe"]["seed"], "5");
    EXPECT_FALSE(exists(folder / "a.exr"));
    json_of("render corner.toml -o a.exr");
    EXPECT_EQ(result["recipe"]["scene"], attribute("a.exr", "recipe.scene"));
}

}  // namespace
}  // namespace rayscope::test
