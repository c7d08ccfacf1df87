#include "core/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <tuple>
#include <utility>

#include "core/error.hpp"
#include "core/stopwatch.hpp"

namespace rayscope::system {
namespace fs = std::filesystem;
namespace {

std::optional<fs::path> path_in_variable(const char* name) {
    const char* value = std::getenv(name);
    return value && *value ? std::optional<fs::path>(value) : std::nullopt;
}

std::optional<fs::path> xdg_folder(const char* variable, const char* default_below_home) {
    if (auto folder = path_in_variable(variable)) return folder;
    if (const auto home = path_in_variable("HOME")) return *home / default_below_home;
    return std::nullopt;
}

/// Returns 0 if the file does not start with a hexadecimal number.
uint32_t read_hexadecimal(const fs::path& file) {
    uint32_t number = 0;
    std::ifstream(file) >> std::hex >> number;
    return number;
}

std::atomic<int> first_stop_signal = 0;
std::atomic<double> first_stop_signal_ms = 0;

/// Whether the program was started with SIGHUP ignored, as under nohup. This is read before main, because an OpenCL
/// driver's compiler later installs signal handlers of its own.
const bool started_ignoring_hangups = [] {
    struct sigaction inherited {};
    return sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler == SIG_IGN;
}();

void on_stop_signal(int signal) {
    // timeout(1) and schedulers send one request both to the process and to its group, so it arrives twice.
    constexpr double duplicate_within_ms = 1000;
    double none = 0;
    if (first_stop_signal_ms.compare_exchange_strong(none, now_ms())) {
        first_stop_signal = signal;
    } else if (now_ms() > first_stop_signal_ms + duplicate_within_ms) {
        exit_if_stop_requested();
    }
}

constexpr int crash_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL};
struct sigaction earlier_crash_actions[NSIG];
std::string_view (*crash_explainer)() = nullptr;

void exit_if_crash_is_explained() {
    const std::string_view text = crash_explainer ? crash_explainer() : "";
    if (text.empty()) return;
    // Several threads may run out of memory at once, and only the first is to speak.
    static std::atomic_flag is_ending;
    while (is_ending.test_and_set()) pause();
    std::ignore = write(STDERR_FILENO, text.data(), text.size());
    _exit(EXIT_FAILURE);
}

void on_crash(int signal, siginfo_t* cause, void*) {
    const bool was_sent_by_another = cause->si_code <= 0 && cause->si_pid != getpid();
    if (!was_sent_by_another) exit_if_crash_is_explained();
    // A fault happens again on return, and then reaches the earlier handler. A signal that was sent has to be repeated.
    sigaction(signal, &earlier_crash_actions[signal], nullptr);
    if (cause->si_code <= 0) std::raise(signal);
}

}  // namespace

std::error_code last_error() {
    return {errno, std::generic_category()};
}

std::error_code check_write_access(const fs::path& file) {
    return access(file.c_str(), W_OK) == 0 ? std::error_code() : last_error();
}

bool can_create_files_in(const fs::path& folder) {
    std::error_code ignored;
    return is_directory(folder, ignored) && access(folder.c_str(), W_OK | X_OK) == 0;
}

std::error_code flush_to_disk(const fs::path& file) {
    const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) return last_error();
    const std::error_code error = fsync(descriptor) == 0 || errno == EINVAL ? std::error_code() : last_error();
    close(descriptor);
    return error;
}

std::error_code try_writing(const char* file, size_t bytes) {
    const int descriptor = open(file, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (descriptor < 0) return last_error();
    unlink(file);
    const int error = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
    close(descriptor);
    return {error, std::generic_category()};
}

bool is_lack_of_room(std::error_code error) {
    return error.value() == ENOSPC || error.value() == EDQUOT || error.value() == EFBIG;
}

FileLock::FileLock(fs::path file) : file_(std::move(file)) {
    while (true) {
        descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor_ < 0 || flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
            error_ = last_error();
            return;
        }
        // The last holder may have deleted the file after it was opened here, and a lock on that file excludes nobody.
        struct stat locked {
        }, named{};
        if (fstat(descriptor_, &locked) != 0) return;
        if (stat(file_.c_str(), &named) == 0 && named.st_ino == locked.st_ino) return;
        close(descriptor_);
    }
}

FileLock::~FileLock() {
    if (!error_) unlink(file_.c_str());
    if (descriptor_ >= 0) close(descriptor_);
}

std::optional<fs::path> make_temporary_folder(const std::string& prefix) {
    std::error_code error;
    std::string name = fs::temp_directory_path(error) / (prefix + "XXXXXX");
    if (error || !mkdtemp(name.data())) return std::nullopt;
    return name;
}

std::optional<fs::path> user_config_folder() {
    return xdg_folder("XDG_CONFIG_HOME", ".config");
}

std::optional<fs::path> user_cache_folder() {
    return xdg_folder("XDG_CACHE_HOME", ".cache");
}

int process_id() {
    return getpid();
}

void close_descriptor(int descriptor) {
    close(descriptor);
}

