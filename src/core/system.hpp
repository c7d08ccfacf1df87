#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

/// Every call that is particular to an operating system is here or in child_process.hpp. The rest of rayscope uses only
/// the C++ library and these functions, apart from the viewer's use of the window system.
namespace rayscope::system {

// Files and folders

/// The cause of the last failure of the C or C++ library on this thread, such as a stream that did not open.
std::error_code last_error();

/// Returns the error that opening the existing file for writing would give, or no error.
std::error_code check_write_access(const std::filesystem::path& file);

/// Whether this process may create files in the existing `folder`.
bool can_create_files_in(const std::filesystem::path& folder);

/// Waits until the file's bytes are on the disk. It is not an error if the file system cannot promise that.
std::error_code flush_to_disk(const std::filesystem::path& file);

/// Writes that many bytes to a new file, deletes it again, and returns the error. A signal handler may call this.
std::error_code try_writing(const char* file, size_t bytes);

/// Whether the error stands for a full disk, or for a quota or a limit on the size of files that was reached.
bool is_lack_of_room(std::error_code error);

/// An exclusive lock on a file that exists only for that purpose. The system releases it when the process ends, however
/// that happens.
class FileLock {
public:
    /// Creates the file if necessary, and never waits.
    explicit FileLock(std::filesystem::path file);

    /// Deletes the file, if this object holds the lock.
    ~FileLock();

    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;

    /// Why the lock was not taken. It is std::errc::operation_would_block if someone else holds it.
    std::error_code error() const { return error_; }

private:
    std::filesystem::path file_;
    int descriptor_ = -1;
    std::error_code error_;
};

/// Creates a private folder with a new name that starts with `prefix`, among the system's temporary files.
std::optional<std::filesystem::path> make_temporary_folder(const std::string& prefix);

/// The folders in which the user's programs keep their settings and their caches, by the XDG conventions. A user who
/// has no home folder has neither.
std::optional<std::filesystem::path> user_config_folder();
std::optional<std::filesystem::path> user_cache_folder();

// This process

int process_id();

void close_descriptor(int descriptor);

/// A path at which this process can start its own program again, even if the program's file has since been replaced.
std::filesystem::path own_program();

/// Sets an environment variable, unless it has a value already. Call it only before any other thread has started.
void set_default_variable(const char* name, const std::string& value);

/// Removes an environment variable. The same caution applies.
void remove_variable(const char* name);

bool standard_error_is_terminal();

/// The most physical memory that this process has used at one time.
uint64_t peak_memory_bytes();

/// If this process's memory is limited, as by `ulimit -v`, returns a clause that says so, for the end of a message.
std::string memory_limit_note();

/// Whether this process could get that much more memory now. A signal handler may call this.
bool can_allocate(size_t bytes);

/// Allocates uninitialised memory, in large pages if the system has them, which makes the first writes much faster.
std::shared_ptr<void> allocate_large(size_t bytes);

/// Returns freed heap memory to the operating system, which is worth doing after a large scene has been dropped.
void release_free_memory();

/// Lowers the scheduling priority of the calling thread, and of the threads that it starts afterwards.
void lower_thread_priority();

// Signals that ask the program to stop

/// From now on, the first SIGINT, SIGTERM or SIGHUP only makes stop_requested() true, so that the program can save its
/// work. Another that comes more than a second later ends the program at once. SIGPIPE is ignored.
void catch_stop_signals();

bool stop_requested();

/// If a stop was requested, ends the program by that signal, so that a shell's loop or a scheduler sees why it ended.
void exit_if_stop_requested();

// Crashes

/// From now on, `explain` is called in the signal handler if the program crashes or aborts. If it returns a text, that
/// is printed and the program ends with status 1. Otherwise the crash takes its course. A write past the limit on the
/// size of files no longer ends the program, but fails like any other.
void explain_crashes(std::string_view (*explain)());

/// Ends the program as `abort` does, but first asks the function of explain_crashes, whoever handles signals by now.
[[noreturn]] void explain_or_abort();

// Shared libraries and devices

/// Loads a shared library and leaves it loaded. Returns the loader's message if that fails.
std::optional<std::string> try_loading_library(const std::string& name);

/// The address of a function in any library that is already loaded, or null.
void* find_loaded_function(const char* name);

/// The address of a function in this shared library, which is loaded if necessary, or null.
void* find_function(const char* library, const char* name);

/// The file of the program or the shared library that holds this code.
std::filesystem::path own_binary();

/// Whether the environment tells the OpenCL loader which drivers to use.
bool are_opencl_drivers_chosen();

/// The folder in which the OpenCL loader looks for the `.icd` files that register drivers.
std::filesystem::path opencl_driver_folder();

/// The folder in which the system describes the devices on the PCI bus.
std::filesystem::path pci_device_folder();

/// The PCI vendor identifier of each graphics card that `pci_folder` describes.
std::vector<uint32_t> graphics_card_vendors(const std::filesystem::path& pci_folder);

}  // namespace rayscope::system
