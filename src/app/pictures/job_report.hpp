#pragma once

#include "app/output.hpp"
#include "app/picture_job.hpp"
#include "app/pictures/crew.hpp"

namespace rayscope {

struct JobResult {
    struct Written {
        Shot shot;
        uint32_t samples = 0;
    };

    std::vector<Written> written;  ///< at least one
    uint64_t resumed_samples = 0;
    double seconds = 0;
    bool was_stopped = false;  ///< before the job's end
};

void report_job(const PictureJob& job, const JobResult& result, const Crew& crew, const Output& output);

}  // namespace rayscope