void set_default_variable(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 0);
}

void remove_variable(const char* name) {
    unsetenv(name);
}

std::shared_ptr<void> allocate_large(size_t bytes) {
    constexpr size_t large_page = 2 << 20;
    const std::align_val_t alignment{bytes < large_page ? 64 : large_page};
    void* memory = operator new(bytes, alignment);
    if (bytes >= large_page) madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, [alignment](void* freed) { operator delete(freed, alignment); }};
}

bool standard_error_is_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

uint64_t peak_memory_bytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return uint64_t{1024} * usage.ru_maxrss;
}

std::string memory_limit_note() {
    rlimit address_space{}, data{};
    getrlimit(RLIMIT_AS, &address_space);
    getrlimit(RLIMIT_DATA, &data);
    const rlim_t limit = std::min(address_space.rlim_cur, data.rlim_cur);
    if (limit == RLIM_INFINITY) return "";
    return fmt::format("; this process's memory is limited to {} MiB (ulimit -{})", limit >> 20,
                       limit == address_space.rlim_cur ? 'v' : 'd');
}

bool can_allocate(size_t bytes) {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory != MAP_FAILED && munmap(memory, bytes) == 0;
}

void release_free_memory() {
    // glibc gives each thread a heap of its own, and malloc_trim does not shorten those. Only the trim threshold limits
    // the free memory at their ends, and glibc raises the threshold up to 64 MiB unless the program has set it.
    mallopt(M_TRIM_THRESHOLD, 128 << 10);
    malloc_trim(0);
}

void lower_thread_priority() {
    // On Linux, each thread has a nice value of its own.
    std::ignore = nice(3);
}

void catch_stop_signals() {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_stop_signal);
    std::signal(SIGHUP, started_ignoring_hangups ? SIG_IGN : on_stop_signal);
    // Ctrl-C also ends the programs that read our output through a pipe. Writing to it must not end us before we save.
    std::signal(SIGPIPE, SIG_IGN);
}

bool stop_requested() {
    return first_stop_signal != 0;
}

void exit_if_stop_requested() {
    if (!stop_requested()) return;
    std::signal(first_stop_signal, SIG_DFL);
    std::raise(first_stop_signal);
}

void explain_crashes(std::string_view (*explain)()) {
    crash_explainer = explain;
    struct sigaction action {};
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int signal : crash_signals) {
        struct sigaction earlier {};
        sigaction(signal, &action, &earlier);
        // Only the first handler is kept. One that came later may pass the signal back to this one.
        static bool is_kept[NSIG];
        if (!std::exchange(is_kept[signal], true)) earlier_crash_actions[signal] = earlier;
    }
    std::signal(SIGXFSZ, SIG_IGN);
}

void explain_or_abort() {
    exit_if_crash_is_explained();
    std::raise(SIGABRT);
    std::signal(SIGABRT, SIG_DFL);
    std::raise(SIGABRT);
    // Only a thread that blocks the signal gets here. A shell reports the signal with this status.
    _exit(128 + SIGABRT);
}

fs::path own_program() {
    constexpr const char* running_file = "/proc/self/exe";
    if (access(running_file, X_OK) == 0) return running_file;
    // Where /proc is not mounted, use the path by which this program was started.
    return reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
}

std::optional<std::string> try_loading_library(const std::string& name) {
    if (dlopen(name.c_str(), RTLD_LAZY)) return std::nullopt;
    return dlerror();
}

void* find_loaded_function(const char* name) {
    return dlsym(RTLD_DEFAULT, name);
}

void* find_function(const char* library, const char* name) {
    void* handle = dlopen(library, RTLD_LAZY);
    return handle ? dlsym(handle, name) : nullptr;
}

fs::path own_binary() {
    Dl_info found{};
    link_map* binary = nullptr;
    dladdr1(&first_stop_signal, &found, reinterpret_cast<void**>(&binary), RTLD_DL_LINKMAP);
    // The program itself has no name here. Its first argument will not do, because it may have been found on the PATH.
    return binary && *binary->l_name ? fs::path(binary->l_name) : fs::weakly_canonical(own_program());
}

bool are_opencl_drivers_chosen() {
    return path_in_variable("OCL_ICD_VENDORS").has_value();
}

fs::path opencl_driver_folder() {
    return path_in_variable("OCL_ICD_VENDORS")
        .value_or(path_in_variable("OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors"));
}

fs::path pci_device_folder() {
    return "/sys/bus/pci/devices";
}

std::vector<uint32_t> graphics_card_vendors(const fs::path& pci_folder) {
    // A device's class code has three bytes, of which the highest is the base class.
    constexpr uint32_t display_controller = 0x03;
    std::vector<uint32_t> vendors;
    std::error_code ignored;
    for (const fs::directory_entry& device : fs::directory_iterator(pci_folder, ignored)) {
        if (read_hexadecimal(device.path() / "class") >> 16 == display_controller) {
            vendors.push_back(read_hexadecimal(device.path() / "vendor"));
        }
    }
    return vendors;
}

}  // namespace rayscope::system
